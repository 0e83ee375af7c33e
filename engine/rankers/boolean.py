from dataclasses import replace
from functools import partial
from itertools import pairwise, starmap
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from engine.index.queries import Queries
from engine.index.query_words import UNKNOWN
from engine.index.run import Run
from engine.index.shard import Shard
from engine.index.shard_queries import ShardQueries
from engine.methods.method import AnyCase
from engine.rankers.contract import SetRanker
from engine.rankers.merging import ranked_by_shard
from engine.rankers.selection import Rows
from engine.support.arrays import Floats, Ints, among, starts_of

_NONE = np.empty(0, np.int32)


class Boolean(SetRanker):
    """The documents that hold all of the query's terms, or any of them. Unranked.

    1 for every match
    """

    name: ClassVar[str] = "boolean"

    operator: Annotated[Literal["and", "or"], AnyCase] = Field(default="and", description="and, or")

    @property
    def needs_all_words(self) -> bool:
        return self.operator == "and"

    def rank_among(self, query: Queries, documents: Ints, depth: int) -> Run:
        return self.run_of(query, lambda _: documents, depth)

    def rank(self, queries: Queries, depth: int, threads: int | None) -> Run:
        if len(queries.scope.groups):
            return super().rank(queries, depth, threads)
        can_match = [self._can_match(queries, query) for query in range(len(queries))]
        run = ranked_by_shard(partial(self._rank_shard, can_match), queries, depth, threads=1)
        return replace(
            run, matches=lambda query: queries.scope.of_set(self.matches(queries, query))
        )

    def _rank_shard(
        self,
        can_match: list[bool],
        queries: ShardQueries,
        depth: int,
        threads: int | None,
        floors: Floats,
    ) -> Rows:
        """All matches score 1, so the larger ids come first."""
        firsts, ends = queries.shard.spans(queries.terms)
        shown = []
        for possible, entries in zip(
            can_match, starmap(slice, pairwise(queries.starts)), strict=True
        ):
            matches = (
                self._in_lists(queries.shard, firsts[entries], ends[entries]) if possible else _NONE
            )
            # The copy lets go of the full set before the next query makes its own.
            shown.append(queries.scope.of_set(matches)[::-1][:depth].astype(np.int32))
        starts = starts_of(list(map(len, shown)))
        return starts, np.concatenate([_NONE, *shown]), np.ones(starts[-1])

    def matches(self, queries: Queries, query: int) -> Ints:
        if not self._can_match(queries, query):
            return _NONE
        view, terms = queries.view, queries.terms[queries.entries(query)]
        by_shard = [
            numbers[self._in_lists(shard, *shard.spans(terms))]
            for shard, numbers in zip(view.shards, view.numbers, strict=True)
        ]
        return by_shard[0] if len(by_shard) == 1 else np.sort(np.concatenate(by_shard))

    def _can_match(self, queries: Queries, query: int) -> bool:
        if queries.starts[query] == queries.starts[query + 1]:
            return False
        return self.operator == "or" or UNKNOWN not in queries.wordings[query]

    def _in_lists(self, shard: Shard, firsts: Ints, ends: Ints) -> Ints:
        """The shard's documents that are in all of these stretches of its postings, or in any."""
        stretches = map(slice, firsts.tolist(), ends.tolist(), strict=True)
        lists = sorted((shard.lists.documents[rows] for rows in stretches), key=len)
        if self.operator == "or":
            matched = np.zeros(shard.size, dtype=bool)
            for documents in lists:
                matched[documents] = True
            return np.flatnonzero(matched)
        # Starting from the shortest list leaves the fewest documents to look up in the others.
        common = lists[0]
        for documents in lists[1:]:
            if len(common):
                common = common[among(common, documents)]
        return common
