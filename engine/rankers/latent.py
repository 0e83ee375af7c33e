from typing import Any, ClassVar

import numpy as np
from pydantic import Field
lazy from scipy.sparse.linalg import svds

from engine.index.lasting import lasting_arrays
from engine.index.postings import Postings
from engine.index.queries import Queries
from engine.index.run import Run
from engine.index.view import View
from engine.rankers.contract import Ranker
from engine.rankers.selection import nearest
from engine.rankers.tfidf import TFIDF
from engine.support.arrays import Floats, Ints, ratio
from engine.support.cache import Arrays

_WEIGHTING = TFIDF(scheme="ltc.ltc")
_NOISE = 1e-6
"""A singular value or a length this small is rounding error."""


class LSA(Ranker):
    """Latent semantic analysis (Deerwester et al., JASIS 1990). A match need share no word.

    cosine of the query and the document, as ltc vectors projected on the first singular vectors
    """

    name: ClassVar[str] = "lsa"
    weighs_terms: ClassVar[bool] = True
    heeds_scope: ClassVar[bool] = True

    dimensions: int = Field(default=200, ge=1, le=2000, description="singular vectors to keep")

    def rank(self, queries: Queries, depth: int, threads: int | None) -> Run:
        terms, documents = self._space(queries.view)
        projected = queries.matrix(_query_weights(queries)) @ terms
        rows = nearest(_unit(projected), documents, depth, threads, queries.scope)
        return Run(queries.topics, *rows, queries.view.ids, from_index=True)

    def explain(self, query: Queries, documents: Ints) -> dict[str, Floats]:
        terms, vectors = self._space(query.view)
        shares = _query_weights(query)[:, None] * terms[query.terms]
        parts = ratio(shares @ vectors[documents].T, np.linalg.norm(shares.sum(axis=0)))
        return dict(zip(query.names.gather(query.terms), parts, strict=True))

    def _space(self, view: View) -> Arrays:
        """A row per term, and a row of length 1 (or 0) per document."""

        def make() -> Arrays:
            matrix = view.whole.matrix(_WEIGHTING.weight(Postings.of_all(view.whole)))
            terms = _singular_vectors(matrix, self.dimensions)
            return terms, _unit(matrix @ terms)

        return lasting_arrays(view, "latent", self.dimensions, make)


def _query_weights(queries: Queries) -> Floats:
    return _WEIGHTING.query_weight(queries.own_postings) * queries.boosts


def _singular_vectors(matrix: Any, count: int) -> Floats:
    if min(matrix.shape) <= 2 * count or not matrix.count_nonzero():
        _, values, vectors = np.linalg.svd(matrix.toarray(), full_matrices=False)
        values, vectors = values[:count], vectors[:count]
    else:
        start = np.random.default_rng(0).normal(size=min(matrix.shape))
        _, values, vectors = svds(matrix, count, v0=start)
    return np.ascontiguousarray(vectors[values > _NOISE].T)


def _unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return ratio(vectors, lengths * (lengths > _NOISE))
