"""The statistics that a formula reads."""

from collections.abc import Callable
from functools import cached_property
from typing import Self

import numpy as np

from engine.arrays import Floats, Ints, starts_of, totals
from engine.bags import Bags
from engine.queries import Queries
from engine.view import View

_NORMS_KEPT = 8


class Postings:
    """Pairs of a term and a text that holds it. Each array has one value per pair.

    The texts are documents or, for `Formula.query_weight`, queries. Nothing is computed until a
    formula asks for it.
    """

    def __init__(
        self, view: View, bags: Bags, texts: Ints, counts: Ints, terms: Ints, repeats: Ints | int
    ) -> None:
        self._view, self._bags, self._counts = view, bags, counts
        self._terms, self._repeats = terms, repeats
        self.texts = texts

    @classmethod
    def of_queries(cls, view: View, queries: Queries) -> Self:
        return cls(view, queries.bags, queries.bags.texts, queries.bags.counts, queries.terms, 1)

    @classmethod
    def of_terms(cls, view: View, terms: Ints) -> Self:
        first, sizes = view.starts[terms], view.starts[terms + 1] - view.starts[terms]
        starts = starts_of(sizes)
        rows = np.repeat(first - starts[:-1], sizes) + np.arange(starts[-1])
        return cls(view, view.bags, view.bags.texts[rows], view.bags.counts[rows], terms, sizes)

    @cached_property
    def tf(self) -> Floats:
        """How often the text holds the term."""
        return self._counts.astype(np.float64)

    @cached_property
    def df(self) -> Floats:
        """How many documents hold the term."""
        return np.repeat(self._view.df[self._terms], self._repeats)

    @cached_property
    def cf(self) -> Floats:
        """How often the whole collection holds the term."""
        return np.repeat(self._view.cf[self._terms], self._repeats)

    @cached_property
    def length(self) -> Floats:
        """The text's exact number of terms, stop words left out."""
        return self._bags.length.take(self.texts)

    @cached_property
    def distinct(self) -> Floats:
        """The text's number of different terms."""
        return self._bags.distinct.take(self.texts)

    @cached_property
    def max_tf(self) -> Floats:
        """How often the text holds its most frequent term."""
        return self._bags.max_tf.take(self.texts)

    @cached_property
    def characters(self) -> Floats:
        """The text's number of characters."""
        return self._bags.characters.take(self.texts)

    @property
    def N(self) -> int:  # noqa: N802 (the textbooks' name)
        """The number of documents, empty ones included."""
        return self._view.size

    @property
    def total_length(self) -> float:
        """The number of terms in the collection."""
        return self._view.total_length

    @property
    def average_length(self) -> float:
        """The mean length of a document."""
        return self._view.total_length / max(self.N, 1)

    @property
    def average_distinct(self) -> float:
        """The mean number of different terms in a document."""
        return len(self._view.bags.texts) / max(self.N, 1)

    def norm(self, weight: Callable[["Postings"], Floats]) -> Floats:
        """The Euclidean length of the text's vector: `weight` of all its terms, not only these.

        The documents' norms are kept, so pass an equal `weight` each time and not a new lambda.
        """
        view = self._view
        if self._bags is not view.bags:
            return self._norms(weight)[self.texts]
        if (norms := view.norms.get(weight)) is None:
            if len(view.norms) >= _NORMS_KEPT:
                view.norms.clear()
            norms = Postings.of_terms(view, np.arange(len(view.terms)))._norms(weight)
            view.norms[weight] = norms
        return norms.take(self.texts)

    def _norms(self, weight: Callable[["Postings"], Floats]) -> Floats:
        return np.sqrt(totals(self.texts, weight(self) ** 2, self._bags.size))
