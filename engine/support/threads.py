"""Threads that stay ready, for compiled loops that are over in a few milliseconds."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

CORES = os.process_cpu_count() or 1


def share_out(work: Callable[..., None], tasks: Iterable[tuple[Any, ...]], threads: int) -> None:
    """Calls `work` with each task's arguments, on this thread and on `threads - 1` others."""
    waiting = iter(list(tasks))

    def work_through() -> None:
        for task in waiting:
            work(*task)

    helpers = [_pool(os.getpid()).submit(work_through) for _ in range(threads - 1)]
    work_through()
    for helper in helpers:
        if not helper.cancel():  # one that never started has nothing left to do
            helper.result()


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since a fork has none of its parent's threads."""
    return ThreadPoolExecutor(CORES)
