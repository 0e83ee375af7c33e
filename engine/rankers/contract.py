"""What every ranker is: typed settings, and a way to turn queries into a run."""

from abc import abstractmethod
from dataclasses import replace
from functools import cache, partial
from typing import ClassVar

import numpy as np

from engine.arrays import Floats, Ints
from engine.discovery import named_subclasses
from engine.queries import Queries
from engine.run import Run
from engine.settings import Method


class Ranker(Method):
    weighs_terms: ClassVar[bool] = False
    """Whether it heeds the queries' boosts, and so can take feedback and expansion."""
    scores_are_logs: ClassVar[bool] = False
    """Whether a score is a log probability."""

    @abstractmethod
    def rank(self, queries: Queries, depth: int, threads: int | None) -> Run:
        """At most `depth` documents per query, in the order that `Run` describes."""

    def explain(self, query: Queries, documents: Ints) -> dict[str, Floats]:
        """For one query, named parts that add up to each document's score; none if it has none."""
        return {}


class SetRanker(Ranker):
    """Returns a set, not a ranking: every match scores 1."""

    @abstractmethod
    def matches(self, queries: Queries, query: int) -> Ints:
        """All the documents that one query matches, in ascending order."""

    def rank(self, queries: Queries, depth: int, threads: int | None) -> Run:
        matches = partial(self.matches, queries)
        # The copy lets go of the full set before the next query makes its own.
        shown = [matches(query)[::-1][:depth].astype(np.int32) for query in range(len(queries))]
        rankings = [(documents, np.ones(len(documents))) for documents in shown]
        return replace(Run.of_lists(queries.topics, rankings, queries.view.ids), matches=matches)


@cache
def rankers() -> dict[str, type[Ranker]]:
    return dict(sorted(named_subclasses(Ranker, "engine.rankers").items()))
