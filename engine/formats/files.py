"""From a path to text."""

import gzip
import zlib
from pathlib import Path

from engine.errors import InputError


def read_bytes(path: Path) -> bytes:
    try:
        data = path.read_bytes()
        return gzip.decompress(data) if path.suffix.lower() == ".gz" else data
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {reason}.") from None


def read_text(path: Path, encoding: str = "utf-8") -> str:
    return decode(read_bytes(path), path, encoding)


def decode(data: bytes, path: Path, encoding: str) -> str:
    """The file's text, without a byte-order mark, and with "\\n" at the end of each line."""
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, line {line}: this is not {encoding} text. Save the file as UTF-8 or, in a "
            "collection, name its encoding: {path: ..., encoding: cp1252}."
        ) from None
    except LookupError:
        raise InputError(
            f"{path}: '{encoding}' is not an encoding. Try cp1252 or utf-16."
        ) from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
