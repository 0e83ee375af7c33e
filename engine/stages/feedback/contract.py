"""What every feedback method is: queries and some documents in, reweighted queries out."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from pydantic import Field
lazy from scipy import sparse

from engine.index.forward import vectors_of
from engine.index.queries import Movement, Queries
from engine.index.run import Run
from engine.methods.user_code import blaming
from engine.rankers.dense import Dense
from engine.rankers.selection import best_of
from engine.stages.batch import Batch
from engine.stages.contract import Place, System
from engine.stages.retriever import QueryStep, Retriever
from engine.support.arrays import Bools, Floats, owners
from engine.support.errors import InputError
from engine.support.matrices import Matrix

_LEAST_TRUST = 1e-9


@dataclass(frozen=True)
class Evidence:
    """Each is a sparse matrix of queries by documents."""

    relevant: Matrix
    """For each document that is taken as relevant, how far it is trusted: a number above 0."""
    rejected: Matrix
    """1 for each document that is known not to be relevant."""


class Feedback(QueryStep):
    """Rewrites the query from its first results."""

    slot: ClassVar[str] = "feedback"
    place: ClassVar[Place] = Place.FEEDBACK

    documents: int = Field(default=10, ge=1, description="how many top results to learn from")
    terms: int = Field(default=10, ge=1, description="how many of their terms to keep")
    weight: float = Field(default=0.5, ge=0, le=1, description="the feedback's share of the query")

    @abstractmethod
    def rewrite(self, queries: Queries, evidence: Evidence) -> Matrix:
        """The new weight of each term in each query."""

    def check(self, rest: System) -> None:
        if _has_embeddings(rest):
            raise InputError("dense weighs no terms, so its feedback must be centroid or rocchio.")
        super().check(rest)

    def evidence(self, queries: Queries, batch: Batch, rest: Retriever) -> Evidence:
        if self.needs_judgments:
            return _from_judgments(batch)
        # Unfiltered, so that a filter takes documents away and changes no score.
        top = batch.before_marking().unfiltered().run(rest.with_depth(self.documents))
        return _from_top(top.keeping(_is_evidence(top, queries)), rest)

    def changed_queries(self, queries: Queries, batch: Batch, rest: Retriever) -> Queries:
        evidence = self.evidence(queries, batch, rest)
        with blaming(type(self)):
            weights = sparse.csr_array(self.rewrite(queries, evidence))
            has_shape = weights.shape == (len(queries), len(queries.names))
            if not has_shape or not np.isfinite(weights.data).all():
                raise InputError("`rewrite` must give finite weights, like `queries.matrix()`.")
        return queries.reweighted(weights)

    def strongest(self, weights: Matrix, merit: Floats | None = None) -> Matrix:
        """Keeps each row's `terms` best, by weight or by weight times a merit per term."""
        weights = sparse.csr_array(weights)
        strength = weights.data if merit is None else weights.data * merit[weights.indices]
        # Rounded, so that the alphabet and not the order of a sum decides between equals.
        rounded, width = strength.astype(np.float32), weights.shape[1]
        if np.isnan(rounded).any():
            raise InputError("`strongest` needs weights that are numbers, and got nan.")
        from_end = width - 1 - weights.indices  # since a tie goes to the larger number
        starts, terms, best = best_of(weights.indptr, from_end, rounded, width, self.terms, 1)
        last = starts[1:][owners(weights.indptr)] - 1
        is_kept = (rounded > best[last]) | ((rounded == best[last]) & (from_end >= terms[last]))
        kept = weights.copy()
        kept.data[~is_kept] = 0
        kept.eliminate_zeros()
        return kept


class VectorFeedback(Feedback):
    """A method that adds up vectors, and so works on embeddings as it does on terms."""

    @abstractmethod
    def movement(self, evidence: Evidence) -> Movement: ...

    def check(self, rest: System) -> None:
        if not _has_embeddings(rest):
            super().check(rest)

    def changed_queries(self, queries: Queries, batch: Batch, rest: Retriever) -> Queries:
        if _has_embeddings(rest):
            return replace(queries, movement=self.movement(self.evidence(queries, batch, rest)))
        return super().changed_queries(queries, batch, rest)


def _has_embeddings(system: System) -> bool:
    return isinstance(system, Retriever) and isinstance(system.ranker, Dense)


def _from_judgments(batch: Batch) -> Evidence:
    if batch.marked is None:
        raise InputError("Feedback from judgments works only in an experiment with `residual`.")
    seen = batch.marked.seen.within(batch.index.ids)
    return Evidence(_matrix(seen, seen.scores), _matrix(seen, 1 - seen.scores))


def _from_top(top: Run, retriever: Retriever) -> Evidence:
    trust = top.scores
    if retriever.ranker.scores_are_logs:
        trust = np.exp(trust - trust[top.starts[owners(top.starts)]])
    return Evidence(_matrix(top, np.maximum(trust, _LEAST_TRUST)), _matrix(top, 0 * trust))


def _is_evidence(top: Run, queries: Queries) -> Bools:
    """A document that is found only by a NOT or by stop words says nothing of the subject."""
    topic, is_evidence = owners(top.starts), np.ones(len(top.scores), dtype=bool)
    rows = np.flatnonzero(np.isin(topic, queries.special_cases))
    if len(rows):
        vectors = vectors_of(queries.view, top.documents[rows], workers=queries.workers)
        shared = vectors.multiply(queries.matrix()[topic[rows]])
        is_evidence[rows] = shared.sum(axis=1) > 0
    return is_evidence


def _matrix(run: Run, values: Any) -> Matrix:
    rows: Any = (values, run.documents, run.starts)
    matrix = sparse.csr_array(rows, shape=(len(run), len(run.ids)), copy=True)
    matrix.eliminate_zeros()
    return matrix
