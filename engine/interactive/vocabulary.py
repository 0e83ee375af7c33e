"""The words of the index as they are spelt, for wildcards, fuzzy terms and spelling."""

import numpy as np
import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import OSA

from engine import words
from engine.arrays import Ints, totals
from engine.view import View

_LONGEST_MISSPELLING = 40


class Vocabulary:
    def __init__(self, view: View) -> None:
        self._view = view
        spellings = pl.concat(
            [pl.Series(dtype=pl.String), *(part.inverted.words for part in view.parts)]
        )
        self.words, numbers = words.numbered(spellings)
        self._listed = self.words.to_list()
        self._numbers = np.split(numbers, np.cumsum([len(part.terms) for part in view.parts])[:-1])
        self.terms = np.full(len(self.words), -1)
        """Each word's term, or -1."""
        self.frequency = np.zeros(len(self.words))
        for part, own in zip(view.parts, self._numbers, strict=False):
            self.terms[own] = part.terms
            self.frequency += totals(own, np.diff(part.inverted.starts), len(self.words))

    @staticmethod
    def of(view: View) -> "Vocabulary":
        return view.derived("vocabulary", lambda: Vocabulary(view))

    def in_parts(self, chosen: Ints, field: str | None = None) -> list[Ints]:
        """The chosen words' numbers in each of the view's parts; none in other fields' parts."""
        found: list[Ints] = []
        for part, own in zip(self._view.parts, self._numbers, strict=False):
            places = np.searchsorted(own, chosen.astype(own.dtype))
            is_there = own.take(places, mode="clip") == chosen if len(own) else places < 0
            found.append(places[is_there & (field in (None, part.field))])
        return found

    def alike(self, word: str) -> Ints:
        """The words that share its term or, for a stop word, that word alone."""
        (term,) = self._view.analysis.terms([word])
        if term is None:
            return np.asarray((self.words == word).arg_true())
        return np.flatnonzero(self.terms == self._view.number_of.get(term, -2))

    def matching(self, wildcard: str) -> Ints:
        """Polars' patterns take time in step with the text, so no wildcard can be slow."""
        pattern = pl.escape_regex(words.fold(wildcard)).replace(r"\*", ".*").replace(r"\?", ".")
        return np.asarray(self.words.str.contains(f"^{pattern}$").arg_true())

    def near(self, word: str, distance: int) -> list[tuple[int, int]]:
        """The number and distance of each word within so many slips of the keyboard."""
        if len(word) > _LONGEST_MISSPELLING:
            return []
        found = process.extract(
            word, self._listed, scorer=OSA.distance, score_cutoff=distance, limit=None
        )
        return [(number, int(slips)) for _, slips, number in found]

    def corrected(self, word: str) -> str:
        """The closest word: by slips, then by its first letter, then by frequency."""
        if (
            len(word) < 4
            or not word.isalpha()
            or self._view.analysis.terms([word]) == [None]
            or len(self.alike(word))
        ):
            return word

        def closeness(found: tuple[int, int]) -> tuple[int, bool, float]:
            number, slips = found
            return (
                -slips,
                self._listed[number][0] == word[0],
                self.frequency[number],
            )

        candidates = [
            found
            for found in self.near(word, 1 if len(word) < 6 else 2)
            if self.terms[found[0]] >= 0
        ]
        return self._listed[max(candidates, key=closeness)[0]] if candidates else word


def did_you_mean(view: View, query: str) -> str | None:
    """The query with its unknown words corrected, if any can be."""
    vocabulary, pieces, end = Vocabulary.of(view), [], 0
    for spelling, start, stop in list(words.spans(query))[:20]:
        is_syntax = (
            spelling in ("AND", "OR", "NOT", "ANDNOT", "ANDMAYBE")
            or query[stop : stop + 1] in tuple("*~:")
            or query[start - 1 : start] in ("*", "?")
        )
        folded = words.fold(spelling)
        if not is_syntax and start >= end and (better := vocabulary.corrected(folded)) != folded:
            pieces += [query[end:start], better]
            end = stop
    return "".join([*pieces, query[end:]]) if pieces else None
