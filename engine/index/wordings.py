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
    cells = quickest(_cells, len(terms))(starts, terms)
    cells.sort()
    return quickest(_count_cells, len(cells))(cells, len(starts) - 1)


def _cells(starts: Ints, terms: Ints) -> Ints:
    """Each pair of a query and a term as one number, which sorts by query and then by term."""
    cells = np.empty(len(terms), np.int64)
    size = 0
    for query in range(len(starts) - 1):
        for term in terms[starts[query] : starts[query + 1]]:
            cells[size] = query << 32 | term
            size += term >= 0
    return cells[:size]


def _count_cells(cells: Ints, queries: int) -> tuple[Ints, Ints, Ints, Floats]:
    starts = np.zeros(queries + 1, np.int64)
    terms, counts = np.zeros(len(cells), np.int64), np.zeros(len(cells), np.int64)
    boosts = np.empty(len(cells))
    size = place = 0
    for query in range(queries):
        while place < len(cells) and cells[place] >> 32 == query:
            size += place == 0 or cells[place] != cells[place - 1]
            terms[size - 1], boosts[size - 1] = cells[place] & 0xFFFFFFFF, 1
            counts[size - 1] += 1
            place += 1
        starts[query + 1] = size
    return starts, terms[:size], counts[:size], boosts[:size]
