"""Judgments: a grade for each judged pair of topic and document."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from engine.formats.contract import place
from engine.formats.files import File
from engine.formats.listing import one_file
from engine.formats.source import Source
from engine.formats.unread import Unread
from engine.support.arrays import Floats, Ints
from engine.support.errors import InputError, counted, suggestion
from engine.support.hashes import value_hash
from engine.support.ids import normalised, trec_form
from engine.support.numbering import numbered, numbers_in
from engine.support.sieve import Sieve
from engine.text.matching import natural_order
from evaluation.data import tables
from evaluation.data.judgment_files import FINGERPRINT, Layout, read_judgment_rows, with_roles

_GRADE = pl.col("grade")
MERGE_RULES = {
    "median": (_GRADE.quantile(0.5, "lower"), "the median grade, or the lower of the middle two"),
    "max": (_GRADE.max(), "the highest grade"),
    "min": (_GRADE.min(), "the lowest grade"),
    "mean": (_GRADE.mean(), "the mean grade"),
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
    remarks: tuple[str, ...] = ()
    """What a reader of the results should know of how the grades came about."""
    notice: str = ""
    """How they were derived, if they were read from a file that says so."""

    @classmethod
    def of(cls, judgments: Any) -> Self:
        """From a path, {topic: {document: grade}} or a data frame."""
        if isinstance(judgments, cls):
            return judgments
        if isinstance(judgments, str | PathLike):
            return cls.read(Path(judgments))
        return cls.of_rows([graded_in_memory(judgments, "the judgments given", Layout(), Unread())])

    @classmethod
    def read(
        cls, path: Path, encoding: str = "utf-8", merge: str | None = None, **layout: Any
    ) -> Self:
        """`layout` takes the fields of `Layout`."""
        unread = Unread()
        file = one_file(path, encoding)
        read = cls.of_rows(
            [graded(read_judgment_rows(file, Layout(**layout), unread), file)], merge
        )
        remarks = (*read.remarks, *unread.sentences("judgments"))
        return replace(read, remarks=remarks, notice=" ".join(unread.derivations))

    @classmethod
    def of_rows(cls, sources: Sequence[pl.DataFrame], merge: str | None = None) -> Self:
        """Rows without an assessor count as those of one assessor per source."""
        if merge is not None and merge not in MERGE_RULES:
            raise InputError(
                f"'{merge}' is not a rule to merge by. {suggestion(merge, MERGE_RULES)}"
            )
        rows = pl.concat(sources).drop_nulls("grade")
        if rows.is_empty():
            raise InputError("There are no judgments: every grade is blank.")
        merged, remarks = _merged(rows, merge)
        topics = sorted(merged["topic"].unique(), key=natural_order)
        topic = numbers_in(pl.Series(topics), merged["topic"])
        ids, document = numbered(merged["document"])
        order = np.argsort(topic.astype(np.int64) * len(ids) + document)
        return cls(
            topics, ids, topic[order], document[order], merged["grade"].to_numpy()[order], remarks
        )

    def to_frame(self) -> pl.DataFrame:
        topic, document = pl.Series(self.topics).gather(self.topic), self.ids.gather(self.document)
        return pl.DataFrame({"topic": topic, "document": document, "grade": self.grade})

    @property
    def key(self) -> str:
        return value_hash(self.to_frame().rows())

    @cached_property
    def _keys(self) -> Ints:
        return self.topic.astype(np.int64) * len(self.ids) + self.document

    @cached_property
    def _sieve(self) -> Sieve:
        return Sieve(self._keys)

    def rows_of(self, topic: Ints, document: Ints) -> Ints:
        """The row that judges each pair, or -1."""
        keys = topic.astype(np.int64) * len(self.ids) + document
        # Most retrieved documents are not judged, and the sieve spares them a binary search.
        possible = self._sieve.possible(keys)
        nearest = np.searchsorted(self._keys, keys[possible])
        is_judged = self._keys.take(nearest, mode="clip") == keys[possible]
        rows = np.full(len(keys), -1, np.int32)
        rows[possible[is_judged]] = nearest[is_judged]
        return rows


def read_graded(source: Source, layout: Layout, unread: Unread) -> list[pl.DataFrame]:
    """A table for each file. An archive must be narrowed to one, since it may hold all splits."""
    if source.rows is not None:
        return [graded_in_memory(source.rows, str(source), layout, unread)]
    files: list[File] = []
    for path in source.paths:
        if path.is_dir() or "*" in path.name:
            files += replace(source, path=path).files(unread)
        else:
            files.append(one_file(path, source.encoding or "utf-8"))
    return [graded(read_judgment_rows(file, layout, unread), file) for file in files]


def graded_in_memory(data: Any, origin: str, layout: Layout, unread: Unread) -> pl.DataFrame:
    table = tables.in_memory(data, "judgment", origin)
    if table.is_empty():
        raise InputError(f"There are no judgments in {origin}.")
    return graded(with_roles(table, origin, layout, unread), origin)


def graded(rows: pl.DataFrame, origin: object) -> pl.DataFrame:
    """Checked rows, with ids as they are matched. A blank grade is null."""
    is_blank = rows["grade"] == ""
    tables.require_ids(rows.filter(~is_blank), origin)
    filled = rows.with_columns(pl.col("grade").replace("", "0"))
    grades = pl.select(pl.when(~is_blank).then(tables.numbers(filled, "grade", origin))).to_series()
    if len(bad := grades.is_infinite().arg_true()):
        raise InputError(f"{place(origin, rows['line'][bad[0]])}: the grade is infinite.")
    return rows.select(
        pl.col("line").cast(pl.Int64),
        origin=pl.lit(str(origin)),
        assessor=pl.col("assessor").fill_null(str(origin)),
        topic=trec_form(normalised(rows["topic"])),
        document=trec_form(normalised(rows["document"])),
        grade=grades,
        fingerprint=pl.col(FINGERPRINT).cast(pl.String),
    )


def with_topic_ids(rows: pl.DataFrame, topics: Mapping[str, str]) -> pl.DataFrame:
    """Where judgments name a topic by its text, they get its id."""
    known = pl.DataFrame(list(topics.items()), {"id": pl.String, "topic": pl.String}, orient="row")
    known = known.select(trec_form(known["id"]), trec_form(known["topic"]))
    by_text = known.filter(~pl.col("topic").is_in(known["id"].implode()))
    named = rows.join(by_text, "topic", how="left", maintain_order="left")
    return named.with_columns(topic=pl.coalesce("id", "topic")).drop("id")


def _merged(rows: pl.DataFrame, merge: str | None) -> tuple[pl.DataFrame, tuple[str, ...]]:
    pair = ["topic", "document"]
    if not rows.select(pair).is_duplicated().any():
        return rows, ()
    if merge is None or rows["assessor"].n_unique() > 1:
        rows = rows.unique([*pair, "assessor", "grade"], keep="first", maintain_order=True)
        clashes = rows.filter(pl.len().over(*pair, "assessor") > 1)
        if clashes.height and merge is None:
            first = clashes.row(0, named=True)
            second = clashes.filter(**{key: first[key] for key in (*pair, "assessor")}).row(
                1, named=True
            )
            raise InputError(
                f"Document '{first['document']}' has two grades for topic '{first['topic']}': "
                f"{place(first['origin'], first['line'])} and "
                f"{place(second['origin'], second['line'])}. Keep one or, "
                "if they are two people's, say how to `merge` them."
            )
    # A real grade beats "unjudged".
    rows = rows.filter((_GRADE >= 0) | (_GRADE.max().over(pair) < 0))
    rule, description = MERGE_RULES[merge or "median"]
    merged = rows.group_by(pair).agg(rule, disputed=_GRADE.n_unique() > 1)
    disputed = int(merged["disputed"].sum())
    remark = f"Assessors disagree on {counted(disputed, 'document')}; each gets {description}."
    return merged, (remark,) if disputed else ()
