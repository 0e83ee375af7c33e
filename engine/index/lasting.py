"""Arrays that take long to work out from a view. They are kept with it, and in the cache."""

from collections.abc import Callable, Hashable

from engine.index.view import View
from engine.support.cache import Arrays, cached_arrays, engine_hash
from engine.support.hashes import value_hash


def lasting_arrays(view: View, kind: str, settings: Hashable, make: Callable[[], Arrays]) -> Arrays:
    """`settings` are all that `make` depends on, beside the view. The arrays are read-only."""

    def from_cache() -> Arrays:
        key = value_hash(view.key, settings, engine_hash(with_rankers=True))
        return cached_arrays(kind, key, make)

    return view.derived((kind, settings), from_cache)
