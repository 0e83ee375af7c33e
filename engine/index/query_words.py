"""From the words of queries to a view's terms: as they stand, and counted."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np

from engine.support.arrays import Floats, Ints
from engine.support.compiling import quickest
from engine.support.strings import SortedStrings
from engine.text import words
from engine.text.analysis import Analysis

UNKNOWN = -1
"""In place of a term's number, for a query word that no document has."""
STOPPED = -2
"""In place of a term's number, for a stop word."""
_CHARACTERS_KEPT = 1_000_000


class QueryWords:
    """It keeps the terms of each piece of text between spaces, since most pieces come again.

    No word reaches over a space, so a piece has the same terms in any query.
    """

    def __init__(self, analysis: Analysis, terms: SortedStrings) -> None:
        self._analysis, self._terms = analysis, terms
        self._wordings: dict[str, list[int]] = {}
        self._scoring: dict[str, bytes] = {}
        self._characters = 0

    @property
    def is_full(self) -> bool:
        return self._characters > _CHARACTERS_KEPT

    def of_texts(self, texts: list[str]) -> tuple[Wordings, list[bytes]]:
        """Each text's wording, and its terms that score, with those within its words, `packed`."""
        try:
            scoring = self._known_terms(texts)
        except KeyError:
            pieces = set(chain.from_iterable(map(str.split, texts)))
            self._learn(sorted(pieces.difference(self._scoring)))
            scoring = self._known_terms(texts)
        return Wordings(texts, self._wordings), scoring

    def _known_terms(self, texts: list[str]) -> list[bytes]:
        terms_of = self._scoring.__getitem__
        return [b"".join(map(terms_of, text.split())) for text in texts]

    def _learn(self, pieces: list[str]) -> None:
        """A word is also a piece, so it is analysed once, whatever is next to it."""
        by_piece = words.split(pieces)
        new = sorted(set().union(*by_piece).difference(self._scoring))
        for spelling, terms in zip(new, self.of_words(new), strict=True):
            self._keep(spelling, terms[:1], packed(terms))
        for piece, spellings in zip(pieces, by_piece, strict=True):
            if piece not in self._scoring:
                wording = [term for each in spellings for term in self._wordings[each]]
                self._keep(piece, wording, b"".join(self._scoring[each] for each in spellings))

    def _keep(self, piece: str, wording: list[int], scoring: bytes) -> None:
        self._wordings[piece] = wording  # first, since other threads look for the second
        self._scoring[piece] = scoring
        self._characters += len(piece)

    def of_words(self, spellings: list[str]) -> list[list[int]]:
        """For each word, its own term and then, if it is an identifier, those of its parts."""
        folded = list(map(words.fold, spellings))
        parts = list(map(self._analysis.identifier_parts, folded))
        numbers = self._numbers([*folded, *chain.from_iterable(parts)])
        part_numbers = iter(numbers[len(folded) :])
        found = []
        for own, own_parts in zip(numbers, parts, strict=False):
            inner = [term for term in islice(part_numbers, len(own_parts)) if term != STOPPED]
            if own == STOPPED:
                found.append([STOPPED])
            elif own == UNKNOWN and inner and UNKNOWN not in inner:
                found.append(inner)  # a word that documents have only in pieces is not unknown
            else:
                found.append([own, *inner])
        return found

    def _numbers(self, folded_words: list[str]) -> list[int]:
        terms = self._analysis.terms(folded_words)
        places = iter(self._terms.places_of([term for term in terms if term is not None]))
        return [STOPPED if term is None else next(places) for term in terms]


class Wordings(Sequence[list[int]]):
    """Each query's terms in order. Few rankers read them, so a list is made only on request."""

    def __init__(self, texts: list[str], by_piece: dict[str, list[int]]) -> None:
        self._texts, self._by_piece = texts, by_piece

    def __len__(self) -> int:
        return len(self._texts)

    def __getitem__(self, query: Any) -> Any:
        return [term for piece in self._texts[query].split() for term in self._by_piece[piece]]


def packed(terms: Iterable[int]) -> bytes:
    """Without those below 0. Bytes are joined, and made an array, far sooner than lists are."""
    return array("q", [term for term in terms if term >= 0]).tobytes()


def counted(queries: list[bytes]) -> tuple[Ints, Ints, Ints, Floats]:
    """From each query's `packed` terms, its distinct ones in order.

    It gives their starts, the terms, how often each occurs, and a boost of 1 for each.
    """
    terms = np.frombuffer(bytearray().join(queries), np.int64)
    bounds = [0]
    for query in queries:
        bounds.append(bounds[-1] + len(query) // terms.itemsize)
        terms[bounds[-2] : bounds[-1]].sort()
    starts = np.array(bounds, np.int64)
    counts, boosts = np.zeros(len(terms), np.int64), np.empty(len(terms))
    size = quickest(_count_repeats, len(terms))(starts, terms, counts, boosts)
    return starts, terms[:size], counts[:size], boosts[:size]


def _count_repeats(starts: Ints, terms: Ints, counts: Ints, boosts: Floats) -> int:
    """Closes up `terms` and `starts` over the repeats, and returns how many terms are left."""
    size = first = 0
    for query in range(1, len(starts)):
        for place in range(first, starts[query]):
            if place == first or terms[place] != terms[size - 1]:
                terms[size], boosts[size] = terms[place], 1
                size += 1
            counts[size - 1] += 1
        first, starts[query] = starts[query], size
    return size
