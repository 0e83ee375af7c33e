"""Waits for the answer of an `async def` function."""

import inspect
import os
import threading
from collections.abc import Coroutine
from functools import cache
from typing import Any
lazy import asyncio

_lock = threading.Lock()


def awaited(answer: Any) -> Any:
    """Any other function's answer stays as it is."""
    if not inspect.iscoroutine(answer):
        return answer
    with _lock:
        loop = _event_loop(os.getpid())  # a forked process lacks its parent's threads
    result, stop = asyncio.run_coroutine_threadsafe(_without_exiting(answer), loop).result()
    if stop is not None:
        raise stop
    return result


@cache
def _event_loop(process: int) -> asyncio.AbstractEventLoop:
    """One for all calls, since a client is tied to its loop. A notebook keeps its own one busy."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


async def _without_exiting(answer: Coroutine[Any, Any, Any]) -> tuple[Any, BaseException | None]:
    """A `sys.exit` would end the loop, and leave its caller waiting for ever."""
    try:
        return await answer, None
    except (SystemExit, KeyboardInterrupt) as stop:
        return None, stop
