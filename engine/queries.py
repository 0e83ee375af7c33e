"""A batch of topics, analysed into the terms of a view."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np
import polars as pl
from scipy import sparse

from engine import limits, words
from engine.arrays import Floats, Ints, owners
from engine.bags import Bags, PostingLists
from engine.errors import InputError
from engine.postings import Postings
from engine.view import View


@dataclass(frozen=True, eq=False)
class Queries:
    """Query i has the `terms`, `counts` and `boosts` from `starts[i]` up to `starts[i + 1]`.

    Terms that no document holds are left out. The others are in order, so that scores are summed
    in one order however the query is worded.
    """

    view: View
    topics: list[str]
    texts: list[str]
    wordings: list[list[int]]
    """Each query's words as they stand: a term, `UNKNOWN` or `STOPPED`."""
    starts: Ints
    terms: Ints
    counts: Ints
    boosts: Floats
    """What feedback, expansion or query syntax multiplies a term's weight by."""
    lists: PostingLists
    names: pl.Series
    """With `lists`, what `terms` refers to: the view's own, unless a ranker adds phrases."""

    @classmethod
    def analysed(cls, topics: Mapping[str, str], view: View) -> Self:
        for topic, text in topics.items():
            if len(text) > limits.QUERY_CHARACTERS:
                raise InputError(
                    f"The query {topic}".strip()
                    + f" is over the limit of {limits.QUERY_CHARACTERS:,} characters."
                )
        spelt = words.split(list(topics.values()))
        number_of = view.numbers_of_spellings(set(chain.from_iterable(spelt))).__getitem__
        wordings = [list(map(number_of, query)) for query in spelt]
        starts, terms, counts = _tallied(wordings)
        return cls(
            view,
            list(topics),
            list(topics.values()),
            wordings,
            starts,
            terms,
            counts,
            boosts=np.ones(len(counts)),
            lists=view.lists,
            names=view.terms,
        )

    def __len__(self) -> int:
        return len(self.topics)

    def entries(self, query: int) -> slice:
        return slice(self.starts[query], self.starts[query + 1])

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
        wordings, texts = self.wordings, self.texts
        bags = Bags(
            len(self),
            owners(self.starts),
            self.counts,
            lambda: np.array(list(map(len, wordings)), dtype=np.float64),
            lambda: np.array(list(map(len, texts)), dtype=np.float64),
        )
        return Postings(self.view, self.lists, self.terms, self.view.bags, bags)

    @cached_property
    def document_postings(self) -> tuple[Postings, Ints]:
        """The postings of the batch's distinct terms, and each entry's number among those."""
        terms, numbers = np.unique(self.terms, return_inverse=True)
        return Postings(self.view, self.lists, terms, self.view.bags), numbers


def _tallied(wordings: list[list[int]]) -> tuple[Ints, Ints, Ints]:
    """The starts, the terms in order, and their counts."""
    cells = np.array(list(chain.from_iterable(wordings)), dtype=np.int64)
    is_term = cells >= 0
    cells += (np.arange(len(wordings)) << 32).repeat(list(map(len, wordings)))
    cells, counts = np.unique(cells[is_term], return_counts=True)
    return cells.searchsorted(np.arange(len(wordings) + 1) << 32), cells & 0xFFFFFFFF, counts
