"""Reads files so that the hashes recorded for them are those of what was read."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from engine.formats.source import Source
from engine.formats.unread import Unread
from engine.support.errors import InputError, some
from engine.support.hashes import file_hash

Hashes = list[dict[str, str]]
_ATTEMPTS = 3


class FilesChangedError(InputError):
    pass


class _State(NamedTuple):
    name: str
    times: tuple[int, int]
    """They show an edit that was undone, which the hash cannot."""
    sha256: str


@dataclass(frozen=True)
class FileStates:
    """A source's files as they were at one moment."""

    source: Source
    by_path: dict[Path, _State]

    @classmethod
    def of(cls, source: Source) -> FileStates:
        by_path = {}
        for file in source.files_on_disk():
            name = (file.within or Path(file.path.name)).as_posix()
            status = file.path.stat()
            times = status.st_mtime_ns, status.st_ctime_ns
            by_path[file.path] = _State(name, times, file_hash(file.path))
        return cls(source, by_path)

    @property
    def hashes(self) -> Hashes:
        """Nobody knows what a user's function reads, so what it gave is hashed."""
        if self.source.rows is not None:
            given = hashlib.sha256()
            for row in self.source.rows:
                given.update(repr(row).encode())
            return [{"file": Path(str(self.source)).name, "sha256": given.hexdigest()}]
        return [{"file": state.name, "sha256": state.sha256} for state in self.by_path.values()]

    def require_unchanged(self) -> None:
        differences = self.by_path.items() ^ FileStates.of(self.source).by_path.items()
        if changed := sorted({str(path) for path, _ in differences}):
            raise FilesChangedError(
                f"{some(changed, 3)} kept changing while being read. Wait until that has "
                "stopped, or work on a copy."
            )


def until_unchanged[Content](source: Source, read: Callable[[FileStates], Content]) -> Content:
    """Starts `read` again if the files change. It calls `require_unchanged` before it saves."""
    for _ in range(_ATTEMPTS - 1):
        with suppress(FilesChangedError):
            return read(FileStates.of(source))
    return read(FileStates.of(source))


@dataclass(frozen=True)
class Read[Content]:
    content: Content
    hashes: Hashes
    unread: Unread


def read_with_hashes[Content](source: Source, read: Callable[[Unread], Content]) -> Read[Content]:
    def attempt(states: FileStates) -> Read[Content]:
        content = read(unread := Unread())
        states.require_unchanged()
        return Read(content, states.hashes, unread)

    return until_unchanged(source, attempt)
