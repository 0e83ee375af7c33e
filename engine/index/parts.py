"""One field of one segment, and how its documents and words are numbered in a shard or a view."""

from typing import NamedTuple

import numpy as np

from engine.index.bags import PostingLists
from engine.store.inversion import InvertedField
from engine.support.arrays import Floats, Ints, gathered, starts_of, totals


class Part(NamedTuple):
    field: str
    inverted: InvertedField
    numbers: Ints
    """Each document's number, or -1 if it is deleted."""
    words: Ints
    """Every word in order; then again, a word for each term within it, as work is in work_mem."""
    terms: Ints
    """The term for each of `words`, or -1 if it counts as none, as a stop word does."""

    def words_and_terms(self) -> tuple[Ints, Ints]:
        """Every pair of a word and a term that it counts as."""
        has_term = self.terms >= 0
        return self.words[has_term], self.terms[has_term]

    def with_terms(self, numbers: Ints) -> Part:
        """With `numbers[term]` for each term."""
        return self._replace(terms=_renumbered(self.terms, numbers))

    def with_documents(self, numbers: Ints) -> Part:
        return self._replace(numbers=_renumbered(self.numbers, numbers))

    @property
    def lists(self) -> PostingLists:
        """The postings of its words, by the documents' `numbers` and without the deleted."""
        starts, documents, counts = (
            self.inverted.starts,
            self.inverted.documents,
            self.inverted.counts,
        )
        if np.array_equal(self.numbers, np.arange(len(self.numbers))):
            return PostingLists(starts, documents, counts)
        documents = self.numbers.take(documents)
        if (self.numbers >= 0).all():
            return PostingLists(starts, documents, counts)
        is_live = documents >= 0
        return PostingLists(starts_of(is_live)[starts], documents[is_live], counts[is_live])

    def word_counts(self) -> Ints:
        """How often each word occurs in the documents that are not deleted."""
        if (self.numbers < 0).any():
            starts, _, counts = self.lists
            return np.diff(starts_of(counts)[starts])
        assert self.inverted.position_starts is not None
        return np.diff(self.inverted.position_starts)


def _renumbered(old: Ints, numbers: Ints) -> Ints:
    # -1 picks the last entry, and so stays -1.
    return np.append(numbers, -1).astype(np.int32)[old]


def lengths_of(parts: list[Part], documents: int) -> Floats:
    """How many of each document's words count as terms: all but its stop words."""
    length = np.zeros(documents)
    for part in parts:
        inverted = part.inverted
        stop_words = np.flatnonzero(part.terms[: len(inverted.words)] < 0)
        firsts = inverted.starts[stop_words]
        starts = starts_of(inverted.starts[stop_words + 1] - firsts)
        holders, counts = (
            gathered(each, firsts, starts) for each in (inverted.documents, inverted.counts)
        )
        own = inverted.lengths - totals(holders, counts, len(inverted.lengths))
        is_live = part.numbers >= 0
        length[part.numbers[is_live]] += own[is_live]
    return length
