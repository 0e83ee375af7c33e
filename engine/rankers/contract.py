"""What every ranker is: typed settings, and a way to turn queries into a run."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import ClassVar

import numpy as np

from engine.index.queries import Queries
from engine.index.run import Run
from engine.index.scope import EVERYTHING
from engine.methods.method import Method
from engine.rankers.selection import best_of
from engine.support.arrays import Floats, Ints, among


class Ranker(Method):
    reads_terms: ClassVar[bool] = True
    """Whether the analysis has any bearing on its results."""
    weighs_terms: ClassVar[bool] = False
    """Whether it heeds the queries' boosts, and so can take feedback and expansion."""
    scores_are_logs: ClassVar[bool] = False
    """Whether a score is a log probability."""
    heeds_scope: ClassVar[bool] = False
    """Whether `rank` keeps to the queries' scope. If not, it is asked for all, which is slower."""

    @property
    def needs_all_words(self) -> bool:
        """Whether words with no operator between them must all be in a document."""
        return False

    @abstractmethod
    def rank(self, queries: Queries, depth: int, threads: int | None) -> Run:
        """At most `depth` documents per query, in the order that `Run` describes."""

    def rank_in_scope(self, queries: Queries, depth: int, threads: int | None) -> Run:
        scope = queries.scope
        # A group's members may be in several shards, and none of those knows its sum.
        needs_all = scope.adds_up and len(queries.view.shards) > 1
        if (self.heeds_scope and not needs_all) or scope.is_everything or not len(queries):
            return self.rank(queries, depth, threads)
        size, runs = queries.view.size, []
        for number in range(len(queries)):
            run = self.rank(replace(queries.only([number]), scope=EVERYTHING), max(size, 1), 1)
            rows = best_of(run.starts, run.documents, run.scores, size, depth, 1, scope)
            runs.append(Run(run.topics, *rows, run.ids, from_index=True))
        return Run.joined(runs, queries.topics)

    def rank_among(self, query: Queries, documents: Ints, depth: int) -> Run:
        """For one query, the best of the documents that its syntax matches, with terms or not."""
        view = query.view
        found = self.rank(replace(query, scope=EVERYTHING), max(view.size, 1), 1)
        scores = np.full(view.size, np.nan)
        scores[found.documents] = found.scores
        lacking = documents[np.isnan(scores[documents])]
        scores[lacking] = self.scores_without_terms(query, lacking)
        starts = np.array([0, len(documents)])
        rows = best_of(starts, documents, scores[documents], view.size, depth, 1, query.scope)
        return Run(query.topics, *rows, view.ids, from_index=True, passage_of=found.passage_of)

    def scores_without_terms(self, query: Queries, documents: Ints) -> Floats:
        """For one query, the scores of documents that `rank` does not return."""
        return np.zeros(len(documents))

    def explain(self, query: Queries, documents: Ints) -> dict[str, Floats]:
        """For one query, named parts that add up to each document's score; none if it has none."""
        return {}


class SetRanker(Ranker):
    """Returns a set, not a ranking: every match scores 1."""

    heeds_scope: ClassVar[bool] = True

    @abstractmethod
    def matches(self, queries: Queries, query: int) -> Ints:
        """All the documents that one query matches, in ascending order."""

    def rank(self, queries: Queries, depth: int, threads: int | None) -> Run:
        return self.run_of(queries, partial(self.matches, queries), depth)

    def rank_among(self, query: Queries, documents: Ints, depth: int) -> Run:
        shared = documents[among(documents, self.matches(query, 0))]
        return self.run_of(query, lambda _: shared, depth)

    @staticmethod
    def run_of(queries: Queries, all_matches: Callable[[int], Ints], depth: int) -> Run:
        def matches(query: int) -> Ints:
            return queries.scope.of_set(all_matches(query))

        # The copy lets go of the full set before the next query makes its own.
        shown = [matches(query)[::-1][:depth].astype(np.int32) for query in range(len(queries))]
        rankings = [(documents, np.ones(len(documents))) for documents in shown]
        return replace(Run.of_lists(queries.topics, rankings, queries.view.ids), matches=matches)
