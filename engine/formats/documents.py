"""Reads documents or topics into tables, a batch at a time, with no id in two of them."""

import json
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from engine.formats.cells import frame_rows
from engine.formats.columns import (
    DOCUMENTS,
    FILTER,
    POSITION,
    TOPICS,
    Columns,
    Kind,
    check_chosen_fields,
)
from engine.formats.contract import place
from engine.formats.names import field_name
from engine.formats.roots import Roots
from engine.formats.source import FILE_ID, Source
from engine.formats.stored import STORED, joined, row_hashes, searched_fields, stored_columns
from engine.formats.unread import Unread
from engine.formats.visits import Visits
from engine.support import limits
from engine.support.arrays import among
from engine.support.errors import InputError, some
from engine.support.ids import normalised, trec_form

Documents = (
    Source
    | str
    | PathLike[str]
    | Sequence[str | PathLike[str]]
    | Iterable[Mapping[str, Any]]
    | pl.DataFrame
)

BATCH_CHARACTERS = 48_000_000
"""A batch becomes a segment. Indexing needs about twenty bytes of memory for each character."""
_RECORD_OVERHEAD = 40
_ITEM_SIZE = 10
_IN_MEMORY = "the documents given"


def source_of(documents: Documents) -> Source:
    given: Any = documents
    if isinstance(given, Source):
        return given
    if isinstance(given, str | PathLike):
        return Source(given)
    if hasattr(given, "columns"):
        return Source(_IN_MEMORY, rows=frame_rows(given))
    if isinstance(given, Mapping):
        return Source(_IN_MEMORY, rows=({"id": id, "text": text} for id, text in given.items()))
    rest = iter(given)
    first = next(rest, None)
    if isinstance(first, str | PathLike):
        return Source([first, *rest])
    return Source(_IN_MEMORY, rows=[] if first is None else chain([first], rest))


def read_documents(
    documents: Documents, unread: Unread, roots: Roots | None = None, visits: Visits | None = None
) -> Iterator[pl.DataFrame]:
    """A document that is repeated exactly counts once."""
    if isinstance(documents, pl.DataFrame):
        whole_numbers = pl.selectors.by_name("id", require_all=False) & pl.selectors.integer()
        if _is_tidy(table := documents.with_columns(whole_numbers.cast(pl.String))):
            return _in_batches(table)
    return _Reader(source_of(documents), DOCUMENTS, unread).tables(roots, visits)


class Topics(NamedTuple):
    texts: dict[str, str]
    filters: dict[str, Any]
    """For each topic that has one, its `filter` as written: a text, a list or a mapping."""


def read_topics_with_filters(source: Source, unread: Unread | None = None) -> Topics:
    topics = Topics({}, {})
    for table in _Reader(source, TOPICS, unread or Unread()).tables():
        for id, *texts in table.select("id", *searched_fields(table)).iter_rows():
            topics.texts[id] = " ".join(" ".join(texts).split())
        if FILTER in stored_columns(table):
            for id, filter in table.select("id", STORED + FILTER).drop_nulls().iter_rows():
                topics.filters[id] = json.loads(filter)
    return topics


def read_topics(source: Source, unread: Unread | None = None) -> dict[str, str]:
    return read_topics_with_filters(source, unread).texts


def as_topics(topics: Any) -> dict[str, str]:
    """From a mapping of ids to texts, a path, records or a data frame."""
    if isinstance(topics, Mapping):
        return {str(topic): text for topic, text in topics.items()}
    return read_topics(source_of(topics))


def _is_tidy(table: pl.DataFrame) -> bool:
    """Whether it is already what reading would make of it."""
    if table.columns not in (["id", "text"], ["id", "title", "text"]) or table.is_empty():
        return False
    if set(table.dtypes) != {pl.String()} or any(table.null_count().row(0)):
        return False
    ids = table["id"]
    are_clean = (ids != "").all() and normalised(ids).equals(ids)
    longest = table.select(pl.max_horizontal(pl.all().str.len_bytes().max())).item()
    are_distinct = trec_form(ids).n_unique() == len(ids)
    return are_clean and are_distinct and longest <= limits.RECORD_CHARACTERS


def _in_batches(table: pl.DataFrame) -> Iterator[pl.DataFrame]:
    size = pl.sum_horizontal(pl.all().str.len_bytes().cast(pl.Int64)) + _RECORD_OVERHEAD
    batch_numbers = table.select(size.cum_sum() // BATCH_CHARACTERS).to_series()
    lengths = batch_numbers.rle().struct.field("len")
    for length, end in zip(lengths, lengths.cum_sum(), strict=True):
        yield table.slice(end - length, length)


def _size_of(value: Any) -> int:
    """About as many characters as it takes to store."""
    if isinstance(value, str | bytes):
        return len(value)
    if isinstance(value, dict):
        return sum(map(_size_of, value.values()))
    if isinstance(value, list | tuple) and value:
        return len(value) * (_ITEM_SIZE + _size_of(value[0]))
    return _ITEM_SIZE * getattr(value, "size", 1)  # that of a NumPy array


class _Reader:
    """Records are numbered from 0, over all the files."""

    def __init__(self, source: Source, kind: Kind, unread: Unread) -> None:
        self._source, self._kind, self._unread = source, kind, unread
        self._files: list[object] = []
        self._file_starts: list[int] = []
        self._file_fields: list[dict[str, None]] = []
        self._lines = array("q")
        self._seen = pl.DataFrame(
            schema={"row": pl.UInt32, "id": pl.String}
            | dict.fromkeys(["form_hash", "text_hash", "stored_hash"], pl.UInt64)
        )
        self._form_hashes = np.empty(0, np.uint64)
        """Those of `_seen`, in order, so that a new batch is not compared with every row."""

    def tables(
        self, roots: Roots | None = None, visits: Visits | None = None
    ) -> Iterator[pl.DataFrame]:
        source = self._source
        if source.numbering not in (None, "id", "position"):
            raise InputError(f"`numbering` is id or position, not '{source.numbering}'.")
        reading = self._kind.reading(source, self._unread)
        rows: list[dict[str, Any]] = []
        size = 0
        for file, records in source.records(
            reading, roots or Roots(source.roots), visits or Visits()
        ):
            self._files.append(file)
            self._file_starts.append(len(self._lines))
            self._file_fields.append({})
            for line, fields in records:
                self._lines.append(line)
                if source.numbering == "position":
                    fields[POSITION] = str(len(self._lines))
                rows.append(fields)
                size += _RECORD_OVERHEAD
                for value in fields.values():
                    size += len(value) if type(value) is str else _size_of(value)
                if size > BATCH_CHARACTERS:
                    table, rows, size = self._table(rows), [], 0
                    yield table
        if rows:
            table, rows = self._table(rows), []
            yield table
        if not self._lines:
            why = f" Left out: {some(self._unread.files, 3)}" if self._unread.files else ""
            raise InputError(f"There are no {self._kind.noun}s in {source}.{why}")
        found = set(chain.from_iterable(self._file_fields))
        chosen = (field_name(str(name)) for name in source.columns or ())
        self._unread.absent = [
            name for name in chosen if found.isdisjoint([name, name.partition(".")[0]])
        ]

    def _file_of(self, row: int) -> int:
        return bisect_right(self._file_starts, row) - 1

    def _place(self, row: int) -> str:
        return place(self._files[self._file_of(row)], self._lines[row])

    def _table(self, rows: list[dict[str, Any]]) -> pl.DataFrame:
        first = len(self._lines) - len(rows)
        stretches = list(self._stretches(rows, first))
        found = dict.fromkeys(chain.from_iterable(self._file_fields))
        check_chosen_fields(self._source, list(found), self._place(first))
        table = joined(columns.table(self._unread) for columns in stretches)
        if "title" in table.columns and self._source.fields is None:
            table = table.select("id", "title", pl.exclude("id", "title"))
        return self._without_repeats(table, first)

    def _stretches(self, rows: list[dict[str, Any]], first: int) -> Iterator[Columns]:
        """Each file's fields decide how it is read. Neighbours with the same go together."""
        starts = [max(start - first, 0) for start in self._file_starts[self._file_of(first) :]]
        file_fields = self._file_fields[self._file_of(first) :]
        spans = []
        for fields, start, end in zip(file_fields, starts, [*starts[1:], len(rows)], strict=True):
            shapes = dict.fromkeys(map(tuple, rows[start:end]))
            fields.update(dict.fromkeys(chain.from_iterable(shapes)))
            if end > start:
                spans.append((list(fields), start, end))
        for found, group in groupby(spans, key=lambda span: span[0]):
            alike = list(group)
            yield self._columns(rows, found, first, alike[0][1], alike[-1][2])

    def _columns(
        self, rows: list[dict[str, Any]], found: list[str], first: int, start: int, end: int
    ) -> Columns:
        def place_of(row: int) -> str:
            return self._place(first + start + row)

        return Columns(rows[start:end], found, self._source, self._kind, place_of)

    def _without_repeats(self, table: pl.DataFrame, first: int) -> pl.DataFrame:
        new = table.select(
            "id",
            form_hash=trec_form(table["id"]).hash(),
            text_hash=row_hashes(table, searched_fields(table)),
            stored_hash=row_hashes(table, (STORED + name for name in stored_columns(table))),
        )
        new = new.with_row_index("row", first)
        own, known = np.sort(new["form_hash"].to_numpy()), self._form_hashes
        repeated = np.append(own[1:][own[1:] == own[:-1]], own[among(own, known)])
        self._form_hashes = np.insert(known, known.searchsorted(own), own)
        if len(repeated):
            is_suspect = pl.col("form_hash").is_in(pl.Series(repeated).implode())
            repeats = self._repeats(pl.concat([self._seen, new]).filter(is_suspect))
            is_kept = ~new["row"].is_in(repeats.implode())
            table, new = table.filter(is_kept), new.filter(is_kept)
        self._seen = pl.concat([self._seen, new])
        return table

    def _repeats(self, suspects: pl.DataFrame) -> pl.Series:
        """The rows that only repeat an earlier one. Different records with one id are an error."""
        distinct = suspects.unique(
            ["id", "text_hash", "stored_hash"], keep="first", maintain_order=True
        )
        kept = distinct.unique(["id", "text_hash"], keep="first", maintain_order=True)
        clashes = kept.with_columns(form=trec_form(kept["id"]))
        clashes = clashes.filter(pl.col("form").is_duplicated())
        if clashes.height:
            raise self._clash(*clashes.filter(form=clashes["form"][0]).head(2).to_dicts())
        varied = distinct.filter(pl.col("id").is_duplicated())["id"]
        if self._kind is TOPICS and len(varied):
            raise InputError(
                f"The topic '{varied[0]}' has two filters in {self._source}. Keep one."
            )
        self._unread.repeats = list(dict.fromkeys([*self._unread.repeats, *varied]))
        return suspects["row"].filter(~suspects["row"].is_in(kept["row"].implode()))

    def _clash(self, earlier: dict[str, Any], later: dict[str, Any]) -> InputError:
        ids = f"the id '{earlier['id']}'"
        if earlier["id"] != later["id"]:
            ids = f"the ids '{earlier['id']}' and '{later['id']}', which are one in a run file"
        remedy = "Give each its own id, or leave one out."
        if FILE_ID in self._file_fields[self._file_of(later["row"])]:
            remedy = (
                "A page's id is its path below the root, without the extension. Rename one, "
                "`exclude` one, or read a folder that holds both into a new index."
            )
        return InputError(
            f"Two different {self._kind.noun}s have {ids}: {self._place(earlier['row'])} and "
            f"{self._place(later['row'])}. {remedy}"
        )
