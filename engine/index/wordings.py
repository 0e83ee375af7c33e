"""From the words of some queries to their terms: as they stand, and counted."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from engine.index.view import View
from engine.support.arrays import Floats, Ints, rows_of, starts_of
from engine.support.compiling import quickest


class Wordings(Sequence[list[int]]):
    """Each query's terms in order. Few rankers read them, so a list is made only on request."""

    def __init__(self, starts: Ints, terms: Ints) -> None:
        self._starts, self._terms = starts, terms

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, query: Any) -> Any:
        return self._terms[self._starts[query] : self._starts[query + 1]].tolist()


def terms_of_words(
    spellings: list[str], numbers: Ints, view: View
) -> tuple[Ints, Ints | None, Ints]:
    """For words that are given by their numbers in `spellings`, each one's own term.

    Then all their terms, with those within identifiers: where each word's start, and the terms.
    If each has only its own, there are no starts.
    """
    known = view.numbers_of_spellings(spellings)
    own_terms = np.array([known.terms[each] for each in spellings], np.int64).take(numbers)
    if known.inner_terms.keys().isdisjoint(spellings):
        return own_terms, None, own_terms
    lists = [[known.terms[each], *known.inner_terms.get(each, ())] for each in spellings]
    starts, rows = rows_of(starts_of(list(map(len, lists))), numbers)
    return own_terms, starts, np.array(list(chain.from_iterable(lists)), np.int64)[rows]


def counted(starts: Ints, terms: Ints) -> tuple[Ints, Ints, Ints, Floats]:
    """Each query's distinct terms in order, without those below 0.

    It gives their starts, the terms, how often each occurs, and a boost of 1 for each.
    """
    return quickest(_count_terms, len(terms))(starts, terms)


def _count_terms(starts: Ints, terms: Ints) -> tuple[Ints, Ints, Ints, Floats]:
    new_starts = np.zeros(len(starts), np.int64)
    distinct, counts = np.empty(len(terms), np.int64), np.zeros(len(terms), np.int64)
    size = 0
    for query in range(len(starts) - 1):
        own = terms[starts[query] : starts[query + 1]]
        previous = -1
        for term in np.sort(own[own >= 0]):
            if term != previous:
                distinct[size] = previous = term
                size += 1
            counts[size - 1] += 1
        new_starts[query + 1] = size
    return new_starts, distinct[:size], counts[:size], np.ones(size)
