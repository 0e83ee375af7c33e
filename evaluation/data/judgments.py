"""Judgments: a grade for each judged pair of topic and document."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from engine.arrays import Floats, Ints
from engine.errors import InputError, suggestion
from engine.words import numbered, numbers_in
from evaluation.data.columns import Place, numbers, read_columns
from evaluation.data.ids import natural_order, trec_form
from evaluation.data.in_memory import column_for, triples

# Each format's columns, by how many there are. Without a grade, a row means relevant.
LAYOUTS: dict[str, dict[int, tuple[str, ...]]] = {
    "trec": {4: ("topic", "", "document", "grade")},
    "beir": {3: ("topic", "document", "grade")},
    "smart": {
        2: ("topic", "document"),
        3: ("topic", "document", "grade"),
        4: ("topic", "document", "", ""),
    },
}


@dataclass(frozen=True, eq=False)
class Judgments:
    """Row i gives document `ids[document[i]]` the grade `grade[i]` for topic `topics[topic[i]]`.

    Rows are in order of topic, then document. A grade above 0 is relevant, 0 is not, and a
    negative one means pooled but never judged.
    """

    topics: list[str]
    ids: pl.Series
    topic: Ints
    document: Ints
    grade: Floats

    @classmethod
    def of(cls, judgments: Any) -> Self:
        """From a path, {topic: {document: grade}} or a data frame."""
        if isinstance(judgments, cls):
            return judgments
        if isinstance(judgments, str | PathLike):
            return cls.read(Path(judgments))
        return cls._of_table(triples(judgments, "grade"), lambda row: f"judgment {row}", "the data")

    @classmethod
    def read(
        cls,
        path: Path,
        format: str | None = None,
        grades: Mapping[str, float] | None = None,
        encoding: str = "utf-8",
    ) -> Self:
        """`grades` replaces the grades that it lists, and leaves the others."""
        table = _named_columns(read_columns(path, encoding), path, format)
        if grades:
            table = table.with_columns(_mapped(table["grade"], grades))
        return cls._of_table(table, lambda line: f"{path}, line {line}", str(path))

    @classmethod
    def _of_table(cls, table: pl.DataFrame, place: Place, origin: str) -> Self:
        if table.is_empty():
            raise InputError(f"There are no judgments in {origin}.")
        grade = numbers(table, "grade", place).to_numpy()
        if not np.isfinite(grade).all():
            raise InputError(
                f"{place(table['line'][int(np.abs(grade).argmax())])}: grade is infinite."
            )
        topic_ids = trec_form(table["topic"])
        topics = sorted(topic_ids.unique(), key=natural_order)
        topic = numbers_in(pl.Series(topics), topic_ids)
        ids, document = numbered(trec_form(table["document"]))
        keys = topic.astype(np.int64) * len(ids) + document
        _, rows, twin = np.unique(keys, return_index=True, return_inverse=True)
        if len(clashes := np.flatnonzero(grade != grade[rows[twin]])):
            first, second = (
                table.row(int(row), named=True) for row in (rows[twin[clashes[0]]], clashes[0])
            )
            raise InputError(
                f"Document '{first['document']}' has two grades for topic '{first['topic']}': "
                f"{place(first['line'])} and {place(second['line'])}. Keep one of them."
            )
        return cls(topics, ids, topic[rows], document[rows], grade[rows])

    def to_frame(self) -> pl.DataFrame:
        topic, document = pl.Series(self.topics).gather(self.topic), self.ids.gather(self.document)
        return pl.DataFrame({"topic": topic, "document": document, "grade": self.grade})

    def with_ids(self, respelt: Mapping[str, str]) -> Self:
        """The same judgments, with some documents' ids spelt another way."""
        frame = self.to_frame().with_columns(pl.col("document").replace(respelt))
        return self.of(frame) if respelt else self

    @cached_property
    def _keys(self) -> Ints:
        return self.topic.astype(np.int64) * len(self.ids) + self.document

    def rows_of(self, topic: Ints, document: Ints) -> Ints:
        """The row that judges each pair, or -1."""
        keys = topic.astype(np.int64) * len(self.ids) + document
        rows = np.searchsorted(self._keys, keys)
        return np.where(self._keys.take(rows, mode="clip") == keys, rows, -1)


def _named_columns(table: pl.DataFrame, path: Path, format: str | None) -> pl.DataFrame:
    if table.is_empty():
        raise InputError(f"There are no judgments in {path}.")
    first_row = list(table.drop("line").row(0))
    header = {column_for(role, first_row): role for role in ("topic", "document", "grade")}
    if {"topic", "document"} <= {header.get(cell) for cell in first_row}:
        roles = tuple(header.get(cell, "") for cell in first_row)
        if "grade" not in roles and len(roles) > 2:
            raise InputError(f"{path}: none of {', '.join(first_row)} is a grade. Call it 'grade'.")
        table = table.slice(1)
    else:
        roles = _layout(table, path, format)
    named = {role: pl.col(str(number)) for number, role in enumerate(roles) if role}
    return table.select("line", **({"grade": pl.lit("1")} | named))


def _layout(table: pl.DataFrame, path: Path, format: str | None) -> tuple[str, ...]:
    width = table.width - 1

    def all_zero(column: str) -> bool:
        return table[column].str.contains(r"^[Qq]?0(\.0*)?$").all()

    if format is None:
        if width == 3 and all_zero("1") and table.height > 1:
            raise InputError(
                f"{path} looks like TREC judgments without their last column. Add the grades, so "
                "that each line is: topic 0 document grade."
            )
        # CISI and CACM end each line with two zeros, which would read as document 0, not relevant.
        is_trec = width == 4 and not (all_zero("2") and all_zero("3") and not all_zero("1"))
        format = "trec" if is_trec else "smart"
    if (layouts := LAYOUTS.get(format.lower())) is None:
        raise InputError(f"{path}: '{format}' is not a format. {suggestion(format, LAYOUTS)}")
    if width not in layouts:
        hint = " This looks like a run; the judgments come first." if width == 6 else ""
        raise InputError(
            f"{path}, line {table['line'][0]}: found {width} columns. Judgments are written as "
            f"'topic 0 document grade' (trec) or 'topic document grade' (beir, smart).{hint}"
        )
    return layouts[width]


def _mapped(grades: pl.Series, replacements: Mapping[str, float]) -> pl.Series:
    """Matches a grade by its value if it is a number, and otherwise in any letter case."""

    def canonical(texts: pl.Series) -> pl.Series:
        as_numbers = texts.cast(pl.Float64, strict=False).cast(pl.String)
        return as_numbers.fill_null(texts.str.to_lowercase())

    old = canonical(pl.Series([str(grade) for grade in replacements]))
    return canonical(grades).replace(old, [str(grade) for grade in replacements.values()])
