"""Keeps the last few things that were worked out from something, such as norms from a view."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, cast

from cachetools import LRUCache


class Keeper:
    """Threads that want the same thing make it once."""

    def __init__(self, most: int) -> None:
        self._lock = threading.RLock()
        self._things: LRUCache[Hashable, Any] = LRUCache(most)
        self._last: tuple[Hashable, Any] = (object(), None)

    def __call__[Derived](self, key: Hashable, make: Callable[[], Derived]) -> Derived:
        last_key, kept = self._last
        if key is not last_key:  # a short query would spend a tenth of its time on the look-up
            with self._lock:
                if (kept := self._things.get(key)) is None:
                    kept = self._things[key] = make()
                self._last = key, kept
        return cast(Derived, kept)
