"""Tells a damaged index from a sound one that cannot be read just now."""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine.support.arrays import Ints
from engine.support.disk import explained
from engine.support.errors import InputError


class DamageError(InputError):
    def __init__(self, folder: Path, reason: str) -> None:
        super().__init__(folder, reason)

    def __str__(self) -> str:
        folder, reason = self.args
        return (
            f"The index {folder} is damaged: {reason}. Restore it from a copy, or delete it and "
            "index again."
        )


@contextmanager
def reading(folder: Path, part: str) -> Iterator[None]:
    """Around the reading of a part of the index, such as a file."""
    try:
        yield
    except InputError, MemoryError, ImportError:
        raise
    except FileNotFoundError as error:
        raise DamageError(folder, f"{part} is missing") from error
    except (Exception, pl.exceptions.PanicException) as error:  # damage can show in any way
        if isinstance(error, OSError) and error.errno:  # Polars' own have no number
            raise explained(error, f"read the index {folder}") from error
        raise DamageError(folder, f"{part} is not as it was written") from error


def checksum(content: bytes | NDArray[Any]) -> int:
    if isinstance(content, bytes):
        return zlib.crc32(content)
    return zlib.crc32(np.ascontiguousarray(content).data, zlib.crc32(content.dtype.str.encode()))


def is_ascending(strings: pl.Series) -> bool:
    """Whether each is larger than the one before, as a segment's ids and words are."""
    return not strings.has_nulls() and bool((strings[:-1] < strings[1:]).all())


def is_consistent(arrays: Mapping[str, Ints]) -> bool:
    """Whether a field's arrays agree with one another: the test for a segment with no checksums."""
    starts, documents, counts = arrays["starts"], arrays["documents"], arrays["counts"]
    positions, lengths = arrays["positions"], arrays["lengths"].astype(np.int64)
    if not (
        _divides(starts, len(documents), smallest=1)
        and _divides(arrays["position_starts"], len(positions), smallest=1)
        and _divides(arrays["text_starts"], len(arrays["text"]), smallest=lengths > 0)
    ):
        return False
    ascends = documents[:-1] < documents[1:]
    ascends[starts[1:-1] - 1] = True  # where the next word's postings begin
    return bool(
        ascends.all()
        and documents.max(initial=0) < len(lengths)
        and np.array_equal(np.bincount(documents, counts, len(lengths)), lengths)
        # A document of n words has each position from 0 to n - 1 once.
        and positions.sum(dtype=np.int64) == (lengths * (lengths - 1) // 2).sum()
    )


def _divides(starts: Ints, total: int, smallest: Any) -> bool:
    """Whether the starts cut `total` values into lists of at least the smallest size."""
    return bool(starts[0] == 0 and starts[-1] == total and (np.diff(starts) >= smallest).all())
