"""Decides when to work out the whole of something, of which parts are asked for again and again."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

_MOST_PARTS = 50


@dataclass
class _Use:
    user: object
    share_done: float = 0
    whole: Any = None


class SteadyUse:
    """It waits until the parts have cost as much as the whole would, so at worst the work doubles.

    It serves one user at a time, such as the ranker behind a search box.
    """

    def __init__(self) -> None:
        self._use = _Use(None)

    def whole[Whole](self, user: object, make: Callable[[], Whole]) -> Whole | None:
        """None, if the user is to work out a part for itself."""
        use = self._use
        if use.user is not user and use.user != user:
            use = self._use = _Use(user)
        if use.whole is None and use.share_done >= 1:
            use.whole = make()
        whole: Whole | None = use.whole
        return whole

    def count_part(self, share: float = 0) -> None:
        """However small a share of the whole it is, a part has a fixed cost."""
        self._use.share_done += max(share, 1 / _MOST_PARTS)
