"""The statistics that a formula reads."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Self

import numpy as np

from engine.index.bags import Bags
from engine.index.shard import Shard
from engine.index.statistics import Statistics
from engine.support.arrays import Floats, Ints, totals


def _statistic(compute: Callable[[Postings], Floats]) -> cached_property[Floats]:
    """Computed on first use, and read-only, since all the settings of a grid share it."""

    def read_only(postings: Postings) -> Floats:
        values = compute(postings)
        values.setflags(write=False)
        return values

    read_only.__doc__ = compute.__doc__
    return cached_property(read_only)


class Postings:
    """Pairs of a term and a text that holds it. Each array has one value per pair.

    The texts are documents or, for `Formula.query_weight`, queries. Nothing is computed until a
    formula asks for it.
    """

    def __init__(
        self,
        statistics: Statistics,
        bags: Bags,
        terms: Ints,
        documents: Ints,
        counts: Ints,
        shard: Shard | None = None,
        starts: Ints | None = None,
    ) -> None:
        """With `starts`, each of the `terms` has the pairs from its own start up to the next."""
        self._statistics, self._bags, self._shard = statistics, bags, shard
        self._terms, self.documents, self._counts, self.starts = terms, documents, counts, starts

    @classmethod
    def of_terms(cls, shard: Shard, terms: Ints) -> Self:
        """All the postings that a shard has of these terms."""
        starts, documents, counts = shard.lists_of(terms)
        return cls(shard.statistics, shard.bags, terms, documents, counts, shard, starts)

    @classmethod
    def of_all(cls, shard: Shard) -> Self:
        starts, documents, counts = shard.lists
        return cls(shard.statistics, shard.bags, shard.terms, documents, counts, shard, starts)

    @classmethod
    def of_one_term_each(cls, statistics: Statistics) -> Self:
        """A text for each term, which is that term alone."""
        size = len(statistics.df)
        terms, counts = np.arange(size), np.ones(size, np.int32)
        bags = Bags(size, terms, counts, partial(np.ones, size), partial(np.zeros, size))
        return cls(statistics, bags, terms, terms, counts)

    @classmethod
    def of_pairs(cls, shard: Shard, terms: Ints, documents: Ints, counts: Ints) -> Self:
        return cls(shard.statistics, shard.bags, terms, documents, counts, shard)

    @classmethod
    def absent(cls, shard: Shard, terms: Ints, documents: Ints) -> Self:
        """Pairs in which tf is 0."""
        return cls.of_pairs(shard, terms, documents, np.zeros(len(terms), np.int32))

    def _per_pair(self, by_term: Floats) -> Floats:
        values = by_term[self._terms]
        return values if self.starts is None else values.repeat(self.starts[1:] - self.starts[:-1])

    @_statistic
    def tf(self) -> Floats:
        """How often the text holds the term."""
        return self._counts.astype(np.float64)

    @_statistic
    def df(self) -> Floats:
        """How many documents hold the term."""
        return self._per_pair(self._statistics.df)

    @_statistic
    def cf(self) -> Floats:
        """How often the whole collection holds the term."""
        return self._per_pair(self._statistics.cf)

    @_statistic
    def length(self) -> Floats:
        """The text's exact number of terms, stop words left out."""
        return self._bags.length.take(self.documents)

    @_statistic
    def full_length(self) -> Floats:
        """The text's number of words, stop words included."""
        return self._bags.full_length.take(self.documents)

    @_statistic
    def distinct(self) -> Floats:
        """The text's number of different terms."""
        return self._bags.distinct.take(self.documents)

    @_statistic
    def max_tf(self) -> Floats:
        """How often the text holds its most frequent term."""
        return self._bags.max_tf.take(self.documents)

    @_statistic
    def characters(self) -> Floats:
        """The text's number of characters."""
        return self._bags.characters.take(self.documents)

    @property
    def N(self) -> int:  # noqa: N802 (the textbooks' name)
        """The number of documents, empty ones included."""
        return self._statistics.size

    @property
    def total_length(self) -> float:
        """The number of terms in the collection."""
        return self._statistics.total_length

    @property
    def average_length(self) -> float:
        """The mean length of a document."""
        return self.total_length / max(self.N, 1)

    @property
    def average_full_length(self) -> float:
        """The mean number of words in a document, stop words included."""
        return self._statistics.total_full_length / max(self.N, 1)

    @property
    def average_distinct(self) -> float:
        """The mean number of different terms in a document."""
        return self._statistics.postings / max(self.N, 1)

    @cached_property
    def fields(self) -> dict[str, Postings]:
        """For documents: the same pairs, counted in each field alone. There, tf may be 0."""
        pairs = self._terms, self.documents, self._counts
        if self._shard is None:
            by_field = self._statistics.fields.items()
            return {name: Postings(each, self._bags, *pairs) for name, each in by_field}
        shards = self._shard.by_field.items()
        if self.starts is None:
            return {name: Postings.of_pairs(shard, *pairs) for name, shard in shards}
        return {name: Postings.of_terms(shard, self._terms) for name, shard in shards}

    def norm(self, weight: Callable[[Postings], Floats]) -> Floats:
        """The Euclidean length of the text's vector: `weight` of all its terms, not only these.

        The documents' norms are kept, so pass an equal `weight` each time and not a new lambda.
        """
        if (shard := self._shard) is None:
            return self._norms(weight)[self.documents]
        norms = shard.derived(weight, lambda: Postings.of_all(shard)._norms(weight))
        return norms.take(self.documents)

    def _norms(self, weight: Callable[[Postings], Floats]) -> Floats:
        return np.sqrt(totals(self.documents, weight(self) ** 2, self._bags.size))
