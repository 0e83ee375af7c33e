"""What a result depends on: the contents of files, values, and the versions of libraries."""

import glob
import hashlib
import json
import platform
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
lazy from importlib.metadata import version

from engine.support.errors import InputError

LIBRARIES = ("rankbench", "whoosh", "nltk", "PyStemmer", "numpy", "scipy", "numba", "polars")


def file_hash(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def folder_hash(folder: Path) -> str:
    """The hash of its files' names and contents, hidden ones such as .git aside.

    The files are read again only when one has been written, added or removed.
    """
    states = []
    # Unlike Path.rglob, this follows links to folders and passes over hidden names.
    for name in sorted(glob.glob("**", root_dir=folder, recursive=True)):  # noqa: PTH207
        if (folder / name).is_file():
            status = (folder / name).stat()
            # A copy can keep the old time of modification, but not the old time of change.
            states.append((name, (status.st_size, status.st_mtime_ns, status.st_ctime_ns)))
    return _hash_of_files(folder.absolute(), tuple(states))


@lru_cache
def _hash_of_files(folder: Path, states: tuple[tuple[str, object], ...]) -> str:
    return value_hash({Path(name).as_posix(): file_hash(folder / name) for name, _ in states})


def value_hash(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:32]


@cache
def library_versions(*libraries: str) -> dict[str, str]:
    """Read from the installed packages' records, so none of the libraries is imported."""
    return {name: version(name) for name in libraries}


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | library_versions(*LIBRARIES)
