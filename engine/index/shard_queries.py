"""What one shard needs of a batch of queries. It is small enough to send to a worker."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from engine.index.bags import PostingLists
from engine.index.postings import Postings
from engine.index.scope import Scope
from engine.index.shard import Shard
from engine.index.statistics import Statistics
from engine.support.arrays import Ints


class Phrases(NamedTuple):
    """Terms that a ranker has added to a batch. They are numbered after its `single` terms."""

    single: Ints
    """The view's numbers for the batch's other terms."""
    names: pl.Series
    statistics: Statistics
    by_shard: list[PostingLists]


@dataclass(eq=False)
class ShardQueries:
    """Query i has the `terms` from `starts[i]` up to `starts[i + 1]`."""

    starts: Ints
    terms: Ints
    scope: Scope
    whole_shard: Shard
    phrases: Phrases | None = None
    """With this shard's postings alone."""

    @cached_property
    def shard(self) -> Shard:
        """The one in which `terms` have their lists."""
        if self.phrases is None:
            return self.whole_shard
        single, (added,) = self.whole_shard.lists_of(self.phrases.single), self.phrases.by_shard
        lists = PostingLists(
            np.concatenate([single.starts[:-1], added.starts + single.starts[-1]]),
            np.concatenate([single.documents, added.documents]),
            np.concatenate([single.counts, added.counts]),
        )
        return self.whole_shard.with_lists(lists, self.phrases.statistics)

    @cached_property
    def postings(self) -> tuple[Postings, Ints]:
        """Those of the batch's distinct terms, and each entry's number among those terms."""
        if len(self.starts) == 2:  # a query has each term once
            return Postings.of_terms(self.shard, self.terms), np.arange(len(self.terms))
        terms, numbers = np.unique(self.terms, return_inverse=True)
        return Postings.of_terms(self.shard, terms), numbers
