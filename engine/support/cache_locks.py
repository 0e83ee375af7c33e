"""How processes that share a cache keep out of one another's way.

A lock gives one of them an entry to itself, to make, check or evict. A hold marks an entry as in
use, and any number can have one.
"""

import os
import shutil
import uuid
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

lazy from filelock import BaseFileLock, FileLock, Timeout

from engine.support.hashes import value_hash

LOCKS, _HOLDS = "locks", "in-use"


def lock_file(cache: Path, kind: str, key: str) -> Path:
    return cache / LOCKS / value_hash(kind, key)


@contextmanager
def locked(file: Path, wait: bool = True) -> Iterator[None]:
    """Without `wait`, a lock that is taken raises `Timeout`. The file goes with the lock."""
    with FileLock(file, timeout=-1 if wait else 0):
        try:
            yield
        finally:
            with suppress(OSError):  # Windows cannot delete an open file
                file.unlink()


class _Holder:
    """A process's folder of holds, which count for as long as its lock is taken.

    One lock serves them all, since each lock keeps a file open. The system frees it if the process
    is killed.
    """

    def __init__(self, cache: Path) -> None:
        self.folder = cache / _HOLDS / uuid.uuid4().hex
        lock = FileLock(lock_file(cache, _HOLDS, self.folder.name), thread_local=False)
        lock.acquire()
        weakref.finalize(self, _let_go, self.folder, os.getpid(), lock)
        self.folder.mkdir(parents=True)


_holders: weakref.WeakValueDictionary[tuple[int, Path], _Holder] = weakref.WeakValueDictionary()


class Hold:
    """Keeps an entry from eviction for as long as this object lives. Make it under the lock."""

    def __init__(self, cache: Path, kind: str, key: str) -> None:
        holder = _holders.get((os.getpid(), cache))
        if holder is None or not holder.folder.is_dir():  # the cache may have been deleted
            holder = _holders[os.getpid(), cache] = _Holder(cache)
        self._holder = holder
        mark = holder.folder / f"{kind}.{key}.{uuid.uuid4().hex}"
        mark.touch()
        weakref.finalize(self, _unmark, mark, os.getpid())

    def keep_while_alive(self, owner: object) -> None:
        weakref.finalize(owner, lambda hold: None, self)


def _unmark(mark: Path, process: int) -> None:
    if process == os.getpid():  # a forked child must leave its parent's holds
        with suppress(OSError):
            mark.unlink()


def _let_go(folder: Path, process: int, lock: BaseFileLock) -> None:
    if process == os.getpid():
        shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()


def held_entries(cache: Path) -> set[tuple[str, ...]]:
    """The kind and key of each entry that is held."""
    held = set()
    for folder in (cache / _HOLDS).glob("*"):
        with suppress(FileNotFoundError):  # its process has just let go
            held |= {tuple(mark.name.split(".")[:2]) for mark in folder.iterdir()}
    return held


def drop_holds_of_dead_processes(cache: Path) -> None:
    for folder in (cache / _HOLDS).glob("*"):
        file = lock_file(cache, _HOLDS, folder.name)
        with suppress(Timeout, PermissionError), locked(file, wait=False):
            shutil.rmtree(folder, ignore_errors=True)
