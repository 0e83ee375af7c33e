"""Threads that stay ready, for work that may be over in a few milliseconds."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

CORES = os.process_cpu_count() or 1


def share_out[Result](
    work: Callable[..., Result], tasks: Iterable[tuple[Any, ...]], threads: int
) -> list[Result]:
    """Calls `work` with each task's arguments, on this thread and on up to `threads - 1` others."""
    numbered = list(enumerate(tasks))
    waiting = iter(numbered)
    results: list[Any] = [None] * len(numbered)

    def work_through() -> None:
        for number, task in waiting:
            results[number] = work(*task)

    helpers = [standing_pool().submit(work_through) for _ in range(min(threads, len(numbered)) - 1)]
    work_through()
    for helper in helpers:
        if not helper.cancel():  # one that never started has nothing left to do
            helper.result()
    return results


def standing_pool() -> ThreadPoolExecutor:
    return _pool(os.getpid())


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since a fork has none of its parent's threads."""
    return ThreadPoolExecutor(CORES)
