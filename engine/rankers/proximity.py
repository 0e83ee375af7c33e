"""Rankers that reward a document for having the query's words near each other."""

from abc import abstractmethod
from collections import defaultdict
from dataclasses import replace
from functools import cache, partial
from itertools import chain, pairwise
from typing import ClassVar, NamedTuple

import numpy as np
import polars as pl
from pydantic import Field

from engine.index.bags import PostingLists
from engine.index.positions import documents_of, occurrences_of_term
from engine.index.queries import Queries
from engine.index.query_words import STOPPED
from engine.index.run import Run
from engine.index.shard import Shard
from engine.index.shard_queries import Phrases
from engine.index.shard_tasks import results_of
from engine.rankers.bm25 import Okapi
from engine.rankers.formula import Formula
from engine.rankers.likelihood import Dirichlet
from engine.support.arrays import Floats, Ints, among, owners, starts_of, totals

_NONE = np.empty(0, np.int64)


class Feature(NamedTuple):
    """Two terms that are neighbours in a query, as they are looked for in a document."""

    first: int
    second: int
    gap: int
    """For a phrase, how many words after the first the second comes. For a window, 0."""


class Proximity(Formula):
    """A formula that weighs pairs of terms as if they were terms."""

    ordered: float
    unordered: float
    window: int = Field(default=8, ge=2, le=10_000, description="how many words a window spans")

    @property
    @abstractmethod
    def single(self) -> float:
        """The weight of the terms themselves."""

    def rank(self, queries: Queries, depth: int, threads: int | None) -> Run:
        return super().rank(self.with_pairs(queries), depth, threads)

    def scores_without_terms(self, query: Queries, documents: Ints) -> Floats:
        return super().scores_without_terms(self.with_pairs(query), documents)

    def explain(self, query: Queries, documents: Ints) -> dict[str, Floats]:
        return super().explain(self.with_pairs(query), documents)

    def with_pairs(self, queries: Queries) -> Queries:
        """Pairs become terms with postings of their own, which the formula then scores as usual."""
        single, term_numbers = np.unique(
            queries.terms if self.single else _NONE, return_inverse=True
        )
        features_of = list(map(_features, queries.wordings))
        features = list(dict.fromkeys(chain.from_iterable(features_of)))
        phrases = self._phrases(queries, single, features)
        df = phrases.statistics.df[len(single) :].tolist()
        # A pair that no document has is left out, as a word would be.
        number_of = {
            feature: len(single) + place for place, feature in enumerate(features) if df[place]
        }
        weighted = []
        for query, wording in enumerate(queries.wordings):
            entries = queries.entries(query)
            weights = queries.weights[entries]
            boosts: dict[int, float] = defaultdict(float)
            if self.single:
                own = zip(term_numbers[entries].tolist(), self.single * weights, strict=True)
                boosts.update(own)
            # Feedback rescales a query's weights; its pairs keep their share.
            known_words = sum(term >= 0 for term in wording)
            scale = weights.sum() / max(1, known_words)
            for feature in features_of[query]:
                if feature in number_of:
                    share = self.ordered if feature.gap else self.unordered
                    boosts[number_of[feature]] += scale * share
            weighted.append(boosts)
        entry_terms = np.array([term for boosts in weighted for term in boosts], dtype=np.int64)
        return replace(
            queries,
            starts=starts_of(list(map(len, weighted))),
            terms=entry_terms,
            counts=np.ones_like(entry_terms),
            boosts=np.array([boost for boosts in weighted for boost in boosts.values()]),
            phrases=phrases,
        )

    def _phrases(self, queries: Queries, single: Ints, features: list[Feature]) -> Phrases:
        """A pair's df and cf are the whole collection's, so each shard first counts its own."""
        view = queries.view
        keeps_occurrences = len(view.shards) == 1
        tasks = (
            (number, partial(self._lists_in, shard, features, keeps_occurrences))
            for number, shard in enumerate(view.shards)
        )
        by_shard = list(results_of(tasks, threads=1, workers=queries.workers))
        df = sum(np.diff(lists.starts) for lists in by_shard)
        cf = sum(totals(owners(lists.starts), lists.counts, len(features)) for lists in by_shard)
        whole, name_of = view.statistics, view.terms.item
        statistics = whole.of_other_terms(
            np.append(whole.df[single], df), np.append(whole.cf[single], cf)
        )
        names = list(map(name_of, single.tolist()))
        names += [
            _feature_name(name_of(first), name_of(second), gap) for first, second, gap in features
        ]
        return Phrases(single, pl.Series(names, dtype=pl.String), statistics, by_shard)

    def _lists_in(
        self, shard: Shard, features: list[Feature], keeps_occurrences: bool
    ) -> PostingLists:
        occurrences = cache(partial(occurrences_of_term, shard))
        if keeps_occurrences:
            occurrences = shard.derived("occurrences", lambda: occurrences)
        found = [
            self._found(occurrences(first), occurrences(second), gap)
            for first, second, gap in features
        ]
        # Each pair of a feature and a document as one number, which sorts by feature.
        feature = owners(starts_of(list(map(len, found)))).astype(np.int64)
        cells = feature << 32 | documents_of(np.concatenate([_NONE, *found]))
        cells, counts = np.unique(cells, return_counts=True)
        starts = cells.searchsorted(np.arange(len(features) + 1) << 32)
        return PostingLists(starts, cells.astype(np.int32), counts.astype(np.int32))

    def _found(self, first: Ints, second: Ints, gap: int) -> Ints:
        """The occurrences of the first term at which the feature holds."""
        if gap:
            return first[among(first + gap, second)]
        reach = self.window - 1
        window_starts = np.searchsorted(second, first - reach)
        window_ends = np.searchsorted(second, first + reach, "right")
        near = window_ends - window_starts
        if first is second:  # a repeated word is not near itself
            near -= 1
        return first[near > 0]


class SequentialDependence(Proximity, Dirichlet):
    """The sequential dependence model (Metzler and Croft, SIGIR 2005).

    (1 - ordered - unordered) * D(terms) + ordered * D(phrases) + unordered * D(windows)
    D is the score of dirichlet, and a pair is two query terms with only stop words between them.
    phrase: the pair as far apart as in the query; window: the first term, with the second near it
    """

    name: ClassVar[str] = "sdm"

    ordered: float = Field(default=0.1, ge=0, le=0.5, description="the weight of phrases")
    unordered: float = Field(default=0.05, ge=0, le=0.45, description="the weight of windows")

    @property
    def single(self) -> float:
        return 1 - self.ordered - self.unordered


class Pairs(Proximity, Okapi):
    """BM25 on the query's word pairs alone, as a signal to mix with others.

    ordered * B(phrases) + unordered * B(windows)
    B is the score of bm25, with each pair's own tf and df. The pairs are those of sdm.
    """

    name: ClassVar[str] = "pairs"

    ordered: float = Field(default=0.5, ge=0, description="the weight of phrases")
    unordered: float = Field(default=1.0, ge=0, description="the weight of windows")

    @property
    def single(self) -> float:
        return 0


def _feature_name(first: str, second: str, gap: int) -> str:
    if not gap:
        return f'"{first} near {second}"'
    stop_words = "_ " * (gap - 1)
    return f'"{first} {stop_words}{second}"'


def _features(wording: list[int]) -> list[Feature]:
    """A phrase and a window for every two neighbouring terms, given each query word's term."""
    placed = [(place, term) for place, term in enumerate(wording) if term != STOPPED]
    features = []
    for (earlier, first), (later, second) in pairwise(placed):
        if first >= 0 and second >= 0:  # a word that no document has is negative
            features.append(Feature(first, second, gap=later - earlier))
            features.append(Feature(first, second, gap=0))
    return features
