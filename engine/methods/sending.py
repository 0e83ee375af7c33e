"""Packs a task for a worker. A user's classes and functions go as the names of their files."""

import inspect
import io
import pickle
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

lazy import cloudpickle

from engine.methods.importing import folder_of, import_file
from engine.support.errors import InputError
from engine.support.hashes import file_hash
from engine.support.workers import CANNOT_BE_SENT

_Hashes = tuple[tuple[str, str], ...]


def packed(task: Any) -> bytes:
    class Packer(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, thing: Any) -> Any:
            return _by_name(thing) or super().reducer_override(thing)

    try:
        Packer(data := io.BytesIO()).dump(task)
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(CANNOT_BE_SENT) from error
    return data.getvalue()


def unpacked(data: bytes) -> Any:
    return pickle.loads(data)


def _by_name(thing: Any) -> Any:
    """How to load it again, if it is from a user's file, whose module only this process has."""
    if not (inspect.isclass(thing) or inspect.isfunction(thing)) or "<" in thing.__qualname__:
        return None
    if (folder := folder_of(thing.__module__ or "")) is None:
        return None
    hashes = tuple(sorted(folder.hashes.items()))
    return _loaded, (folder.files[thing.__module__], thing.__qualname__, hashes)


def _loaded(file: str, name: str, hashes: _Hashes) -> Any:
    return attrgetter(name)(_imported(file, hashes))


@lru_cache(16)
def _imported(file: str, hashes: _Hashes) -> ModuleType:
    for path, expected in hashes:
        if file_hash(Path(path)) != expected:
            raise InputError(f"A worker has another version of {path}.")
    return import_file(Path(file))
