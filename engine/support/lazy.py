"""Attributes that are worked out on first use."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    lazy = cached_property
else:

    class lazy(cached_property):  # noqa: N801 (it is used as a decorator)
        """Without Python 3.11's lock, which all instances share: shards would wait for each other.

        Two threads may both work the value out.
        """

        def __get__(self, instance: Any, owner: type | None = None) -> Any:
            if instance is None:
                return self
            value = instance.__dict__[self.attrname] = self.func(instance)
            return value
