"""A shard: the postings of some segments under one analysis. A search takes one at a time."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
lazy from scipy import sparse

from engine.index.bags import Bags, PostingLists
from engine.index.parts import Part, lengths_of
from engine.index.snapshot import Snapshot
from engine.index.statistics import Statistics
from engine.index.term_files import lasting_part
from engine.index.term_lists import merged
from engine.index.terms import Terms
from engine.support.arrays import Floats, Ints, gathered, owners, starts_of
from engine.support.cache import Arrays
from engine.support.keeping import Keeper
from engine.support.steady_use import SteadyUse

_DERIVED_KEPT = 16


class Shard:
    """It numbers its own documents from 0, in order of id. Terms go by the view's numbers."""

    def __init__(
        self, snapshot: Snapshot, own: Terms, statistics: Statistics, terms: Ints | None = None
    ) -> None:
        """`terms` says which of the view's terms it has lists for; by default, all."""
        self.snapshot, self.size, self.fields = snapshot, snapshot.size, snapshot.fields
        self.statistics = statistics
        """Those of the whole collection."""
        self.own, self.lists, self._terms = own, own.lists, terms
        self.bags = self._bags(own.lists.counts, self.fields, own.length)
        self.derived = Keeper(_DERIVED_KEPT)
        self.posting_weights = SteadyUse()

    def _bags(self, counts: Ints, fields: list[str], length: Floats) -> Bags:
        """As in Lucene, the terms within a word do not make a document longer."""
        words, characters = self.snapshot.words, self.snapshot.characters
        documents = self.own.lists.documents
        return Bags(
            self.size,
            documents,
            counts,
            partial(words, fields),
            partial(characters, fields),
            length,
        )

    def with_lists(
        self, lists: PostingLists, statistics: Statistics, terms: Ints | None = None
    ) -> Shard:
        """The same documents and lengths, with other postings for a formula to weigh."""
        shard = Shard(self.snapshot, self.own, statistics, terms)
        shard.lists, shard.bags = lists, self.bags
        return shard

    @property
    def terms(self) -> Ints:
        """The term of each of its lists, in ascending order."""
        return np.arange(len(self.lists.starts) - 1) if self._terms is None else self._terms

    def spans(self, terms: Ints) -> tuple[Ints, Ints]:
        """Where each term's postings start and end in `lists`. A term that it lacks has none."""
        starts = self.lists.starts
        if self._terms is None:
            return starts[terms], starts[1:][terms]
        # Of one type, or NumPy would convert the whole of the longer array.
        terms = terms.astype(self._terms.dtype)
        firsts, ends = self._terms.searchsorted(terms), self._terms.searchsorted(terms, "right")
        return starts[firsts], starts[ends]

    def lists_of(self, terms: Ints) -> PostingLists:
        """A copy of these terms' lists alone, in the order given."""
        firsts, ends = self.spans(terms)
        starts = starts_of(ends - firsts)
        documents = gathered(self.lists.documents, firsts, starts)
        return PostingLists(starts, documents, gathered(self.lists.counts, firsts, starts))

    @cached_property
    def parts(self) -> list[Part]:
        return [self.in_view(part) for part in self.own.parts()]

    def in_view(self, part: Part) -> Part:
        """One of its own parts, with the view's numbers for the terms."""
        return part if self._terms is None else part.with_terms(self._terms)

    @cached_property
    def by_field(self) -> dict[str, Shard]:
        """The same postings for each field, with a count of 0 where the field lacks the term."""
        shards = {}
        for field, statistics in self.statistics.fields.items():
            counts, length = self.lists.counts, self.bags.length
            if len(self.fields) > 1:
                counts, length = self._lasting(f"field {field}", partial(self._in_field, field))
            lists = self.lists._replace(counts=counts)
            shards[field] = self.with_lists(lists, statistics, self._terms)
            shards[field].bags = self._bags(counts, [field], length)
        return shards

    def _in_field(self, field: str) -> tuple[Ints, Floats]:
        """The count of each posting, and the length of each document."""

        def cells(lists: PostingLists) -> Ints:
            """Each posting's term and document as one number. The numbers ascend."""
            return owners(lists.starts).astype(np.int64) * self.size + lists.documents

        parts = [part for part in self.own.parts() if part.field == field]
        found = merged(parts, len(self.lists.starts) - 1)
        counts = np.zeros_like(self.lists.counts)
        counts[np.searchsorted(cells(self.lists), cells(found))] = found.counts
        return counts, lengths_of(parts, self.size)

    def terms_of(self, documents: Ints) -> tuple[Ints, Ints, Ints]:
        """Where each of these documents' terms start, the terms in order, and their counts."""
        all_starts, terms, counts = self._forward
        firsts = all_starts[documents]
        starts = starts_of(all_starts[documents + 1] - firsts)
        own_terms = gathered(terms, firsts, starts)
        in_view = own_terms if self._terms is None else self._terms[own_terms]
        return starts, in_view, gathered(counts, firsts, starts)

    @cached_property
    def _forward(self) -> Any:
        def by_document() -> Arrays:
            matrix = self.matrix(self.lists.counts)
            return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data

        return self._lasting("forward", by_document)

    def matrix(self, values: Any) -> Any:
        """A sparse matrix of its documents by its lists, from a value per posting."""
        columns: Any = (values, self.lists.documents, self.lists.starts)
        return sparse.csc_array(columns, shape=(self.size, len(self.lists.starts) - 1)).tocsr()

    def _lasting(self, name: str, make: Callable[[], Arrays]) -> Any:
        """Arrays as large as the postings. They are mapped from the cache, if those are."""
        return lasting_part(self.own, name, make) if self.lists is self.own.lists else make()
