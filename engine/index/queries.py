"""A batch of topics, analysed into the terms of a view."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import itemgetter
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl
lazy from scipy import sparse

from engine.index.bags import Bags
from engine.index.forward import Weighting, vectors_of
from engine.index.postings import Postings
from engine.index.query_words import STOPPED, counted, packed
from engine.index.scope import EVERYTHING, Scope
from engine.index.shard_queries import Phrases, ShardQueries
from engine.index.statistics import Statistics
from engine.index.view import View
from engine.support import limits
from engine.support.arrays import Floats, Ints, owners, rows_of, starts_of, totals
from engine.support.errors import InputError
from engine.support.matrices import Matrix
from engine.support.workers import Workers
from engine.text import words


class Selection(NamedTuple):
    """What a query's syntax asks for."""

    documents: Ints
    """All that match, in ascending order."""
    boosted: list[tuple[str, float]]
    """The words that score, each with its boost. Negated words do not score."""
    text: str
    """The query for a ranker that reads text: no operators, and no negated words."""
    wording: str
    """The query as it was read, with every operator spelt out."""
    left_out: list[str]
    """Its stop words that neither match nor score."""


class Movement(NamedTuple):
    """Feedback for embeddings: each becomes a share of itself plus a weighted sum of documents'."""

    own_share: float
    documents: Matrix
    """The weights, with a row per query."""


@dataclass(eq=False)
class Queries:
    """Query i has the `terms`, `counts` and `boosts` from `starts[i]` up to `starts[i + 1]`.

    Terms that no document holds are left out. The others are in order, so that scores are summed
    in one order however the query is worded. Steps make changed copies, and never change one.
    """

    view: View
    topics: list[str]
    given_texts: list[str]
    wordings: Sequence[list[int]]
    """Each query's words as they stand: a term, `UNKNOWN` or `STOPPED`."""
    starts: Ints
    terms: Ints
    counts: Ints
    boosts: Floats
    """What feedback, expansion or query syntax multiplies a term's weight by."""
    phrases: Phrases | None = None
    """If a ranker has added any, `terms` go by these numbers, and not by the view's."""
    selections: Mapping[str, Selection] = field(default_factory=dict)
    """By topic, for the queries that use syntax."""
    scope: Scope = EVERYTHING
    movement: Movement | None = None
    embeddings: dict[Hashable, Any] = field(default_factory=dict)
    """Of the texts. Its copies share them, since feedback would ask a model for the same again."""
    workers: Workers | None = None
    """Those of a cluster, if they hold the view's shards."""

    @classmethod
    def analysed(cls, topics: Mapping[str, str], view: View) -> Self:
        for topic, text in topics.items():
            check_length(topic, text)
        texts = list(topics.values())
        wordings, terms = view.query_words.of_texts(texts)
        return cls(view, list(topics), texts, wordings, *counted(terms))

    @classmethod
    def of_wordings(cls, topics: Mapping[str, str], wordings: list[list[int]], view: View) -> Self:
        bags = counted(list(map(packed, wordings)))
        return cls(view, list(topics), list(topics.values()), wordings, *bags)

    @classmethod
    def selecting(
        cls, topics: Mapping[str, str], selections: Mapping[str, Selection], view: View
    ) -> Self:
        """A topic that has a selection takes its text, terms and boosts from that."""
        texts = {topic: selections[topic].text for topic in topics if topic in selections}
        read = {**topics, **texts}
        boosted = [
            selections[topic].boosted if topic in selections else [(word, 1.0) for word in spelt]
            for topic, spelt in zip(read, words.split(list(read.values())), strict=True)
        ]
        spellings = list({word: None for pairs in boosted for word, _ in pairs})
        terms_of = dict(zip(spellings, view.query_words.of_words(spellings), strict=True))
        weighted = [
            [(term, boost) for word, boost in pairs for term in terms_of[word] if term >= 0]
            for pairs in boosted
        ]
        starts, distinct, counts, _ = counted(
            [packed(term for term, _ in pairs) for pairs in weighted]
        )
        # A term that is there twice gets the mean of its boosts.
        boosts = [boost for pairs in weighted for _, boost in sorted(pairs, key=itemgetter(0))]
        mean_boosts = totals(owners(starts_of(counts)), boosts, len(counts)) / counts
        return replace(
            cls.analysed(read, view),
            starts=starts,
            terms=distinct,
            counts=counts,
            boosts=mean_boosts,
            selections=selections,
        )

    @property
    def names(self) -> pl.Series:
        """What `terms` refers to."""
        return self.phrases.names if self.phrases else self.view.terms

    @property
    def statistics(self) -> Statistics:
        return self.phrases.statistics if self.phrases else self.view.statistics

    def __len__(self) -> int:
        return len(self.topics)

    @cached_property
    def texts(self) -> list[str]:
        return list(map(_evenly_spaced, self.given_texts))

    def entries(self, query: int) -> slice:
        return slice(self.starts[query], self.starts[query + 1])

    def only(self, chosen: Sequence[int]) -> Self:
        """A batch of some of the queries."""
        starts, entries = rows_of(self.starts, np.array(chosen, dtype=np.int64))
        movement = self.movement
        return replace(
            self,
            movement=movement and movement._replace(documents=movement.documents[list(chosen)]),
            topics=[self.topics[query] for query in chosen],
            given_texts=[self.given_texts[query] for query in chosen],
            wordings=[self.wordings[query] for query in chosen],
            starts=starts,
            terms=self.terms[entries],
            counts=self.counts[entries],
            boosts=self.boosts[entries],
        )

    def has_only_stop_words(self, query: int) -> bool:
        wording = self.wordings[query]
        if not wording or max(wording) != STOPPED:  # which is below UNKNOWN and every term
            return False
        return bool(self.starts[query] == self.starts[query + 1])  # feedback may have added terms

    @cached_property
    def special_cases(self) -> list[int]:
        """The queries that use syntax or have only stop words."""
        starts = self.starts.tolist()
        return [
            query
            for query, topic in enumerate(self.topics)
            if topic in self.selections
            or (starts[query] == starts[query + 1] and self.has_only_stop_words(query))
        ]

    @cached_property
    def usual_cases(self) -> Self:
        """A batch of the others. It is kept, so that the settings of a grid share its postings."""
        return self.only(sorted(set(range(len(self))) - set(self.special_cases)))

    @property
    def weights(self) -> Floats:
        return self.counts * self.boosts

    def matrix(self, values: Floats | None = None) -> Any:
        """A sparse matrix of queries by terms, holding `values` or else the weights."""
        rows: Any = (self.weights if values is None else values, self.terms, self.starts)
        return sparse.csr_array(rows, shape=(len(self), len(self.names)))

    def reweighted(self, matrix: Any) -> Self:
        """The queries with the terms and weights of a sparse matrix. Weights up to 0 drop out."""
        kept = sparse.csr_array(matrix.multiply(matrix > 0))
        kept.eliminate_zeros()
        kept.sort_indices()
        starts, terms = kept.indptr.astype(np.int64), kept.indices.astype(np.int64)
        return replace(
            self, starts=starts, terms=terms, counts=np.ones_like(terms), boosts=kept.data
        )

    @cached_property
    def own_postings(self) -> Postings:
        """A pair for each entry."""
        # Not `self` in the lambdas: that cycle would keep every posting's statistics alive.
        wordings, texts = self.wordings, self.given_texts
        bags = Bags(
            len(self),
            owners(self.starts),
            self.counts,
            lambda: np.array(list(map(len, wordings)), dtype=np.float64),
            lambda: np.array([len(_evenly_spaced(text)) for text in texts], dtype=np.float64),
        )
        return Postings(self.statistics, bags, self.terms, bags.documents, self.counts)

    def in_shard(self, shard: int) -> ShardQueries:
        if len(self.view.shards) == 1:
            return self._in_only_shard
        scope, phrases = self.scope.of_part(self.view.numbers[shard]), self.phrases
        own = phrases and phrases._replace(by_shard=[phrases.by_shard[shard]])
        return ShardQueries(self.starts, self.terms, scope, self.view.shards[shard], own)

    @cached_property
    def _in_only_shard(self) -> ShardQueries:
        """It is kept, so that the settings of a grid share its postings."""
        return ShardQueries(self.starts, self.terms, self.scope, self.view.shards[0], self.phrases)

    def sums_of_documents(self, shares: Matrix, weight: Weighting | None = None) -> Matrix:
        """`shares`, which is queries by documents, times the documents' counts or their `weight`.

        Only the documents that have a share are read.
        """
        shares = sparse.csr_array(shares)
        used, columns = np.unique(shares.indices, return_inverse=True)
        rows: Any = (shares.data, columns, shares.indptr)
        vectors = vectors_of(self.view, used, weight, self.workers)
        return sparse.csr_array(rows, shape=(shares.shape[0], len(used))) @ vectors


def check_length(topic: str, text: str) -> None:
    if len(text) > limits.QUERY_CHARACTERS:
        raise InputError(
            f"The query {topic}".strip()
            + f" is over the limit of {limits.QUERY_CHARACTERS:,} characters."
        )


def _evenly_spaced(text: str) -> str:
    """As a topic is when it is read from a file, so that a query ranks as that topic did."""
    return " ".join(text.split())
