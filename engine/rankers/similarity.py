"""Finds the documents that are most like each document, without comparing all pairs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
lazy from scipy import sparse

from engine.index.postings import Postings
from engine.index.view import View
from engine.rankers.selection import Rows, Weights, best_of, nearest, top_k
from engine.support.arrays import Floats, Ints, owners, ratio

_TERMS_PER_DOCUMENT = 40
_DOCUMENTS_PER_TERM = 500
_GROUP_SIZE = 4096
_GROUPINGS = 8


def unit_weight(d: Postings) -> Floats:
    """Of a term in a document whose vector has length 1."""
    return ratio(_weight(d), d.norm(_weight))


def _weight(d: Postings) -> Floats:
    return np.asarray((1 + np.log(d.tf)) * np.log(d.N / d.df))


def similar_by_terms(view: View, count: int, threads: int | None) -> Any:
    """A sparse matrix with, for each document, its cosines with the `count` most like it.

    Each document is a query of its strongest terms, and each term lists only the documents in
    which it is strongest. So the work for one document does not grow with the collection.
    """
    is_shared = view.statistics.df > 1
    vectors = view.whole.matrix(unit_weight(Postings.of_all(view.whole)))
    vectors = sparse.csr_array(vectors.multiply(is_shared))
    vectors.eliminate_zeros()
    queries = _strongest(vectors, _TERMS_PER_DOCUMENT, threads)
    postings = _strongest(queries.T.tocsr(), _DOCUMENTS_PER_TERM, threads)
    starts = postings.indptr.astype(np.int64)
    weights = Weights(
        query_starts=queries.indptr.astype(np.int64),
        firsts=starts[queries.indices],
        ends=starts[queries.indices + 1],
        query_weights=queries.data,
        documents=postings.indices.astype(np.int32),
        posting_weights=postings.data,
    )
    found = _matrix(top_k(weights, view.size, count + 1, threads), view.size)
    return _strongest(_of_others(found), count, threads)


def similar_by_vectors(vectors: Floats, count: int, threads: int | None) -> Any:
    """The same from embeddings of length 1. Only documents in one group are compared.

    A group can part two close documents, so there are several groupings (a random projection
    forest). A small collection is one group, and its result is exact.
    """
    size, generator = len(vectors), np.random.default_rng(0)
    best: Any = sparse.csr_array((size, size))
    for _ in range(_GROUPINGS if size > _GROUP_SIZE else 1):
        rows, columns, cosines = [], [], []
        for group in _groups(vectors, np.arange(size), generator):
            starts, found, scores = nearest(vectors[group], vectors[group], count + 1, threads)
            rows.append(group[owners(starts)])
            columns.append(group[found])
            cosines.append(scores)
        cells: Any = (np.concatenate(cosines), (np.concatenate(rows), np.concatenate(columns)))
        best = best.maximum(_of_others(sparse.csr_array(cells, shape=(size, size))))
        best = _strongest(best, count, threads)
    return best


def _groups(vectors: Floats, documents: Ints, generator: np.random.Generator) -> Iterator[Ints]:
    """Halves the documents along the line between two of them, until the groups are small."""
    if len(documents) <= _GROUP_SIZE:
        yield np.sort(documents)
        return
    first, second = vectors[generator.choice(documents, 2, replace=False)]
    along = (vectors[documents] @ (first - second)).round(10)
    for half in np.array_split(documents[np.argsort(along, kind="stable")], 2):
        yield from _groups(vectors, half, generator)


def _strongest(matrix: Any, count: int, threads: int | None) -> Any:
    """The largest values of each row."""
    width = matrix.shape[1]
    rows = best_of(matrix.indptr, matrix.indices, matrix.data, width, count, threads)
    return _matrix(rows, width)


def _of_others(similarities: Any) -> Any:
    """A document is no neighbour of itself, nor of one that it has nothing in common with."""
    is_other = similarities.indices != owners(similarities.indptr)
    similarities.data = np.maximum(similarities.data, 0) * is_other
    similarities.eliminate_zeros()
    return similarities


def _matrix(rows: Rows, width: int) -> Any:
    starts, columns, values = rows
    cells: Any = (values, columns, starts)
    matrix = sparse.csr_array(cells, shape=(len(starts) - 1, width))
    matrix.sort_indices()
    return matrix
