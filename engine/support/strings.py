"""Many strings as two arrays: their UTF-8 bytes end to end, and where each starts."""

from bisect import bisect_left
from itertools import pairwise

import numpy as np
import polars as pl

from engine.support.arrays import Ints, starts_of

_BYTES_AT_ONCE = 1 << 20
_FEW_STRINGS = 50


def pack(strings: pl.Series, ending: str = "") -> tuple[Ints, Ints]:
    """Each string is followed by `ending`."""
    starts = starts_of(strings.str.len_bytes().to_numpy() + len(ending.encode()))
    data = np.empty(starts[-1], np.uint8)
    # Joining makes several copies. Small ones reuse memory, which is quicker than getting more.
    cuts = np.searchsorted(starts, np.arange(0, starts[-1], _BYTES_AT_ONCE)).tolist()
    for first, last in pairwise([*cuts, len(strings)]):
        if first < last:
            joined = strings[first:last].str.join(ending).cast(pl.Binary).item() + ending.encode()
            data[starts[first] : starts[last]] = np.frombuffer(joined, np.uint8)
    return data, starts


def unpack(data: Ints, starts: Ints) -> pl.Series:
    whole = data.tobytes()
    pieces = [whole[start:end] for start, end in pairwise(starts.tolist())]
    return pl.Series(pieces, dtype=pl.Binary).cast(pl.String)


def place_among(ascending: pl.Series, string: str) -> int:
    """Or -1. Polars' own search takes ten times as long, and a list or a dict much memory."""
    size = len(ascending)
    place = bisect_left(range(size), string, key=ascending.item)
    return place if place < size and ascending.item(place) == string else -1


def places_among(ascending: pl.Series, strings: list[str]) -> list[int]:
    if len(strings) <= _FEW_STRINGS or not len(ascending):
        return [place_among(ascending, string) for string in strings]
    wanted = pl.Series(strings, dtype=pl.String)
    nearest = ascending.search_sorted(wanted, "left").clip(upper_bound=len(ascending) - 1)
    is_there = ascending.gather(nearest) == wanted
    places: list[int] = np.where(is_there, nearest.cast(pl.Int64), -1).tolist()
    return places
