"""Reads whole documents, as feedback does: each from its shard, as a row of a sparse matrix."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
lazy from scipy import sparse

from engine.index.postings import Postings
from engine.index.shard import Shard
from engine.index.shard_tasks import results_of
from engine.index.view import View
from engine.support.arrays import Floats, Ints, owners, starts_of
from engine.support.matrices import Matrix
from engine.support.workers import Workers

Weighting = Callable[[Postings], Floats]
_FEW_DOCUMENTS = 1000


def vectors_of(
    view: View, documents: Ints, weight: Weighting | None = None, workers: Workers | None = None
) -> Matrix:
    """A row for each of these documents, with its terms' counts, or with their weights."""
    found = list(view.by_shard(documents))
    tasks = ((shard, partial(_rows, view.shards[shard], own, weight)) for shard, _, own in found)
    threads = 1 if len(found) == 1 or len(documents) <= _FEW_DOCUMENTS else None
    nothing = np.empty(0, np.int32)
    pieces = list(results_of(tasks, threads, workers))
    sizes, terms, values = map(np.concatenate, zip((nothing,) * 3, *pieces, strict=True))
    rows: Any = (values, terms, starts_of(sizes))
    vectors = sparse.csr_array(rows, shape=(len(documents), len(view.terms)))
    if len(found) <= 1:
        return vectors
    return vectors[np.argsort(np.concatenate([places for _, places, _ in found]))]


def _rows(shard: Shard, documents: Ints, weight: Weighting | None) -> tuple[Ints, Ints, Any]:
    starts, terms, counts = shard.terms_of(documents)
    if weight is None:
        return np.diff(starts), terms, counts
    pairs = Postings.of_pairs(shard, terms, documents[owners(starts)], counts)
    return np.diff(starts), terms, weight(pairs)
