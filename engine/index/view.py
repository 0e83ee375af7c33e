"""A view: the index as one analysis sees it. No document is read again to make one."""

import copy
import zlib
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from engine.index.bags import PostingLists
from engine.index.parts import Part
from engine.index.query_words import UNKNOWN, QueryWords
from engine.index.shard import Shard
from engine.index.snapshot import Snapshot
from engine.index.term_lists import merged
from engine.index.terms import Terms
from engine.support.arrays import Floats, Ints, among
from engine.support.hashes import value_hash
from engine.support.keeping import Keeper
from engine.support.steady_use import SteadyUse
from engine.support.strings import SortedStrings
from engine.text.analysis import Analysis

_DERIVED_KEPT = 16


class View:
    """The `terms`, with all fields as one bag of words. Their postings are in the `shards`."""

    def __init__(
        self,
        snapshot: Snapshot,
        analysis: Analysis,
        terms: pl.Series,
        length: Floats,
        shards: list[Shard],
        segments: list[slice],
        build_seconds: float,
    ) -> None:
        """`length` is that of each document, and `segments` are those of each shard."""
        self.snapshot, self.analysis = snapshot, analysis
        self.ids, self.size, self.fields = snapshot.ids, snapshot.size, snapshot.fields
        self.terms, self.length, self.build_seconds = terms, length, build_seconds
        self.shards, self._segments = shards, segments
        self.statistics = shards[0].statistics
        self.derived = Keeper(_DERIVED_KEPT)
        """Keeps what a ranker works out from the whole collection, for next time."""
        self.term_weights = SteadyUse()
        self._sorted_terms = SortedStrings(terms)
        self._query_words = QueryWords(analysis, self._sorted_terms)

    @cached_property
    def numbers(self) -> list[Ints]:
        """For each shard, the numbers that its documents have here, in ascending order."""
        if len(self.shards) == 1:
            return [np.arange(self.size, dtype=np.int32)]
        return list(map(self.snapshot.numbers_of_part, self._segments))

    def by_shard(self, documents: Ints) -> Iterator[tuple[int, Ints, Ints]]:
        """Each shard that has some of these: its number, their places here, their numbers there."""
        for shard, numbers in enumerate(self.numbers):
            if len(places := np.flatnonzero(among(documents, numbers))):
                yield shard, places, numbers.searchsorted(documents[places].astype(numbers.dtype))

    @cached_property
    def parts(self) -> list[Part]:
        """Those of all the shards, with the documents numbered as they are here."""
        if len(self.shards) == 1:
            return self.shards[0].parts
        return [
            shard.in_view(part).with_documents(numbers)
            for shard, numbers in zip(self.shards, self.numbers, strict=True)
            for part in shard.own.parts()
        ]

    @cached_property
    def whole(self) -> Shard:
        """All the postings as one shard in memory, for work that cannot be divided, such as LSA."""
        if len(self.shards) == 1:
            return self.shards[0]
        names, parts = self.terms, self.parts
        lists = merged(parts, len(names))
        own = Terms(lambda: names, lambda: parts, lists, self.length, self.statistics, seconds=0)
        return Shard(self.snapshot, own, self.statistics)

    @cached_property
    def forward(self) -> Any:
        """The counts as a sparse matrix of documents by terms, all in memory."""
        return self.whole.matrix(self.whole.lists.counts)

    @cached_property
    def key(self) -> str:
        """From the words' terms, and not from the analysis, which may have a user's stemmer."""
        return value_hash(self.snapshot.key, [zlib.crc32(part.terms.data) for part in self.parts])

    def with_lists(self, lists: PostingLists) -> Self:
        """The same terms and statistics, with other postings for a formula to weigh."""
        view, whole = copy.copy(self), self.whole.with_lists(lists, self.statistics)
        view.shards, view.whole, view.derived = [whole], whole, Keeper(_DERIVED_KEPT)
        view.numbers = [np.arange(self.size, dtype=np.int32)]
        return view

    @property
    def query_words(self) -> QueryWords:
        if self._query_words.is_full:
            self._query_words = QueryWords(self.analysis, self._sorted_terms)
        return self._query_words

    def forget_weights(self) -> None:
        """Those that it has kept for a ranker in steady use."""
        self.term_weights = SteadyUse()
        for shard in self.shards:
            shard.posting_weights = SteadyUse()

    def __contains__(self, term: str) -> bool:
        return self.number_of(term) != UNKNOWN

    def number_of(self, term: str) -> int:
        """Or `UNKNOWN`."""
        return self._sorted_terms.place_of(term)
