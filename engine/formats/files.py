"""A file as bytes, text or lines, whether it lies on disk, is compressed or is in an archive."""

import bz2
import codecs
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath
from typing import IO, Any, Self

lazy import webencodings

from engine.support import limits
from engine.support.errors import InputError

_DECOMPRESSORS: dict[str, Any] = {".gz": gzip, ".tgz": gzip, ".bz2": bz2, ".xz": lzma}
_READ_ERRORS = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_CHUNK = 1 << 20
_HEAD = 1 << 16


class LimitError(InputError):
    """Input past a limit. Unlike an unreadable file in a folder, it is never skipped."""


@dataclass(frozen=True)
class File:
    path: Path
    """For a member of an archive, the archive's path and then the member's."""
    open: Callable[[], IO[bytes]]
    encoding: str = "utf-8"
    within: PurePath | None = None
    """Its path within the folder or archive that was named, if one was."""

    @classmethod
    def at(cls, path: Path, encoding: str = "utf-8", within: PurePath | None = None) -> Self:
        return cls(path, lambda: path.open("rb"), encoding, within)

    def __str__(self) -> str:
        return str(self.path)

    @property
    def plain_name(self) -> PurePath:
        """`within`, or else its name, without the suffix of any compression."""
        name = self.within or PurePath(self.path.name)
        return name.with_suffix("") if name.suffix.lower() in _DECOMPRESSORS else name

    @property
    def suffix(self) -> str:
        return self.plain_name.suffix.lower()

    def chunks(self) -> Iterator[bytes]:
        try:
            with self.open() as raw:
                module = _DECOMPRESSORS.get(self.path.suffix.lower())
                stream, size = module.open(raw) if module else raw, 0
                while chunk := stream.read(_CHUNK):
                    size += len(chunk)
                    if module:
                        check_expansion(self, raw.tell(), size)
                    yield chunk
        except _READ_ERRORS as error:
            raise InputError(
                f"Cannot read {self}: {getattr(error, 'strerror', None) or error}."
            ) from None

    @property
    def is_plain(self) -> bool:
        """Whether its bytes are those at its path: it is not compressed, nor in an archive."""
        return self.path.suffix.lower() not in _DECOMPRESSORS and self.path.is_file()

    def data(self) -> bytes:
        if self.is_plain:
            with suppress(OSError):  # `chunks` says what is wrong
                return self.path.read_bytes()
        return b"".join(self.chunks())

    def pieces(self) -> Iterator[str]:
        """The text, a piece at a time, with "\\n" for every kind of line end."""
        try:
            fallback = webencodings.Encoding(self.encoding, codecs.lookup(self.encoding))
            "".encode(self.encoding)  # refuses codecs that are not for text, such as zip
        except LookupError:
            raise InputError(f"{self}: '{self.encoding}' is not an encoding. Try cp1252.") from None
        newlines, line = io.IncrementalNewlineDecoder(None, translate=True), 1
        try:
            for piece in webencodings.iter_decode(self.chunks(), fallback, errors="strict")[0]:
                yield (piece := newlines.decode(piece))
                line += piece.count("\n")
            yield newlines.decode("", final=True)
        except UnicodeError as error:
            raise self.undecodable(error, line) from None

    def undecodable(self, error: UnicodeError | None, first_line: int = 1) -> InputError:
        before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
        line = first_line + before.count(b"\n")
        return self.error(
            line,
            f"this is not {self.encoding} text. Save the file as UTF-8 or, in a collection, name "
            "its encoding: {path: ..., encoding: cp1252}",
        )

    def text(self) -> str:
        return "".join(self.pieces())

    def lines(self) -> Iterator[str]:
        """Without their ends."""
        unfinished: list[str] = []
        for piece in self.pieces():
            first, *others = piece.split("\n")
            unfinished.append(first)
            check_record(self, sum(map(len, unfinished)))
            if others:
                yield "".join(unfinished)
                yield from others[:-1]
                unfinished = others[-1:]
        yield "".join(unfinished)

    @cached_property
    def head(self) -> str:
        """Enough of the text to tell its format by."""
        head = ""
        for piece in self.pieces():
            if len(head := head + piece) >= _HEAD:
                break
        if 10 * head.count("\0") > len(head):  # binary, or UTF-16 without its mark
            raise self.undecodable(None)
        return head[:_HEAD]

    def error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self}, line {line}: {problem}.")


def check_record(file: File, size: int) -> None:
    if size > limits.RECORD_CHARACTERS:
        raise LimitError(
            f"{file} has a line or a record of more than {limits.RECORD_CHARACTERS:,} characters, "
            "which is the limit. Split it."
        )


def check_expansion(file: File, packed: int, unpacked: int) -> None:
    if unpacked > limits.EXPANSION_ALLOWANCE and unpacked > limits.EXPANSION * packed:
        raise LimitError(
            f"{file} unpacks to more than {limits.EXPANSION} times its size, which is the limit. "
            "If you trust it, unpack it yourself."
        )


def read_text(path: Path) -> str:
    return File.at(path).text()
