"""A ranker that is a formula over arrays, and runs on the compiled loop."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats, Ints, among, totals
from engine.errors import InputError
from engine.plugins import blaming
from engine.postings import Postings
from engine.queries import Queries
from engine.rankers.contract import Ranker
from engine.run import Run
from engine.selection import Weights, top_k


class Formula(Ranker):
    """score(query, document) = sum, over the query's terms, of query_weight * weight.

    Only documents that hold a query term are returned. Scores may be zero or negative.
    """

    weighs_terms: ClassVar[bool] = True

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

    def rank(self, queries: Queries, depth: int, threads: int | None) -> Run:
        view = queries.view
        rows = top_k(self._weights(queries)[0], view.size, depth, threads)
        return Run(queries.topics, *rows, view.ids, from_index=True)

    def explain(self, query: Queries, documents: Ints) -> dict[str, Floats]:
        weights, term_bases = self._weights(query)
        document_base = np.zeros(query.view.size)
        document_base[weights.documents[: len(weights.document_base)]] = weights.document_base
        parts = {}
        for entry, term in enumerate(weights.query_terms):
            rows = slice(*weights.term_starts[term : term + 2])
            holders, part = weights.documents[rows], term_bases[entry] + document_base[documents]
            held = among(documents, holders)
            part[held] += weights.posting_weights[rows][np.searchsorted(holders, documents[held])]
            parts[query.names[int(query.terms[entry])]] = weights.query_weights[entry] * part
        return parts

    def _weights(self, queries: Queries) -> tuple[Weights, Floats]:
        """What the loop adds up, and the term's part of each entry's absent weight."""
        (d, query_terms), q = queries.document_postings, queries.own_postings
        term_bases, document_base = np.zeros(len(query_terms)), np.empty(0)
        with blaming(type(self)), np.errstate(all="ignore"):
            weights = self._checked(self.weight(d), d)
            query_weights = self._checked(self.query_weight(q), q) * queries.boosts
            if (absent := self.absent_weight(d)) is not None:
                # Score each document as if it lacked every term, then correct for those it holds.
                term_base, document_base = (self._checked(part, d) for part in absent)
                weights = weights - term_base - document_base
                term_bases = term_base[d.starts[query_terms]]
        summands = Weights(
            query_starts=queries.starts,
            query_terms=query_terms,
            query_weights=query_weights,
            query_base=totals(q.texts, query_weights * term_bases, len(queries)),
            term_starts=d.starts,
            documents=d.texts,
            posting_weights=weights,
            document_base=document_base,
        )
        return summands, term_bases

    def _checked(self, values: ArrayLike | None, postings: Postings) -> Floats:
        """One finite float per posting: the loop checks nothing itself."""
        if values is None:
            raise InputError(f"{self!r} gave no weights. Is a `return` missing?")
        weights: Floats = np.require(values, np.float64, ["C", "W"])
        if weights.shape != postings.texts.shape:
            weights = np.full(postings.texts.shape, weights)
        if not np.isfinite(weights).all():
            bad = np.isfinite(weights).argmin()
            raise InputError(
                f"{self!r} gave {weights[bad]}, which is not a finite number, where tf is "
                f"{postings.tf[bad]:g}, df {postings.df[bad]:g}, length {postings.length[bad]:g}."
            )
        return weights
