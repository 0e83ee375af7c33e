"""Rules out most numbers that are not in a set, far sooner than looking each one up."""

import numpy as np

from engine.support.arrays import Ints

_SLOTS_PER_NUMBER = 16


class Sieve:
    def __init__(self, members: Ints) -> None:
        self._is_taken = np.zeros(1 << (_SLOTS_PER_NUMBER * len(members)).bit_length(), bool)
        self._is_taken[self._slots(members)] = True

    def _slots(self, numbers: Ints) -> Ints:
        return numbers & (len(self._is_taken) - 1)

    def possible(self, numbers: Ints) -> Ints:
        """The places of those whose low bits are a member's."""
        return np.flatnonzero(self._is_taken.take(self._slots(numbers)))
