"""Texts as bags of terms, and terms as lists of postings."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.support.arrays import Floats, Ints, totals


@dataclass(eq=False)
class Bags:
    """Entry i says that the document or query `documents[i]` holds some term `counts[i]` times."""

    size: int
    documents: Ints
    counts: Ints
    count_words: Callable[[], Floats]
    count_characters: Callable[[], Floats]
    known_length: Floats | None = None

    @cached_property
    def length(self) -> Floats:
        """The number of terms in each text, with repeats and without stop words."""
        if self.known_length is not None:
            return self.known_length
        return totals(self.documents, self.counts, self.size)

    @cached_property
    def distinct(self) -> Floats:
        """The number of different terms in each text."""
        return totals(self.documents, self.counts > 0, self.size)

    @cached_property
    def max_tf(self) -> Floats:
        """How often each text holds its most frequent term."""
        most = np.zeros(self.size, dtype=self.counts.dtype)
        np.maximum.at(most, self.documents, self.counts)
        return most.astype(np.float64)

    @cached_property
    def full_length(self) -> Floats:
        """The number of words in each text, stop words included."""
        return self.count_words()

    @cached_property
    def characters(self) -> Floats:
        return self.count_characters()


class PostingLists(NamedTuple):
    """Term i has the postings from `starts[i]` up to `starts[i + 1]`, in order of document."""

    starts: Ints
    documents: Ints
    counts: Ints
