"""Reads documents or topics into tables, a batch at a time, with no id in two of them."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from os import PathLike
from typing import Any

import polars as pl

from engine import limits
from engine.errors import InputError, some
from engine.formats.columns import DOCUMENTS, TOPICS, Kind, table_of
from engine.formats.contract import Record, field_name, place
from engine.formats.listing import Skip
from engine.formats.source import Source
from engine.formats.tables import frame_records

Documents = (
    Source
    | str
    | PathLike[str]
    | Sequence[str | PathLike[str]]
    | Iterable[Mapping[str, Any]]
    | pl.DataFrame
)
Files = Iterable[tuple[object, Iterable[Record]]]

BATCH_CHARACTERS = 48_000_000
"""A batch becomes a segment. Indexing needs about twenty bytes of memory for each character."""
_RECORD_OVERHEAD = 40
_IN_MEMORY = "the documents given"


def read_documents(documents: Documents, skip: Skip) -> Iterator[pl.DataFrame]:
    """A document that is repeated exactly counts once."""
    given: Any = documents
    if isinstance(given, pl.DataFrame) and _is_tidy(given):
        sizes = given.select(
            pl.sum_horizontal(pl.all().str.len_bytes().cast(pl.Int64)) + _RECORD_OVERHEAD
        ).to_series()
        lengths = (sizes.cum_sum() // BATCH_CHARACTERS).rle().struct.field("len")
        return (
            given.slice(end - length, length)
            for length, end in zip(lengths, lengths.cum_sum(), strict=True)
        )
    if isinstance(given, pl.DataFrame):
        records = frame_records(given.columns, given.iter_rows())
    elif hasattr(given, "notna"):  # a pandas data frame
        records = frame_records(
            given.columns, given.astype(object).where(given.notna(), None).itertuples(False)
        )
    elif isinstance(given, Source | str | PathLike):
        source = given if isinstance(given, Source) else Source(given)
        return _Reader(source, DOCUMENTS).tables(skip)
    else:
        rest = (
            ({"id": id, "text": text} for id, text in given.items())
            if isinstance(given, Mapping)
            else iter(given)
        )
        first = next(rest, None)
        if isinstance(first, str | PathLike):
            return read_documents(Source([first, *rest]), skip)
        rows = enumerate(chain([first] if first is not None else [], rest), 1)
        records = (
            Record(-n, {field_name(str(key)): value for key, value in row.items()})
            for n, row in rows
        )
    return _Reader(Source(_IN_MEMORY), DOCUMENTS).tables(skip, [(_IN_MEMORY, records)])


def _is_tidy(table: pl.DataFrame) -> bool:
    """Whether it is already what reading would make of it."""
    if (
        table.columns not in (["id", "text"], ["id", "title", "text"])
        or set(table.dtypes) != {pl.String()}
        or any(table.null_count().row(0))
    ):
        return False
    ids, longest = (
        table["id"],
        table.select(pl.max_horizontal(pl.all().str.len_bytes().max())).item(),
    )
    are_clean = ids.str.contains(r"(?s)^\S(.*\S)?$").all()
    return are_clean and 0 < len(ids) == ids.n_unique() and longest <= limits.RECORD_CHARACTERS


def read_topics(source: Source, by_position: bool = False) -> dict[str, str]:
    """With `by_position`, the ids are 1, 2, 3, ... whatever the files say."""
    skipped: list[str] = []
    files: Files = source.records(TOPICS.wanted(source), skipped.append)
    if by_position:
        files = [(file, list(records)) for file, records in files]
        for position, record in enumerate(chain.from_iterable(records for _, records in files), 1):
            record.fields["(position)"] = position
            for name in (*TOPICS.ids, *["1"] * ("2" in record.fields)):
                record.fields.pop(name, None)
        source = replace(source, id="(position)")
    topics: dict[str, str] = {}
    for table in _Reader(source, TOPICS).tables(skipped.append, files):
        topics |= {id: " ".join(" ".join(texts).split()) for id, *texts in table.iter_rows()}
    return topics


class _Reader:
    def __init__(self, source: Source, kind: Kind) -> None:
        self._source, self._kind = source, kind
        self._files: list[object] = []
        self._file_starts: list[int] = []
        self._lines: list[int] = []
        self._seen = pl.DataFrame(schema={"id": pl.String, "hash": pl.UInt64, "row": pl.UInt32})

    def tables(self, skip: Skip, files: Files | None = None) -> Iterator[pl.DataFrame]:
        reasons: list[str] = []

        def note(reason: str) -> None:
            reasons.append(reason)
            skip(reason)

        rows: list[dict[str, Any]] = []
        size = 0
        for file, records in (
            self._source.records(self._kind.wanted(self._source), note) if files is None else files
        ):
            self._files.append(file)
            self._file_starts.append(len(self._lines))
            for line, fields in records:
                self._lines.append(line)
                rows.append(fields)
                size += _RECORD_OVERHEAD + sum(
                    [len(text) for text in fields.values() if type(text) is str]
                )
                if size > BATCH_CHARACTERS:
                    table, rows, size = self._table(rows), [], 0
                    yield table
        if rows:
            table, rows = self._table(rows), []
            yield table
        if not self._lines:
            why = f" Left out: {some(reasons, 3)}" if reasons else ""
            raise InputError(f"There are no {self._kind.noun}s in {self._source}.{why}")

    def _place(self, row: int) -> str:
        return place(self._files[bisect_right(self._file_starts, row) - 1], self._lines[row])

    def _table(self, rows: list[dict[str, Any]]) -> pl.DataFrame:
        first = len(self._lines) - len(rows)
        table = table_of(rows, self._source, self._kind, lambda row: self._place(first + row))
        # An empty field adds nothing, so that a batch which lacks that field agrees.
        hashes = (
            pl.when(pl.col(field) != "").then(pl.col(field).hash(n)).otherwise(0)
            for n, field in enumerate(reversed(table.columns[1:]))
        )
        new = table.select("id", hash=pl.sum_horizontal(hashes)).with_row_index("row", first)
        self._seen = pl.concat([self._seen, new.select(self._seen.columns)])
        if self._seen["id"].n_unique() == self._seen.height:
            return table
        self._seen = self._seen.unique(["id", "hash"], keep="first", maintain_order=True)
        if (clashes := self._seen.filter(pl.col("id").is_duplicated())).height:
            id = clashes["id"][0]
            earlier, later = clashes.filter(id=id)["row"][:2]
            raise InputError(
                f"Two different {self._kind.noun}s have the id '{id}': {self._place(earlier)} and "
                f"{self._place(later)}. Give each its own id, or leave one out."
            )
        return table.filter(new["row"].is_in(self._seen["row"].implode()))
