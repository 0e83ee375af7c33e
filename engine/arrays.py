"""Lists of lists, held flat: list i is `values[starts[i]:starts[i + 1]]`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def starts_of(sizes: ArrayLike) -> Ints:
    """Where each list starts, and where the last one ends."""
    return np.concatenate(([0], np.cumsum(sizes, dtype=np.int64)))


def owners(starts: Ints) -> Ints:
    """For each value, the number of the list that holds it."""
    return np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))


def places(starts: Ints) -> Ints:
    """For each value, its place in its list, from 0."""
    return np.arange(starts[-1]) - np.repeat(starts[:-1], np.diff(starts))


def totals(owner: Ints, values: ArrayLike | None, lists: int) -> Floats:
    """The sum of each list's values; with no values, its size."""
    return np.bincount(owner, values, minlength=lists).astype(np.float64, copy=False)
