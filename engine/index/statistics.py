"""The counts that a formula reads of a whole collection, whichever shard it is weighing."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.support.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Statistics:
    """All are whole numbers, so their sums are exact however the documents are divided."""

    size: int
    """The number of documents."""
    postings: int
    df: Floats
    """Document frequency: how many documents hold each term."""
    field_names: list[str]
    cf_by_field: Floats
    """A row for each field, and a column for each term."""
    lengths_by_field: Floats
    """A row for each field: its number of terms, and of words with the stop words."""

    @classmethod
    def summed(
        cls, shards: Iterable[tuple[Statistics, Ints]], terms: int, fields: list[str]
    ) -> Statistics:
        """From each shard's own statistics, and the numbers that its terms have among all."""
        size = postings = 0
        df, cf = np.zeros(terms), np.zeros((len(fields), terms))
        lengths = np.zeros((len(fields), 2))
        for own, numbers in shards:
            size += own.size
            postings += own.postings
            df[numbers] += own.df
            cf[:, numbers] += own.cf_by_field
            lengths += own.lengths_by_field
        return cls(size, postings, df, fields, cf, lengths)

    @cached_property
    def cf(self) -> Floats:
        """Collection frequency: how often each term occurs in all documents together."""
        if len(self.cf_by_field) == 1:
            return np.asarray(self.cf_by_field[0])
        return np.asarray(self.cf_by_field.sum(axis=0))

    @cached_property
    def total_length(self) -> float:
        return float(self.lengths_by_field[:, 0].sum())

    @cached_property
    def total_full_length(self) -> float:
        return float(self.lengths_by_field[:, 1].sum())

    @cached_property
    def fields(self) -> dict[str, Statistics]:
        """Counted in each field alone. A term's df stays that of whole documents."""
        return {
            name: replace(
                self,
                field_names=[name],
                cf_by_field=self.cf_by_field[row : row + 1],
                lengths_by_field=self.lengths_by_field[row : row + 1],
            )
            for row, name in enumerate(self.field_names)
        }

    def of_other_terms(self, df: Floats, cf: Floats) -> Statistics:
        """In the same documents, such as phrases. They are not counted by field."""
        return replace(self, df=df, field_names=[], cf_by_field=cf[np.newaxis])
