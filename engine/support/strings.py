"""Many strings: packed as their UTF-8 bytes and where each starts, or sorted to be looked up."""

from bisect import bisect_right
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl

from engine.support.arrays import Ints, starts_of

_BYTES_AT_ONCE = 1 << 20
_FEW_STRINGS = 150
_STRINGS_PER_SAMPLE = 32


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


class SortedStrings:
    """Finds a string's place in an ascending series. A list or a dict would take much memory."""

    def __init__(self, ascending: pl.Series) -> None:
        self._ascending, self._size = ascending, len(ascending)

    @cached_property
    def _samples(self) -> list[str]:
        return self._ascending.gather_every(_STRINGS_PER_SAMPLE).to_list()

    def place_of(self, string: str) -> int:
        """Or -1. For one string, Polars' own search takes thirty times as long."""
        item = self._ascending.item
        end = bisect_right(self._samples, string) * _STRINGS_PER_SAMPLE
        if not end:
            return -1
        stretch = range(end - _STRINGS_PER_SAMPLE, min(end, self._size))
        place = stretch[bisect_right(stretch, string, lo=1, key=item) - 1]
        return place if item(place) == string else -1

    def places_of(self, strings: list[str]) -> list[int]:
        if len(strings) <= _FEW_STRINGS or not self._size:
            return list(map(self.place_of, strings))
        wanted = pl.Series(strings, dtype=pl.String)
        nearest = self._ascending.search_sorted(wanted, "left").clip(upper_bound=self._size - 1)
        is_there = self._ascending.gather(nearest) == wanted
        places: list[int] = np.where(is_there, nearest.cast(pl.Int64), -1).tolist()
        return places
