"""Who does the tasks: threads here, or a Dask cluster. Both are a standard `Executor`."""

import logging
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

lazy import distributed

from engine.support.errors import InputError
from engine.support.extras import require_extra
from engine.support.threads import CORES

CANNOT_BE_SENT = (
    "An object in the config cannot be sent to the workers, such as a function that holds a "
    "connection. Put it in a file, and name it as file.py:name."
)
_CONNECT_SECONDS = 5
_WAIT_FOR_A_WORKER_SECONDS = 60
# Dask takes up to 30 seconds to notice a machine that falls silent, so this makes under a minute.
_WAIT_FOR_A_REPLACEMENT_SECONDS = 20
_CHECK_EVERY_SECONDS = 1
# What a question to the scheduler raises if the connection, or the client, closes meanwhile.
_CONNECTION_ERRORS = (OSError, RuntimeError, CancelledError)


@dataclass(frozen=True)
class Workers:
    executor: Executor
    count: int
    are_remote: bool = False

    def map[Task, Result](
        self, work: Callable[[Task], Result], tasks: Iterable[Task]
    ) -> Iterator[Result]:
        """In order. Unlike `Executor.map`, it takes a task only when a worker is free for it."""
        return self.map_at(work, map(_anywhere, tasks))

    def map_at[Task, Result](
        self, work: Callable[[Task], Result], tasks: Iterable[tuple[int | None, Task]]
    ) -> Iterator[Result]:
        """On a cluster, tasks that come with the same number go to the same worker."""
        running: deque[Future[Result]] = deque()
        for place, task in tasks:
            running.append(self._submit(work, task, place))
            del task
            while len(running) >= self.count:
                yield self._result(running.popleft())
        while running:
            yield self._result(running.popleft())

    def _submit[Task, Result](
        self, work: Callable[[Task], Result], task: Task, place: int | None
    ) -> Future[Result]:
        return self.executor.submit(work, task)

    def _result[Result](self, future: Future[Result]) -> Result:
        return future.result()


def _anywhere[Task](task: Task) -> tuple[None, Task]:
    return None, task


@dataclass(frozen=True, kw_only=True)
class _Cluster(Workers):
    """Dask keeps a task waiting for ever when no worker is left, so this checks while it waits."""

    client: Any
    address: str
    seats: list[Executor]
    """One for each thread of each worker. If that worker has stopped, another takes its tasks."""

    def _submit[Task, Result](
        self, work: Callable[[Task], Result], task: Task, place: int | None
    ) -> Future[Result]:
        self._require_scheduler()
        executor = self.executor if place is None else self.seats[place % self.count]
        try:
            return executor.submit(work, task)
        except TypeError as error:  # which is how Dask says that it cannot pickle something
            raise InputError(CANNOT_BE_SENT) from error

    def _result[Result](self, future: Future[Result]) -> Result:
        last_saw_a_worker = time.monotonic()
        while not wait([future], timeout=_CHECK_EVERY_SECONDS).done:
            if self._has_workers():
                last_saw_a_worker = time.monotonic()
            elif time.monotonic() - last_saw_a_worker > _WAIT_FOR_A_REPLACEMENT_SECONDS:
                raise InputError(
                    "The cluster's last worker has stopped, perhaps for lack of memory. Start one "
                    f"with `dask worker {self.address}`, and give the command again."
                )
        if future.cancelled():  # as all tasks are when the scheduler is lost
            self._require_scheduler()
        return future.result()

    def _has_workers(self) -> bool:
        self._require_scheduler()
        try:
            return bool(self.client.nthreads())
        except _CONNECTION_ERRORS:
            raise _scheduler_lost(self.address) from None

    def _require_scheduler(self) -> None:
        if self.client.status != "running":
            raise _scheduler_lost(self.address)


def _scheduler_lost(address: str) -> InputError:
    return InputError(
        f"Lost the Dask scheduler at {address}. Start it and its workers, and give the command "
        "again."
    )


@contextmanager
def workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[Workers]:
    if scheduler is None:
        count = jobs or CORES
        with ThreadPoolExecutor(count) as pool:
            yield Workers(pool, count)
        return
    require_extra("cluster", "distributed", "--scheduler")
    # What goes wrong is raised. Dask would log it as well, with tracebacks.
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {scheduler} ({type(error).__name__}). Start one "
            "with `dask scheduler`, and give the address that it prints."
        ) from None
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")  # a batch of documents is large
        try:
            client.wait_for_workers(1, timeout=_WAIT_FOR_A_WORKER_SECONDS)
            threads = client.nthreads()
        except TimeoutError:
            raise InputError(
                f"The scheduler has no workers. Start one: dask worker {scheduler}"
            ) from None
        except _CONNECTION_ERRORS:
            raise _scheduler_lost(scheduler) from None
        executor = client.get_executor(pure=False)
        seats = [
            client.get_executor(pure=False, workers=[worker], allow_other_workers=True)
            for thread in range(max(threads.values()))
            for worker in sorted(threads)
            if thread < threads[worker]
        ]
        try:
            yield _Cluster(
                executor, len(seats), are_remote=True, client=client, address=scheduler, seats=seats
            )
        except (distributed.KilledWorker, CancelledError) as error:
            raise InputError(
                f"The cluster could not finish a task ({type(error).__name__}). Its workers may "
                "lack memory. Finished work is in the cache."
            ) from None
