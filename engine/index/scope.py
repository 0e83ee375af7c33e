"""Which of the documents that a query scores may be among its results."""

from typing import NamedTuple

import numpy as np

from engine.support.arrays import Bools, Ints


class Scope(NamedTuple):
    """Each array has a value for each document, or is empty if it does not apply.

    A scope changes no statistic: they remain those of the whole collection.
    """

    allowed: Bools = np.empty(0, bool)
    """Whether the document passes the filter."""
    groups: Ints = np.empty(0, np.int32)
    """Only the best of each group is returned, such as the best passage of a document."""
    adds_up: bool = False
    """Whether that one gets the sum of its group's scores."""

    @property
    def is_everything(self) -> bool:
        return not len(self.allowed) and not len(self.groups)

    def of_part(self, documents: Ints) -> Scope:
        """For these documents alone, numbered from 0."""
        allowed = self.allowed[documents] if len(self.allowed) else self.allowed
        groups = self.groups[documents] if len(self.groups) else self.groups
        return Scope(allowed, groups, self.adds_up)

    def of_set(self, documents: Ints) -> Ints:
        """What is left of some unranked documents, which are in ascending order."""
        if len(self.allowed):
            documents = documents[self.allowed[documents]]
        if len(self.groups):
            _, firsts = np.unique(self.groups[documents], return_index=True)
            documents = documents[np.sort(firsts)]
        return documents


EVERYTHING = Scope()
