"""Gives strings numbers, in their order."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from engine.support.arrays import Ints, starts_of
from engine.support.sieve import Sieve

_NAMES_AT_ONCE = 500_000
_SAMPLES_PER_PIECE = 500


def numbered(names: pl.Series) -> tuple[pl.Series, Ints]:
    """The distinct names in order, and each name's number among them; a null's is -1."""
    order = names.arg_sort(nulls_last=True).head(names.count())
    in_order = names.gather(order)
    is_new = in_order.ne_missing(in_order.shift())
    numbers = np.full(len(names), -1, np.int32)
    numbers[order.to_numpy()] = np.cumsum(is_new.to_numpy(), dtype=np.int32) - 1
    return in_order.filter(is_new), numbers


def numbered_together(lists: Sequence[pl.Series]) -> tuple[pl.Series, list[Ints]]:
    """The same for lists that are each in order and without repeats, such as vocabularies.

    Sorting takes several times the memory of the names, so it takes a stretch of the alphabet at
    a time.
    """
    if len(lists) == 1:
        return lists[0], [np.arange(len(lists[0]), dtype=np.int32)]
    nothing = pl.Series(dtype=pl.String)
    numbers: list[Ints] = [np.empty(len(names), np.int32) for names in lists]
    pieces, count = [nothing], 0
    for stretches in _stretches(lists):
        names = [each[stretch] for each, stretch in zip(lists, stretches, strict=True)]
        distinct, found = numbered(pl.concat([nothing, *names]))
        by_list = np.split(found + count, starts_of(list(map(len, names)))[1:])
        for own, stretch, new in zip(numbers, stretches, by_list, strict=False):
            own[stretch] = new
        pieces.append(distinct)
        count += len(distinct)
    return pl.concat(pieces, rechunk=True), numbers


def _stretches(lists: Sequence[pl.Series]) -> list[list[slice]]:
    """For each stretch of the alphabet, each list's rows in it."""
    if sum(map(len, lists)) <= _NAMES_AT_ONCE:
        return [[slice(None)] * len(lists)]
    samples = (names.gather_every(_NAMES_AT_ONCE // _SAMPLES_PER_PIECE) for names in lists)
    bounds = pl.concat(samples).sort().gather_every(_SAMPLES_PER_PIECE)
    cuts = [[*names.search_sorted(bounds, "left"), len(names)] for names in lists]
    return [[slice(*own[piece : piece + 2]) for own in cuts] for piece in range(len(bounds))]


def numbers_in(distinct: pl.Series, names: pl.Series) -> Ints:
    """Each name's place in `distinct`, or -1 if it is not there."""
    # Looking up is slow, so hashes first rule out most of the longer side that the other lacks.
    known, wanted = _hashes(distinct), _hashes(names)
    if len(known) > len(wanted):
        places = Sieve(wanted).possible(known)
        return np.append(places, -1).astype(np.int32)[_looked_up(distinct.gather(places), names)]
    numbers, possible = np.full(len(names), -1, np.int32), Sieve(known).possible(wanted)
    numbers[possible] = _looked_up(distinct, names.gather(possible))
    return numbers


def _looked_up(distinct: pl.Series, names: pl.Series) -> Ints:
    known = distinct.cast(pl.String).to_frame("name").with_row_index("place")
    wanted = names.cast(pl.String).to_frame("name")
    found = wanted.join(known, on="name", how="left", maintain_order="left")
    return np.asarray(found["place"].cast(pl.Int32).fill_null(-1))


def _hashes(names: pl.Series) -> Ints:
    return names.cast(pl.String).hash().to_numpy().view(np.int64)
