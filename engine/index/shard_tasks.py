"""Runs a task for each shard: on threads here, or on the workers of a cluster."""

import operator
from collections.abc import Callable, Iterable, Iterator

from engine.methods.sending import packed, unpacked
from engine.support.cache import SharedCache
from engine.support.threads import CORES, standing_pool
from engine.support.workers import Workers


def results_of[Result](
    tasks: Iterable[tuple[int, Callable[[], Result]]], threads: int | None, workers: Workers | None
) -> Iterator[Result]:
    """In order. Each task comes with its shard's number, and is taken only when it can start.

    A shard's tasks all go to one worker, which so holds only its own share of the postings.
    """
    if workers is not None:
        cache = SharedCache.here()
        yield from workers.map_at(_on_worker, ((at, (cache, packed(task))) for at, task in tasks))
    elif threads == 1:
        yield from (task() for _, task in tasks)
    else:
        team = Workers(standing_pool(), threads or CORES)
        yield from team.map(operator.call, (task for _, task in tasks))


def _on_worker[Result](sent: tuple[SharedCache, bytes]) -> Result:  # type: ignore[type-var]
    cache, task = sent
    cache.join()
    result: Result = unpacked(task)()
    return result
