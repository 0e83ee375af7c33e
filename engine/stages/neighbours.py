"""Document expansion: each document borrows words from the documents that are most like it."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from pydantic import Field, field_validator
lazy from scipy import sparse

from engine.index.bags import PostingLists
from engine.index.lasting import lasting_arrays
from engine.index.queries import Queries
from engine.index.view import View
from engine.methods.user_code import is_built_in
from engine.rankers.bm25 import BM25
from engine.rankers.dense import Dense
from engine.rankers.divergence import InL2
from engine.rankers.formula import Formula
from engine.rankers.frequency import Frequency
from engine.rankers.likelihood import Dirichlet, JelinekMercer
from engine.rankers.similarity import similar_by_terms, similar_by_vectors
from engine.stages import slots
from engine.stages.batch import Batch
from engine.stages.contract import Place, System
from engine.stages.retriever import QueryStep, Retriever
from engine.support.arrays import ratio
from engine.support.cache import Arrays
from engine.support.errors import InputError
from engine.support.matrices import Matrix, divided, summing_to_one

_FOR_FRACTIONS = (BM25, Dirichlet, JelinekMercer, InL2, Frequency)
"""The built-in formulas that make sense of a count such as 0.02. Its logarithm is below 0."""
_LEAST_EVIDENCE = 0.05
"""A count times its idf. Dropping the smaller ones halves the postings, and costs little AP."""
_DOCUMENTS_AT_ONCE = 4096


class Neighbours(QueryStep):
    """Expands each document with the words of its nearest neighbours (Tao et al., NAACL 2006).

    tf becomes (1 - weight) * tf + weight * length * the neighbours' weighted mean of tf / length
    A neighbour weighs cosine^3, and twice that if each is among the other's nearest.
    N, df, cf and lengths stay those of the documents as they were.
    """

    slot: ClassVar[str] = "neighbours"
    place: ClassVar[Place] = Place.DOCUMENTS

    count: int = Field(default=20, ge=1, le=200, description="how many each document chooses")
    weight: float = Field(default=0.5, ge=0, le=0.9, description="their share of its words")
    dense: Dense | None = Field(
        default=None, description="true, or the keys of `dense`: find them by their embeddings"
    )

    @field_validator("dense", mode="before")
    @classmethod
    def _on_or_off(cls, value: Any) -> Any:
        if slots.is_off(value):
            return None
        return {} if str(value).lower() == "true" else value

    def check_installed(self) -> None:
        if self.dense:
            self.dense.check_installed()

    def check(self, rest: System) -> None:
        super().check(rest)
        assert isinstance(rest, Retriever)
        kind = type(rest.ranker)
        is_own_formula = issubclass(kind, Formula) and not is_built_in(kind)
        if kind not in _FOR_FRACTIONS and not is_own_formula:
            names = ", ".join(each.name for each in _FOR_FRACTIONS)
            raise InputError(
                f"`neighbours` gives documents fractions of words, which {kind.label()} cannot "
                f"weigh. Use {names}, or a formula of your own."
            )

    def changed_queries(self, queries: Queries, batch: Batch, rest: Retriever) -> Queries:
        view = queries.view
        if not len(view.terms):
            return queries
        graph = (self.count, self.dense and self.dense.digest_of_documents(view))

        def expanded_view() -> View:
            def make() -> Arrays:
                return self._expanded(view, self._shares(view, graph, batch.threads))

            lists = lasting_arrays(view, "expanded", (graph, self.weight), make)
            return view.with_lists(PostingLists(*lists))

        expanded = view.derived(("expanded view", graph, self.weight), expanded_view)
        return replace(queries, view=expanded, workers=None)

    def _shares(self, view: View, graph: Hashable, threads: int | None) -> Matrix:
        """Row i says what share of its borrowed words document i takes from each other one."""

        def nearest() -> Arrays:
            if self.dense:
                cosines = similar_by_vectors(self.dense.directions(view), self.count, threads)
            else:
                cosines = similar_by_terms(view, self.count, threads)
            return cosines.data, cosines.indices, cosines.indptr

        rows: Any = lasting_arrays(view, "neighbours", graph, nearest)
        links: Matrix = sparse.csr_array(rows, shape=(view.size, view.size), copy=True).power(3)
        # A document with no words has none to lend.
        links = sparse.csr_array((links + links.T).multiply(view.length > 0))
        is_alone = links.sum(axis=1) == 0
        return summing_to_one(links + sparse.diags_array(is_alone.astype(np.float64)))

    def _expanded(self, view: View, shares: Matrix) -> Arrays:
        """The starts, documents and counts of each term's postings."""
        length = view.length
        distributions = divided(view.forward, length)
        idf = np.maximum(np.log(view.size / view.statistics.df), 1)
        pieces = []
        for first in range(0, view.size, _DOCUMENTS_AT_ONCE):
            some = slice(first, first + _DOCUMENTS_AT_ONCE)
            borrowed = divided(shares[some], ratio(1, length[some])) @ distributions
            counts = (1 - self.weight) * view.forward[some] + self.weight * borrowed
            counts.data[counts.data * idf[counts.indices] < _LEAST_EVIDENCE] = 0
            counts.eliminate_zeros()
            pieces.append(counts.astype(np.float32))
        by_term = sparse.vstack(pieces, format="csr").tocsc()
        return by_term.indptr.astype(np.int64), by_term.indices.astype(np.int32), by_term.data
