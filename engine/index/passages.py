"""The passages of an index, as the documents of another that exists only in memory.

No text is read again to count them. The index knows the position of every word, so the words of a
passage are a slice of its document's.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import polars as pl

from engine.index.run import Passage
from engine.index.snapshot import Snapshot
from engine.store.inversion import InvertedField, invert_tokens
from engine.support.arrays import Floats, Ints, owners, places, ratio, rows_of, starts_of
from engine.support.hashes import value_hash
from engine.text.words import Tokens, bounds


@dataclass(frozen=True)
class Cuts:
    """Document i has the passages from `starts[i]` up to `starts[i + 1]`, and at least one."""

    field: str
    """The field that is cut. The others, such as the title, go whole with each passage."""
    starts: Ints
    first_words: Ints
    """For each passage, the position of its first word."""
    ends: Ints
    """For each passage, the position after its last word."""


class PassageSnapshot(Snapshot):
    def __init__(self, whole: Snapshot, cuts: Cuts) -> None:
        self.whole, self.cuts = whole, cuts
        self.parents = owners(cuts.starts)
        """Each passage's document."""
        self.size, self.fields, self._segments = len(self.parents), whole.fields, whole.segments
        self._spans = lru_cache(64)(self._spans_of_words)

    def __reduce__(self) -> Any:
        return PassageSnapshot, (self.whole, self.cuts)

    def part(self, segments: slice) -> Snapshot:
        cuts = self.cuts
        starts, passages = rows_of(cuts.starts, self.whole.numbers_of_part(segments))
        own_cuts = Cuts(cuts.field, starts, cuts.first_words[passages], cuts.ends[passages])
        return PassageSnapshot(self.whole.part(segments), own_cuts)

    @cached_property
    def ids(self) -> pl.Series:
        """As in d7#2."""
        numbers = pl.Series(places(self.cuts.starts) + 1).cast(pl.String)
        return self.whole.ids.gather(self.parents) + "#" + numbers

    @cached_property
    def key(self) -> str:
        arrays = (self.cuts.starts, self.cuts.first_words, self.cuts.ends)
        return value_hash(
            self.whole.key,
            [hashlib.sha256(each.tobytes()).hexdigest() for each in arrays],
            self.cuts.field,
        )

    @cached_property
    def numbers(self) -> list[Ints]:
        """For each segment, the passages of its live documents."""
        return [rows_of(self.cuts.starts, each[each >= 0])[1] for each in self.whole.numbers]

    def inverted_fields(self) -> list[tuple[str, InvertedField, Ints]]:
        fields = []
        for files, passages in zip(self.segments, self.numbers, strict=True):
            sizes = np.diff(self.cuts.starts)[self.parents[passages]]
            is_first = self.cuts.starts[self.parents[passages]] == passages
            documents = files.live.repeat(sizes[is_first])
            for field in files.segment.fields:
                inverted = self._inverted(field, files.inverted(field), documents, passages)
                fields.append((field, inverted, passages))
        return fields

    def _inverted(
        self, field: str, whole: InvertedField, documents: Ints, passages: Ints
    ) -> InvertedField:
        """`documents` has the place of each passage's document in its segment."""
        tokens = _tokens_of(whole)
        first_words, sizes = tokens.starts[documents], whole.lengths[documents]
        if field == self.cuts.field:
            first_words = first_words + self.cuts.first_words[passages]
            sizes = (self.cuts.ends - self.cuts.first_words)[passages]
        starts = starts_of(sizes)
        rows = np.repeat(first_words - starts[:-1], sizes) + np.arange(starts[-1])
        return invert_tokens(Tokens(tokens.vocabulary, tokens.numbers[rows], starts))

    def words(self, fields: list[str]) -> Floats:
        return self._counted(fields, self.whole.words)

    def characters(self, fields: list[str]) -> Floats:
        """A passage gets the same share of its field's characters as of its words."""
        return self._counted(fields, self.whole.characters)

    def _counted(self, fields: list[str], count: Callable[[list[str]], Floats]) -> Floats:
        field = self.cuts.field
        total = count([other for other in fields if other != field])[self.parents]
        if field in fields:
            per_word = ratio(count([field]), self.whole.words([field]))
            total += per_word[self.parents] * (self.cuts.ends - self.cuts.first_words)
        return total

    def passage(self, number: int) -> Passage:
        id, cuts = self.whole.ids[int(self.parents[number])], self.cuts
        text, word_starts = self._spans(id)
        # It runs up to the next passage's first word, and so keeps its last full stop.
        first, after = int(cuts.first_words[number]), int(cuts.ends[number])
        start = word_starts[first] if first else 0
        end = word_starts[after] if after < len(word_starts) else len(text)
        return passage_at(self.whole, id, cuts.field, start, end)

    def _spans_of_words(self, id: str) -> tuple[str, list[int]]:
        text = self.whole.searched(id)[self.cuts.field]
        return text, bounds(text)[0].tolist()

    def searched_at(self, number: int) -> dict[str, str]:
        fields = self.whole.searched_at(int(self.parents[number]))
        return fields | {self.cuts.field: self.passage(number).text}


def _tokens_of(inverted: InvertedField) -> Tokens:
    """Undoes the inversion: each document's words in their order."""
    assert inverted.positions is not None and inverted.position_starts is not None
    starts = starts_of(inverted.lengths)
    rows = starts[inverted.documents].repeat(inverted.counts) + inverted.positions
    numbers = np.empty(len(rows), np.int32)
    numbers[rows] = owners(inverted.position_starts)
    return Tokens(inverted.words, numbers, starts)


def longest_field(snapshot: Snapshot) -> str:
    """The one to cut. It is the title only if there is no other."""
    fields = [field for field in snapshot.fields if field != "title"] or ["title"]
    if len(fields) == 1:
        return fields[0]
    return max(fields, key=lambda field: snapshot.words([field]).sum())


def passage_at(snapshot: Snapshot, id: str, field: str, start: int, end: int) -> Passage:
    """A stretch of a field's characters, with the heading above it and the page that it is on."""
    text = snapshot.searched(id)[field]
    blocks = snapshot.outline(id) if field == "text" else []
    ends = [*(block.start for block in blocks[1:]), len(text)]
    heading, anchor, page, reach = "", "", 0, start
    for block, block_end in zip(blocks, ends, strict=False):
        if block.start > reach:
            break
        page = block.page
        if block.kind == "heading":
            heading, anchor = " ".join(text[block.start : block_end].split()), block.anchor
            reach = max(reach, block_end)  # of headings in a row, the last says the most
    shown = text[start:end].rstrip()
    return Passage(shown, field, start, start + len(shown), heading, anchor, page)
