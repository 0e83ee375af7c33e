"""Ranks shard by shard, and merges each query's best documents from all of them."""

from collections.abc import Callable, Iterator
from functools import partial

from engine.index.queries import Queries
from engine.index.run import Run
from engine.index.shard_queries import ShardQueries
from engine.index.shard_tasks import results_of
from engine.rankers.selection import NOTHING, POSTINGS_PER_THREAD, Rows, best_of_all, floors_of
from engine.support.arrays import Floats
from engine.support.threads import CORES

ShardRanker = Callable[[ShardQueries, int, int | None, Floats], Rows]
"""From the queries, the depth, the threads, and a score for each query that is too low to count."""
_MOST_SHARDS_AT_ONCE = 8
"""Each takes memory for its weights. Further threads share the queries within a shard."""


def ranked_by_shard(rank: ShardRanker, queries: Queries, depth: int, threads: int | None) -> Run:
    """Scores rest on the whole collection's statistics, so they are the same in any shard."""
    view = queries.view
    if len(view.shards) == 1:
        rows = rank(queries.in_shard(0), depth, threads, NOTHING)
        return Run(queries.topics, *rows, view.ids, from_index=True)

    postings = int(sum(queries.statistics.df[queries.terms].tolist())) // len(view.shards)
    threads = max(1, min(threads or CORES, postings // POSTINGS_PER_THREAD))
    at_once = min(threads, len(view.shards), _MOST_SHARDS_AT_ONCE)
    threads_each = 1 if queries.workers else threads // at_once
    found: list[Rows] = []
    floors = NOTHING

    def tasks() -> Iterator[tuple[int, Callable[[], Rows]]]:
        """Each is made only as it starts, and so gets the latest floors."""
        for shard in range(len(view.shards)):
            yield shard, partial(rank, queries.in_shard(shard), depth, threads_each, floors)

    for shard, (starts, documents, scores) in enumerate(
        results_of(tasks(), at_once, queries.workers)
    ):
        found.append((starts, view.numbers[shard].take(documents), scores))
        # Merging goes through the best so far again, so it waits for as many new results.
        new_rows = sum(len(rows[2]) for rows in found[1:])
        is_last = shard == len(view.shards) - 1
        if new_rows >= len(found[0][2]) or is_last:
            found = [best_of_all(found, view.size, depth, threads, queries.scope)]
        if len(found) == 1 and not is_last:
            floors = floors_of(found[0], depth)
    return Run(queries.topics, *found[0], view.ids, from_index=True)
