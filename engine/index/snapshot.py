"""The documents of an index at one commit, numbered in order of id across its segments."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from engine.formats.outline import OUTLINE, Block, blocks_of, file_hash_in
from engine.formats.stored import Value, values_in
from engine.store.inversion import InvertedField
from engine.store.segment import SegmentFiles
from engine.support.arrays import Floats, Ints, among
from engine.support.forks import refuse_if_forked
from engine.support.hashes import value_hash
from engine.support.numbering import numbered_together
from engine.support.strings import SortedStrings


class Snapshot:
    """Because numbers follow ids, "the larger id wins a tie" is a comparison of two integers."""

    def __init__(self, segments: list[SegmentFiles], fields: list[str] | None = None) -> None:
        self._segments = segments
        self.size = sum(files.segment.doc_count() for files in segments)
        self.fields = fields or sorted({name for each in segments for name in each.segment.fields})

    def __reduce__(self) -> Any:
        return Snapshot, (self._segments, self.fields)

    @property
    def segments(self) -> list[SegmentFiles]:
        """Refused in a forked process, which cannot safely build a view from them."""
        refuse_if_forked()
        return self._segments

    def part(self, segments: slice) -> Snapshot:
        """The documents of some of its segments, numbered from 0 in the same order."""
        return Snapshot(self.segments[segments], self.fields)

    def numbers_of_part(self, segments: slice) -> Ints:
        """For each document of such a part, its number here."""
        numbers = np.concatenate([np.empty(0, np.int32), *self.numbers[segments]])
        return np.sort(numbers[numbers >= 0])

    def inverted_fields(self) -> list[tuple[str, InvertedField, Ints]]:
        """Each field of each segment, with the `numbers` of that segment's documents."""
        return [
            (field, files.inverted(field), numbers)
            for files, numbers in zip(self.segments, self.numbers, strict=True)
            for field in files.segment.fields
        ]

    @cached_property
    def _numbered(self) -> tuple[pl.Series, list[Ints]]:
        """The ids in order, and for each segment the numbers of its live documents."""
        live_ids = [
            files.ids.gather(files.live) if files.segment.deleted else files.ids
            for files in self.segments
        ]
        ids, numbers = numbered_together(live_ids)
        return ids.alias("id"), numbers

    @property
    def ids(self) -> pl.Series:
        return self._numbered[0]

    @cached_property
    def _sorted_ids(self) -> SortedStrings:
        return SortedStrings(self.ids)

    @cached_property
    def numbers(self) -> list[Ints]:
        """For each segment, the number of each of its documents; a deleted one's is -1."""
        by_segment = list(self._numbered[1])
        for place, files in enumerate(self._segments):
            if files.segment.deleted:
                by_segment[place] = np.full(files.segment.size, -1, np.int32)
                by_segment[place][files.live] = self._numbered[1][place]
        return by_segment

    @cached_property
    def _places(self) -> tuple[Ints, Ints]:
        """Each document's segment, and its place there."""
        segments, places = np.empty((2, self.size), np.int32)
        for segment, numbers in enumerate(self._numbered[1]):
            segments[numbers], places[numbers] = segment, self._segments[segment].live
        return segments, places

    @cached_property
    def columns(self) -> list[str]:
        """The names of the columns that are stored and not searched."""
        names = {name for files in self._segments for name in files.live_columns}
        return sorted(names - {OUTLINE, *self.fields})

    def column(self, name: str) -> pl.Series:
        """Each document's value in a stored column or a searched field, or null if it has none.

        The values are strings or, if any document has a list, lists of strings.
        """
        if name == "id":
            return self.ids
        cells = (files.cells(name).gather(files.live) for files in self.segments)
        by_segment = pl.concat([pl.Series(name, dtype=pl.String), *cells])
        numbers = np.concatenate([np.empty(0, np.int32), *self._numbered[1]])
        return values_in(by_segment.gather(np.argsort(numbers))).alias(name)

    def duplicates(self) -> list[list[str]]:
        """The groups of documents that have the same text. Empty documents are left out."""
        refuse_if_forked()
        hashes = np.zeros(self.size, np.uint64)
        for files, numbers in zip(self._segments, self.numbers, strict=True):
            for field in files.segment.fields:
                texts = files.texts(field)
                # Each field has its own seed, so a text in another field is another text.
                field_hashes = texts.hash(seed=self.fields.index(field)).to_numpy()
                has_text = (texts.str.len_bytes() > 0).to_numpy()
                hashes[numbers[files.live]] += np.where(has_text, field_hashes, 0)[files.live]
        in_order = np.sort(hashes[hashes != 0])
        is_repeated = among(hashes, in_order[1:][in_order[1:] == in_order[:-1]])
        repeats = pl.DataFrame({"id": self.ids.filter(is_repeated), "hash": hashes[is_repeated]})
        groups: list[list[str]] = (
            repeats.group_by("hash", maintain_order=True).agg("id")["id"].to_list()
        )
        return groups

    @cached_property
    def key(self) -> str:
        """Changes with every commit that changes anything."""
        segments = (files.segment for files in self._segments)
        return value_hash([(segment.segid, sorted(segment.deleted)) for segment in segments])

    def words(self, fields: list[str]) -> Floats:
        """The number of words in these fields of each document."""
        return self._total(fields, SegmentFiles.lengths)

    def characters(self, fields: list[str]) -> Floats:
        return self._total(fields, SegmentFiles.characters)

    def _total(self, fields: list[str], count: Callable[[SegmentFiles, str], Ints]) -> Floats:
        total = np.zeros(self.size)
        for files, numbers in zip(self._segments, self.numbers, strict=True):
            for field in set(fields) & set(files.segment.fields):
                total[numbers[files.live]] += count(files, field)[files.live]
        return total

    def text(self, id: str) -> str:
        """A document's fields as one text, the title first."""
        texts = self.searched(id)
        fields = sorted(texts, key=lambda field: (field != "title", field))
        return " ".join(" ".join(texts[field] for field in fields).split())

    def searched(self, id: str) -> dict[str, str]:
        """A document's text in each of the index's searched fields."""
        files, document = self._place_of(id)
        return dict.fromkeys(self.fields, "") | files.searched(document)

    def searched_at(self, number: int) -> dict[str, str]:
        return self.searched(self.ids[number])

    def stored(self, id: str) -> dict[str, Value]:
        """A document's id, searched fields and stored columns."""
        files, document = self._place_of(id)
        stored = files.stored(document)
        return stored | {field: "" for field in self.fields if field not in stored}

    def outline(self, id: str) -> list[Block]:
        return blocks_of(self._stored_outline(id))

    def file_hash(self, id: str) -> str | None:
        return file_hash_in(self._stored_outline(id))

    def _stored_outline(self, id: str) -> str | None:
        files, document = self._place_of(id)
        outline = files.columns.value(OUTLINE, document)
        return outline if isinstance(outline, str) else None

    def _place_of(self, id: str) -> tuple[SegmentFiles, int]:
        if (found := self.find(id)) is None:
            raise KeyError(id)
        return found

    def find(self, id: str) -> tuple[SegmentFiles, int] | None:
        """The segment that holds the live document with this id, and its place in that segment."""
        number = self._sorted_ids.place_of(id)
        if number < 0:
            return None
        segments, places = self._places
        return self._segments[segments[number]], int(places[number])
