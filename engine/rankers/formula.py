"""A ranker that is a formula over arrays, and runs on the compiled loop."""

from abc import abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats, starts_of, totals
from engine.errors import InputError
from engine.postings import Postings
from engine.queries import Queries
from engine.rankers.contract import Ranker
from engine.run import Run
from engine.view import View


class Formula(Ranker):
    """score(query, document) = sum, over the query's terms, of query_weight * weight.

    Only documents that hold a query term are returned. Scores may be zero or negative.
    """

    @abstractmethod
    def weight(self, d: Postings) -> Floats:
        """What a term is worth in a document that holds it."""

    def query_weight(self, q: Postings) -> Floats:
        """What a term is worth in the query. By default, a repeated word counts each time."""
        return q.tf

    def absent_weight(self, d: Postings) -> tuple[ArrayLike, ArrayLike] | None:
        """What a term is worth in a document that lacks it; by default, nothing.

        It comes as two parts that are added: one that depends only on the term, and one that
        depends only on the document. That way, only the query terms' postings are ever read.
        """
        return None

    def rank(self, view: View, queries: Queries, depth: int, threads: int | None) -> Run:
        from engine.top_k import Weights, top_k  # Numba is slow to import

        terms, query_terms = np.unique(queries.terms, return_inverse=True)
        term_starts = starts_of(view.df[terms].astype(np.int64))
        d, q = Postings.of_terms(view, terms), Postings.of_queries(view, queries)
        weights = self._checked(self.weight(d), d)
        query_weights = self._checked(self.query_weight(q), q)
        query_base = document_base = np.empty(0)
        if (absent := self.absent_weight(d)) is not None:
            # Score each document as if it lacked every term, then correct for those it holds.
            term_base, document_base = (self._checked(part, d) for part in absent)
            weights = weights - term_base - document_base
            absent_terms = query_weights * term_base[term_starts[query_terms]]
            query_base = totals(q.texts, absent_terms, len(queries))
        summands = Weights(
            query_starts=queries.starts,
            query_terms=query_terms,
            query_weights=query_weights,
            query_base=query_base,
            term_starts=term_starts,
            documents=d.texts,
            posting_weights=weights,
            document_base=document_base,
        )
        rows = top_k(summands, view.size, depth, threads)
        return Run(queries.topics, *rows, view.ids, from_index=True)

    def _checked(self, values: ArrayLike, postings: Postings) -> Floats:
        """One finite float per posting: the loop checks nothing itself."""
        weights = np.asarray(values, dtype=np.float64)
        if weights.shape != postings.texts.shape:
            weights = np.full(postings.texts.shape, weights)
        if not np.isfinite(weights).all():
            raise InputError(f"{self!r} gave a weight that is not a finite number.")
        return np.ascontiguousarray(weights)
