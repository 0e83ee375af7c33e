"""Loops that Numba compiles. It is imported late, since it takes half a second to start."""

import sys
import threading
from collections.abc import Callable, Sized
from contextlib import suppress
from functools import cache, wraps
from typing import Any, cast

import numpy as np

_INTERPRETED_ITEMS = 70_000
"""About as many as Python gets through in a third of the time that Numba takes to start."""
_OPTIONS = {"nogil": True, "error_model": "numpy"}
_items_done = 0
_inner_loops: list[Callable[..., Any]] = []
_registering = threading.Lock()


def inner_loop[Function: Callable[..., Any]](function: Function) -> Function:
    """Marks a function that a compiled loop calls."""
    _inner_loops.append(function)
    return function


@cache
def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    import numba.extending

    with _registering:
        while _inner_loops:
            numba.extending.register_jitable(**_OPTIONS)(_inner_loops.pop())
    with suppress(RuntimeError):
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    # With no folder to write to, as in a read-only install, each process compiles for itself.
    return cast(Function, numba.njit(**_OPTIONS)(function))


def compile_from_now_on() -> None:
    """For a server, and before timing a query."""
    import numba  # noqa: F401


def expect_items(items: int) -> None:
    """Ahead of several loops, so that the first is not interpreted only for the next to compile."""
    if items > _INTERPRETED_ITEMS:
        compile_from_now_on()


def quickest[Function: Callable[..., Any]](function: Function, items: int) -> Function:
    """Compiled, unless the program's loops have had so little to do that Python is quicker."""
    global _items_done
    if "numba" not in sys.modules:
        _items_done += items
        if _items_done <= _INTERPRETED_ITEMS:
            return _without_warnings(function)
    return cast(Function, compiled(function))


def _without_warnings[Function: Callable[..., Any]](function: Function) -> Function:
    """As plain Python, a loop would warn where it divides by 0."""
    return np.errstate(all="ignore")(function)


def compiled_when_busy[Function: Callable[..., Any]](function: Function) -> Function:
    """For a loop over its first argument."""

    @wraps(function)
    def loop(first: Sized, *others: Any) -> Any:
        return quickest(function, len(first))(first, *others)

    return cast(Function, loop)
