"""Selects each query's best documents, sharing the queries among threads of the compiled loop."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from engine.index.scope import EVERYTHING, Scope
from engine.rankers import loop
from engine.support.arrays import Floats, Ints, closed_up, owners, starts_of
from engine.support.compiling import quickest
from engine.support.threads import CORES, share_out

POSTINGS_PER_THREAD = 200_000
"""Fewer take less time than handing them to another thread does."""
NOTHING = np.empty(0)
_STEPS_PER_POSTING = 2
_SHARES_PER_THREAD = 8
_SCORES_AT_ONCE = 1 << 22

Rows = tuple[Ints, Ints, Floats]
"""The starts, documents and scores of a run."""


class Weights(NamedTuple):
    """What the loop adds up.

    Query q has the entries from `query_starts[q]` up to the next query's. Entry e is a term, whose
    postings are those from `firsts[e]` up to `ends[e]`, in order of document. A document's score is
    query weight times posting weight, summed over the terms that they share.
    """

    query_starts: Ints
    firsts: Ints
    ends: Ints
    query_weights: Floats
    documents: Ints
    posting_weights: Floats
    query_base: Floats = NOTHING
    """If there is a `document_base`, each score also gets its query's own of these."""
    document_base: Floats = NOTHING
    """If given, each score also gets its document's, times the sum of the query's weights."""


def top_k(
    weights: Weights,
    collection_size: int,
    depth: int,
    threads: int | None,
    scope: Scope = EVERYTHING,
    floors: Floats = NOTHING,
) -> Rows:
    """Each query's `depth` best documents, by the sum of the weights.

    With `floors`, documents that score below their query's may be left out.
    """
    return _selected(loop.rank, (*weights, floors), collection_size, depth, threads, scope)


def _selected(
    compiled_loop: Callable[..., None],
    lists: tuple[Any, ...],
    collection_size: int,
    depth: int,
    threads: int | None,
    scope: Scope,
) -> Rows:
    """`lists` are the loop's first arguments. They begin as `Weights` does."""
    query_starts, firsts, ends = lists[:3]
    depth, count = min(depth, collection_size), len(query_starts) - 1
    starts = np.empty(count + 1, np.int64)
    postings = quickest(loop.make_room, len(firsts))(query_starts, firsts, ends, depth, starts)
    documents, scores = np.empty(starts[-1], np.int32), np.empty(starts[-1])
    results = starts[1:], documents, scores
    steps = _STEPS_PER_POSTING * postings + (count * collection_size if scope.adds_up else count)
    work = partial(quickest(compiled_loop, steps), *lists, collection_size, *scope, depth)
    threads = min(threads or CORES, count, postings // POSTINGS_PER_THREAD)
    if threads > 1:
        cuts = np.linspace(0, count, _SHARES_PER_THREAD * threads + 1).astype(int).tolist()
        rooms = starts[cuts].tolist()
        shares = zip(cuts, cuts[1:], rooms, strict=False)
        share_out(work, [(*share, *results) for share in shares], threads)
        return closed_up((starts, documents, scores), cuts, rooms)
    work(0, count, 0, *results)
    return starts, documents[: starts[-1]], scores[: starts[-1]]


def best_of(
    starts: Ints,
    documents: Ints,
    scores: Floats,
    collection_size: int,
    depth: int,
    threads: int | None,
    scope: Scope = EVERYTHING,
) -> Rows:
    """The best of each query's documents, which have their scores already."""
    if scope.adds_up:  # in order of document, as `top_k` adds them
        order = np.lexsort((documents, owners(starts)))
        documents, scores = documents[order], scores[order]
    return best_of_all([(starts, documents, scores)], collection_size, depth, threads, scope)


def best_of_all(
    results: Sequence[Rows],
    collection_size: int,
    depth: int,
    threads: int | None,
    scope: Scope = EVERYTHING,
) -> Rows:
    """The same from several results for the same queries, with no document in two of them."""
    all_starts, documents, scores = zip(*results, strict=True)
    # A row for each query, and a column for each of the results.
    offsets = list(accumulate(map(len, scores[:-1]), initial=0))
    starts = np.add(np.array(all_starts).T, offsets, order="C")
    lists = (
        np.arange(0, starts.size, len(results)),
        starts[:-1].ravel(),
        starts[1:].ravel(),
        _end_to_end(documents, np.int32),
        _end_to_end(scores, np.float64),
    )
    return _selected(loop.select, lists, collection_size, depth, threads, scope)


def _end_to_end(arrays: Sequence[Any], kind: type) -> Any:
    """Of the one type that the loop is compiled for."""
    if len(arrays) == 1:
        return np.require(arrays[0], kind, ["C", "W"])
    return np.concatenate(arrays, dtype=kind)


def floors_of(rows: Rows, depth: int) -> Floats:
    """For each query, the score that a further document must reach."""
    starts, _, scores = rows
    floors = np.empty(len(starts) - 1)
    quickest(loop.last_scores, len(floors))(starts, scores, depth, floors)
    return floors


def nearest(
    queries: Floats,
    documents: Floats,
    depth: int,
    threads: int | None,
    scope: Scope = EVERYTHING,
    starts: Ints | None = None,
) -> Rows:
    """The documents with the largest dot products. A query that is all zeros finds nothing.

    With `starts`, document i has the vectors from `starts[i]` up to `starts[i + 1]`, and its best
    one counts.
    """
    size = len(documents) if starts is None else len(starts) - 1
    answerable = np.flatnonzero(queries.any(axis=1))
    step = max(1, _SCORES_AT_ONCE // max(len(documents), 1))
    counts = np.zeros(len(queries), np.int64)
    found: list[Ints] = [np.empty(0, np.int32)]
    scores = [np.empty(0)]
    for first in range(0, len(answerable), step):
        chosen = answerable[first : first + step]
        # Rounded, since the last bits of a product depend on the batch and on BLAS's threads.
        block = queries[chosen] @ documents.T
        block.round(10, out=block)
        if starts is not None and size < len(documents):
            block = np.maximum.reduceat(block, starts[:-1], axis=1)
        every = np.tile(np.arange(size, dtype=np.int32), len(block))
        block_starts = np.arange(len(block) + 1) * size
        rows = best_of(block_starts, every, block.ravel(), size, depth, threads, scope)
        counts[chosen] = np.diff(rows[0])
        found.append(rows[1])
        scores.append(rows[2])
    return starts_of(counts), np.concatenate(found), np.concatenate(scores)
