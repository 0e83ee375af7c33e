"""Lists of lists, held flat: list i is `values[starts[i]:starts[i + 1]]`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.support.compiling import quickest

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
_COPIES_PER_ITEM = 8


def starts_of(sizes: ArrayLike) -> Ints:
    """Where each list starts, and where the last one ends."""
    values = np.asarray(sizes)
    starts = np.zeros(len(values) + 1, np.int64)
    values.cumsum(dtype=np.int64, out=starts[1:])
    return starts


def owners(starts: Ints) -> Ints:
    """For each value, the number of the list that holds it."""
    return np.arange(len(starts) - 1, dtype=np.int32).repeat(starts[1:] - starts[:-1])


def places(starts: Ints) -> Ints:
    """For each value, its place in its list, from 0."""
    return np.arange(starts[-1]) - np.repeat(starts[:-1], np.diff(starts))


def totals(owner: Ints, values: Any, lists: int) -> Floats:
    """The sum of each list's values; with no values, its size."""
    return np.bincount(owner, values, minlength=lists).astype(np.float64, copy=False)


def rows_of(starts: Ints, lists: Ints) -> tuple[Ints, Ints]:
    """The chosen lists, end to end: their new starts, and where each of their values is."""
    sizes = starts[lists + 1] - starts[lists]
    new_starts = starts_of(sizes)
    return new_starts, np.repeat(starts[lists] - new_starts[:-1], sizes) + np.arange(new_starts[-1])


def gathered(values: NDArray[Any], firsts: Ints, starts: Ints) -> NDArray[Any]:
    """Stretches of `values` end to end. Stretch i is from `firsts[i]`, and goes to `starts[i]`."""
    copy = np.empty(starts[-1], values.dtype)
    copy_stretches = quickest(_copy_stretches, len(copy) // _COPIES_PER_ITEM)
    copy_stretches(read_only(values), firsts, starts, copy)
    return copy


def _copy_stretches(values: NDArray[Any], firsts: Ints, starts: Ints, copy: NDArray[Any]) -> None:
    for stretch in range(len(firsts)):
        source, target = values[firsts[stretch] :], copy[starts[stretch] : starts[stretch + 1]]
        for place in range(len(target)):  # assigning a slice takes seconds to compile
            target[place] = source[place]


def read_only(values: NDArray[Any]) -> NDArray[Any]:
    """As a mapped array is, so that a loop is compiled for one type alone."""
    view = values.view()
    view.setflags(write=False)
    return view


def closed_up(lists: Sequence[Any], cuts: list[int], rooms: list[int]) -> tuple[Any, ...]:
    """Starts and values that threads have written, moved up over the room that each left unused.

    A thread had the lists from `cuts[i]` up to `cuts[i + 1]`, and wrote from row `rooms[i]` on.
    """
    starts, *columns = lists
    for first, last, room in zip(cuts, cuts[1:], rooms, strict=False):
        if first < last and starts[first] < room:
            old = slice(room, starts[last])
            starts[first + 1 : last + 1] -= room - starts[first]
            for values in columns:
                values[starts[first] : starts[last]] = values[old]
    return starts, *(values[: starts[-1]] for values in columns)


def sorted_set(values: Ints) -> Ints:
    """As `np.unique`, which without further results hashes, and takes ten times as long."""
    in_order = np.sort(values)
    return np.append(in_order[:1], in_order[1:][in_order[1:] != in_order[:-1]])


def among(values: Ints, ascending: Ints) -> Bools:
    """Whether each value is in an ascending array, without reading all of that array."""
    if not len(ascending):
        return np.zeros(len(values), dtype=bool)
    nearest = np.searchsorted(ascending, values.astype(ascending.dtype, copy=False))
    return np.asarray(ascending.take(nearest, mode="clip") == values)


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """Division in which anything over 0 is 0."""
    top, bottom = np.broadcast_arrays(numerator, denominator)
    quotient: Floats = np.divide(top, bottom, out=np.zeros(top.shape), where=bottom != 0)
    return quotient
