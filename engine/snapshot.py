"""The documents of an index at one commit, numbered in order of id across its segments."""

from bisect import bisect_left
from functools import cached_property

import numpy as np
import polars as pl

from engine.arrays import Floats, Ints
from engine.store.segment import SegmentFiles
from engine.words import numbers_in


class Snapshot:
    """Because numbers follow ids, "the larger id wins a tie" is a comparison of two integers."""

    def __init__(self, segments: list[SegmentFiles]) -> None:
        self.segments = segments
        live_ids = [files.ids.gather(files.live) for files in segments]
        self.ids = pl.concat([pl.Series("id", dtype=pl.String), *live_ids]).sort()
        self.fields = sorted({field for files in segments for field in files.segment.fields})

    @cached_property
    def numbers(self) -> list[Ints]:
        """For each segment, the number of each of its documents; a deleted one's is -1."""
        numbers = []
        for files in self.segments:
            numbers.append(numbers_in(self.ids, files.ids).copy())
            numbers[-1][list(files.segment.deleted)] = -1
        return numbers

    def characters(self, fields: tuple[str, ...]) -> Floats:
        """The number of characters in these fields of each document."""
        characters = np.zeros(len(self.ids))
        for files, numbers in zip(self.segments, self.numbers, strict=True):
            for field in set(fields) & set(files.segment.fields):
                characters[numbers[files.live]] += files.characters(field)[files.live]
        return characters

    def stored(self, id: str) -> dict[str, str]:
        for files, ids in zip(self.segments, self._listed_ids, strict=True):
            document = bisect_left(ids, id)
            if ids[document : document + 1] == [id] and not files.segment.is_deleted(document):
                return files.stored(document)
        raise KeyError(id)

    @cached_property
    def _listed_ids(self) -> list[list[str]]:
        return [files.ids.to_list() for files in self.segments]
