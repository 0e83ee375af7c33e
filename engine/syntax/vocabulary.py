"""The words of the index as they are spelt, for query syntax and spelling."""

from functools import cached_property

import numpy as np
import polars as pl
lazy from rapidfuzz import process
lazy from rapidfuzz.distance import OSA

from engine.index.positions import documents_of, occurrences_of_words
from engine.index.view import View
from engine.support.arrays import Ints, rows_of, totals
from engine.support.numbering import numbered_together
from engine.syntax.operators import mask_of
from engine.text import words

_LONGEST_MISSPELLING = 40
_WIDEST_SLOP = 10_000


class Spellings:
    """A list of words or ids, searched by how they are spelt. Each is known by its number."""

    def __init__(self, words: pl.Series) -> None:
        self.words = words

    @staticmethod
    def of_ids(view: View) -> Spellings:
        """An accent is joined to its letter, since an index may hold an id in either form."""
        return view.derived("ids", lambda: Spellings(view.ids.str.normalize("NFC")))

    def _normalised(self, words: list[str]) -> list[str]:
        """The form in which spellings are compared."""
        return words

    @cached_property
    def _listed(self) -> list[str]:
        return self._normalised(self.words.to_list())

    @cached_property
    def _searched(self) -> pl.Series:
        return pl.Series(self._listed, dtype=pl.String)

    def equal_to(self, word: str) -> Ints:
        (word,) = self._normalised([word])
        return np.asarray((self._searched == word).arg_true(), dtype=np.int64)

    def matching(self, wildcard: str) -> Ints:
        """Polars' patterns take time in step with the text, so no wildcard can be slow."""
        (wildcard,) = self._normalised([wildcard])
        pattern = pl.escape_regex(wildcard).replace(r"\*", ".*").replace(r"\?", ".")
        return np.asarray(self._searched.str.contains(f"^{pattern}$").arg_true(), dtype=np.int64)

    def near(self, word: str, distance: int, same_start: int = 0) -> list[tuple[int, int]]:
        """The number and distance of each word within so many slips of the keyboard."""
        (word,) = self._normalised([word])
        found = process.extract(
            word, self._listed, scorer=OSA.distance, score_cutoff=distance, limit=None
        )
        start = word[:same_start]
        return [(number, int(slips)) for other, slips, number in found if other.startswith(start)]


class Vocabulary(Spellings):
    def __init__(self, view: View) -> None:
        self._view = view
        distinct, self._numbers = numbered_together([part.inverted.words for part in view.parts])
        super().__init__(distinct)
        self.terms = np.full(len(self.words), -1)
        """Each word's term, or -1."""
        self.frequency = np.zeros(len(self.words))
        for part, own in zip(view.parts, self._numbers, strict=False):
            self.terms[own] = part.terms[: len(own)]
            self.frequency += totals(own, np.diff(part.inverted.starts), len(self.words))

    @staticmethod
    def of(view: View) -> Vocabulary:
        return view.derived("vocabulary", lambda: Vocabulary(view))

    def _normalised(self, words: list[str]) -> list[str]:
        return self._view.analysis.normalised(words)

    def _in_parts(self, chosen: Ints, field: str | None) -> list[Ints]:
        """The chosen words' numbers in each of the view's parts; none in other fields' parts."""
        found: list[Ints] = []
        for part, own in zip(self._view.parts, self._numbers, strict=False):
            places = np.searchsorted(own, chosen.astype(own.dtype))
            is_there = own.take(places, mode="clip") == chosen if len(own) else places < 0
            found.append(places[is_there & (field in (None, part.field))])
        return found

    def alike(self, word: str, as_part: bool = True) -> Ints:
        """The words that share its term or, for a stop word, that word alone.

        With `as_part`, also those that have the term within them, as work_mem has work.
        """
        (term,) = self._view.analysis.terms([word])
        if term is None:
            return self.equal_to(word)
        number = self._view.number_of(term) if term in self._view else -2
        is_alike = self.terms == number
        if as_part:
            for part, own in zip(self._view.parts, self._numbers, strict=False):
                is_alike[own[part.words[part.terms == number]]] = True
        return np.flatnonzero(is_alike)

    def commonest(self, chosen: Ints, count: int) -> list[str]:
        """One of the chosen words for each of their commonest terms. Stop words come last."""
        chosen = chosen[np.lexsort((-self.frequency[chosen], self.terms[chosen] < 0))]
        # Each stop word gets a number of its own, since they have no terms.
        terms = np.where(self.terms[chosen] < 0, -1 - chosen, self.terms[chosen])
        firsts = np.sort(np.unique(terms, return_index=True)[1])
        return self.words.gather(chosen[firsts[:count]]).to_list()

    def holders(self, chosen: Ints, field: str | None) -> Ints:
        """The documents that hold any of the chosen words, in ascending order."""
        found: list[Ints] = [np.empty(0, np.int32)]
        for part, own in zip(self._view.parts, self._in_parts(chosen, field), strict=True):
            postings = rows_of(part.inverted.starts, own)[1]
            found.append(part.numbers[part.inverted.documents[postings]])
        documents = np.concatenate(found)
        live = documents[documents >= 0]
        return np.flatnonzero(mask_of(live, self._view.size))

    def holders_in_order(
        self, phrase: list[Ints], field: str | None, slop: int, least_gap: int = 1
    ) -> Ints:
        """The documents with a word of each list in turn, each at most `slop` after the last.

        With a `least_gap` of 0, one word may serve for several lists.
        """
        ends = occurrences_of_words(self._view, self._in_parts(phrase[0], field))
        reach = min(slop, _WIDEST_SLOP)
        for chosen in phrase[1:]:
            if not len(ends):
                break
            found = occurrences_of_words(self._view, self._in_parts(chosen, field))
            before = np.searchsorted(ends, found - least_gap, side="right")
            ends = found[before > np.searchsorted(ends, found - reach)]
        return np.flatnonzero(mask_of(documents_of(ends), self._view.size))

    def corrected(self, word: str) -> str:
        """The closest word: by slips, then by its first letter, then by frequency."""
        if (
            not 4 <= len(word) <= _LONGEST_MISSPELLING
            or not word.replace("_", "").isalpha()
            or words.is_unspaced(word)
        ):
            return word
        (term,) = self._view.analysis.terms([word])
        if term is None or term in self._view:
            return word

        (plain,) = self._normalised([word])

        def closeness(found: tuple[int, int]) -> tuple[int, bool, float]:
            number, slips = found
            return (
                -slips,
                self._listed[number][0] == plain[0],
                self.frequency[number],
            )

        candidates = [
            found
            for found in self.near(word, 1 if len(word) < 6 else 2)
            if self.terms[found[0]] >= 0
        ]
        return self.words[max(candidates, key=closeness)[0]] if candidates else word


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
