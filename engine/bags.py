"""Texts as bags of terms. Documents and queries both take this form."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints, totals


@dataclass(frozen=True, eq=False)
class Bags:
    """Entry i says that text `texts[i]` holds some term `counts[i]` times."""

    size: int
    texts: Ints
    counts: Ints
    count_characters: Callable[[], Floats]

    @cached_property
    def length(self) -> Floats:
        return totals(self.texts, self.counts, self.size)

    @cached_property
    def distinct(self) -> Floats:
        return totals(self.texts, None, self.size)

    @cached_property
    def max_tf(self) -> Floats:
        most = np.zeros(self.size, dtype=self.counts.dtype)
        np.maximum.at(most, self.texts, self.counts)
        return most.astype(np.float64)

    @cached_property
    def characters(self) -> Floats:
        return self.count_characters()
