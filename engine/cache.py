"""Finished work, kept under a hash of all that it depends on. Any of it can be deleted."""

import os
import shutil
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

import platformdirs
from filelock import FileLock

from engine.errors import InputError
from engine.hashes import file_hash, value_hash, versions

Entry = TypeVar("Entry")


def cache_folder() -> Path:
    return Path(os.environ.get("RANKBENCH_CACHE") or platformdirs.user_cache_dir("rankbench"))


def cache_lock(kind: str, key: str) -> FileLock:
    folder = cache_folder() / "locks"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # The standard mark by which backup tools, and our own reader of folders, pass over a cache.
        if not (tag := cache_folder() / "CACHEDIR.TAG").exists():
            tag.write_text("Signature: 8a477f597d28d172789f06886806bc55\n")
    except OSError as error:
        raise InputError(
            f"Cannot use {cache_folder()} as the cache: {error.strerror}. Set RANKBENCH_CACHE to "
            "another folder."
        ) from None
    return FileLock(folder / value_hash(kind, key))


def cached(
    kind: str, key: str, make: Callable[[Path], None], load: Callable[[Path], Entry]
) -> Entry:
    """Loads an entry, after making it if it is missing, unfinished or damaged."""
    folder = cache_folder() / kind / key
    finished = folder.with_suffix(".finished")
    with cache_lock(kind, key):
        with suppress(Exception):  # whatever is wrong with an entry, the cure is to make it again
            if finished.read_text() == _checksum(folder):
                return load(folder)
        finished.unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        try:
            make(folder)
            finished.write_text(_checksum(folder))
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        return load(folder)


def _checksum(folder: Path) -> str:
    checksum = 0
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        with path.open("rb") as file:
            while chunk := file.read(1 << 20):
                checksum = zlib.crc32(chunk, checksum)
    return str(checksum)


@cache
def engine_hash(with_rankers: bool) -> str:
    """Changes with the engine's source, so that an edited formula never meets its old runs."""
    root = Path(__file__).parent
    skipped = () if with_rankers else ("rankers", "feedback", "systems")
    files = [file for file in sorted(root.rglob("*.py")) if file.parent.name not in skipped]
    return value_hash([file_hash(file) for file in files], versions())
