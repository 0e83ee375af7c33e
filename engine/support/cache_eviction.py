"""Keeps the cache within its size, by deleting the entries that were used least recently."""

import math
import os
import re
import shutil
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

lazy from filelock import Timeout

from engine.support import limits
from engine.support.cache_locks import (
    LOCKS,
    drop_holds_of_dead_processes,
    held_entries,
    lock_file,
    locked,
)
from engine.support.errors import InputError

SIZE_VARIABLE = "RANKBENCH_CACHE_GB"
FINISHED = ".finished"
_UNMARKED_KINDS = ("downloads", "embeddings")
"""Entries of other kinds have a `FINISHED` file, which tells them from anything of the user's."""
_KEY = re.compile("[0-9a-f]{32}")
_BLOCK_BYTES = 4096
_SHARE_KEPT = 0.9
"""Evicting more than is needed spares the next few entries a pass over the cache."""


class _Entry(NamedTuple):
    last_used: float
    kind: str
    key: str
    paths: list[Path]
    size: int


def size_limit() -> float:
    """In bytes."""
    setting = os.environ.get(SIZE_VARIABLE) or limits.CACHE_GB
    try:
        gigabytes = float(setting)
    except ValueError:
        gigabytes = math.nan
    if not gigabytes >= 0:
        raise InputError(f"{SIZE_VARIABLE} is '{setting}'. Give a number of gigabytes, such as 50.")
    return gigabytes * 1e9


def size_on_disk(path: Path) -> int:
    """Of a file or a folder. Even the smallest takes up a block."""
    try:
        if path.is_dir() and not path.is_symlink():
            return _BLOCK_BYTES + sum(map(size_on_disk, path.iterdir()))
        return math.ceil(path.lstat().st_size / _BLOCK_BYTES) * _BLOCK_BYTES
    except FileNotFoundError, PermissionError:  # another process's work in progress
        return 0


def record_growth(cache: Path, added: int) -> None:
    """Keeps a running total, so that the entries are listed only when there are too many."""
    file, limit = cache / "size.txt", size_limit()
    with locked(lock_file(cache, "size", "")):
        total = math.inf
        with suppress(FileNotFoundError, ValueError):
            total = int(file.read_text()) + added
        if total >= limit:
            total = _evict(cache, down_to=_SHARE_KEPT * limit)
        file.unlink(missing_ok=True)  # in a shared cache it may be another user's
        file.write_text(str(total))


def _evict(cache: Path, down_to: float) -> int:
    """Returns the size of what is left."""
    drop_holds_of_dead_processes(cache)
    for file in (cache / LOCKS).iterdir():  # a killed process leaves its lock files behind
        if _KEY.fullmatch(file.name):
            with suppress(Timeout, PermissionError), locked(file, wait=False):
                pass
    entries, held = sorted(_entries(cache)), held_entries(cache)
    total = sum(entry.size for entry in entries)
    for entry in entries:
        if total > down_to and (entry.kind, entry.key) not in held and _deleted(cache, entry):
            total -= entry.size
    return total


def _entries(cache: Path) -> list[_Entry]:
    paths_of = defaultdict(list)
    for path in cache.glob("*/*"):
        if _KEY.fullmatch(key := path.name.partition(".")[0]):
            paths_of[path.parent.name, key].append(path)
    entries = []
    for (kind, key), paths in paths_of.items():
        if kind in _UNMARKED_KINDS or any(path.suffix == FINISHED for path in paths):
            with suppress(FileNotFoundError):  # it is being made again
                last_used = max(path.stat().st_mtime for path in paths)
                entries.append(_Entry(last_used, kind, key, paths, sum(map(size_on_disk, paths))))
    return entries


def _deleted(cache: Path, entry: _Entry) -> bool:
    """Deletes the entry, unless someone has begun to use it or it is another user's."""
    try:
        with locked(lock_file(cache, entry.kind, entry.key), wait=False):
            if (entry.kind, entry.key) in held_entries(cache):
                return False
            for path in sorted(entry.paths):  # its mark last, so that a kill leaves no orphan
                if path.is_dir():
                    shutil.rmtree(path)
                else:
                    path.unlink()
    except Timeout, OSError:
        return False
    return True
