"""Finished work, kept under a hash of all that it depends on. Any of it can be deleted."""

import atexit
import os
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray
lazy import platformdirs

from engine.support.array_files import load_array, save_array
from engine.support.cache_eviction import (
    FINISHED,
    SIZE_VARIABLE,
    record_growth,
    size_limit,
    size_on_disk,
)
from engine.support.cache_locks import Hold, lock_file, locked
from engine.support.disk import DiskError, writing_to
from engine.support.errors import InputError
from engine.support.hashes import file_hash, value_hash, versions

Arrays = Sequence[NDArray[Any]]
_held_until_exit: dict[Path, Hold] = {}


def cache_folder() -> Path:
    named = os.environ.get("RANKBENCH_CACHE")
    return Path(named).absolute() if named else _users_folder() or _temporary_folder()


def cache_is_temporary() -> bool:
    return not os.environ.get("RANKBENCH_CACHE") and _users_folder() is None


def _users_folder() -> Path | None:
    """None for an account with no home to write in, as in many containers."""
    with suppress(OSError):
        folder = Path(platformdirs.user_cache_dir("rankbench"))
        folder.mkdir(parents=True, exist_ok=True)
        return folder
    return None


@cache
def _temporary_folder() -> Path:
    try:
        folder = tempfile.mkdtemp(prefix="rankbench-")
    except OSError as error:
        raise DiskError(
            "There is no home or temporary folder to keep the cache in. Set RANKBENCH_CACHE to a "
            "folder that you can write to."
        ) from error
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _writing_to_cache() -> AbstractContextManager[None]:
    return writing_to(cache_folder(), "the cache", "set RANKBENCH_CACHE to another folder")


@contextmanager
def cache_lock(kind: str, key: str) -> Iterator[None]:
    file = lock_file(cache_folder(), kind, key)
    with ExitStack() as stack:
        with _writing_to_cache():
            file.parent.mkdir(parents=True, exist_ok=True)
            # The standard mark by which backup tools, and our reader of folders, pass over a cache.
            tag = cache_folder() / "CACHEDIR.TAG"
            if not tag.exists() or not tag.stat().st_size:
                tag.write_text("Signature: 8a477f597d28d172789f06886806bc55\n")
            stack.enter_context(locked(file))
        yield


def cached[Entry](
    kind: str, key: str, make: Callable[[Path], None], load: Callable[[Path], Entry]
) -> Entry:
    """Loads an entry, after making it if it is missing, unfinished or damaged.

    The entry is safe from eviction while what `load` returned, or an object directly in it, is
    alive. If that is a path, the entry is safe until the program ends.
    """
    folder = cache_folder() / kind / key
    with _writing_to_cache(), cache_lock(kind, key):
        hold = Hold(cache_folder(), kind, key)
        if (entry := _loaded(folder, load)) is None:
            _make(folder, make)
            entry = load(folder)
        _mark_as_used(folder)
    _keep(hold, entry)
    return entry


def cached_arrays(kind: str, key: str, make: Callable[[], Arrays]) -> Arrays:
    """They are read-only."""

    def save(folder: Path) -> None:
        for number, array in enumerate(make()):
            save_array(folder / f"{number}.npy", array)

    def load(folder: Path) -> Arrays:
        return tuple(map(load_array, sorted(folder.glob("*.npy"))))

    return cached(kind, key, save, load)


@contextmanager
def growing_entry(kind: str, key: str, suffix: str = "") -> Iterator[Path]:
    """The path of a download or of embeddings, which the caller fills and checks for itself."""
    path = cache_folder() / kind / f"{key}{suffix}"
    with _writing_to_cache():
        with cache_lock(kind, key):
            hold = Hold(cache_folder(), kind, key)
        path.parent.mkdir(exist_ok=True)
        size = size_on_disk(path)
        try:
            yield path
        finally:
            _mark_as_used(path)
            if (added := size_on_disk(path) - size) > 0:
                record_growth(cache_folder(), added)
            del hold


def _loaded[Entry](folder: Path, load: Callable[[Path], Entry]) -> Entry | None:
    try:
        is_sound = folder.with_suffix(FINISHED).read_text() == _checksum(folder)
        return load(folder) if is_sound else None
    except FileNotFoundError:
        return None
    except OSError, DiskError, MemoryError:  # no fault of the entry, which others may be using
        raise
    except Exception:  # whatever is wrong with an entry, the cure is to make it again
        return None


def _make(folder: Path, make: Callable[[Path], None]) -> None:
    finished = folder.with_suffix(FINISHED)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        finished.write_text("")  # no checksum yet, but eviction can clear up after a kill
        make(folder)
        finished.write_text(_checksum(folder))
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        finished.unlink(missing_ok=True)
        raise
    record_growth(cache_folder(), size_on_disk(folder) + size_on_disk(finished))


def _mark_as_used(path: Path) -> None:
    with suppress(FileNotFoundError, PermissionError):  # a failed download; another user's entry
        os.utime(path)


def _keep(hold: Hold, entry: object) -> None:
    if isinstance(entry, Path):  # paths made from it outlive it
        _held_until_exit[entry] = hold
        return
    owners = [entry]
    if isinstance(entry, tuple):
        owners += entry
    elif is_dataclass(entry):
        owners += vars(entry).values()
    for owner in owners:
        with suppress(TypeError):  # plain data, such as a list, which needs no file any more
            hold.keep_while_alive(owner)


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
    root = Path(__file__).parents[1]
    skipped = () if with_rankers else ("rankers", "stages", "feedback")
    files = [file for file in sorted(root.rglob("*.py")) if file.parent.name not in skipped]
    return value_hash([file_hash(file) for file in files], versions())


class SharedCache(NamedTuple):
    """What a worker must have in common with the machine that gives the command."""

    folder: Path
    size: float
    code: str

    @classmethod
    def here(cls) -> SharedCache:
        return cls(cache_folder().resolve(), size_limit(), engine_hash(with_rankers=True))

    def join(self) -> None:
        """On a worker."""
        if self.code != engine_hash(with_rankers=True):
            raise InputError("A worker has other versions of rankbench, Python or their libraries.")
        os.environ["RANKBENCH_CACHE"] = str(self.folder)
        os.environ[SIZE_VARIABLE] = str(self.size / 1e9)

    def unseen(self) -> InputError:
        return InputError(
            f"A worker cannot see {self.folder}. Set RANKBENCH_CACHE to a folder that all share."
        )
