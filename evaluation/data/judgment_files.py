"""Reads judgments, in any of their layouts, into the columns line, topic, document and grade."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from engine.errors import InputError, suggestion
from engine.formats.files import File
from evaluation.data import tables
from evaluation.data.columns import read_cells, read_columns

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
_TABLE_FORMATS = ("csv", "tsv", "json", "jsonl", "xlsx", "parquet")
_YES_OR_NO = {"true": 1, "yes": 1, "false": 0, "no": 0}


@dataclass(frozen=True)
class Layout:
    """What a user can say of a file. By default, all of it is worked out."""

    format: str | None = None
    grades: Mapping[str, float] = field(default_factory=dict)
    """Replaces the grades that it lists, and leaves the others."""
    topic: str | None = None
    document: str | None = None
    grade: Sequence[str] = ()
    """The column of grades, or one for each assessor."""
    assessor: str | None = None


def read_judgment_rows(file: File, layout: Layout) -> pl.DataFrame:
    format = (layout.format or "").lower()
    if format and format not in (*LAYOUTS, *_TABLE_FORMATS):
        raise InputError(
            f"{file}: '{format}' is not a format. {suggestion(format, [*LAYOUTS, *_TABLE_FORMATS])}"
        )
    chosen = [*filter(None, [layout.topic, layout.document, layout.assessor]), *layout.grade]
    if format in _TABLE_FORMATS or tables.is_table(file):
        table = tables.read_table(file, "grade", chosen, format if format in _TABLE_FORMATS else "")
    else:
        table = _whitespace_table(file)
    if table.is_empty():
        raise InputError(f"There are no judgments in {file}.")
    if "0" in table.columns:
        if table.width == 3 and re.match(r"\s*[^\n]*[,;\t] *\n", file.head):
            raise InputError(f"{file} has a third column for grades, and every grade is blank.")
        roles = _roles(table, file, format if format in LAYOUTS else None)
        named = {role: pl.col(str(number)) for number, role in enumerate(roles) if role}
        return with_roles(table.select("line", **named), file, Layout(grades=layout.grades))
    return with_roles(table, file, layout)


def with_roles(table: pl.DataFrame, origin: object, layout: Layout) -> pl.DataFrame:
    """Also an `assessor` column, which may be null. A grade may be blank."""
    names = table.columns[1:]
    topic, document, assessor = (
        tables.column_for(role, names, getattr(layout, role))
        for role in ("topic", "document", "assessor")
    )
    grades = [tables.column_for("grade", names, name) for name in layout.grade]
    grades = grades or [tables.column_for("grade", names)]
    if not topic or not document or (not grades[0] and len(names) > 2):
        remedy = " Rename them, or name them with the keys `topic`, `document` and `grade`."
        raise tables.missing_columns(origin, "topic, document and grade", names, remedy)
    rows = pl.concat(
        table.select(
            "line",
            topic=topic,
            document=document,
            grade=grade or pl.lit("1"),
            assessor=assessor or pl.lit(grade if grades[1:] else None, pl.String),
        )
        for grade in grades
    )
    # A sheet marks an id such as "-1" as text, lest a spreadsheet take it for a formula.
    rows = rows.with_columns(
        pl.col("topic", "document").str.replace(r"^'([=+@-])", "$1"),
        pl.col("grade").fill_null("").str.strip_chars(),
    )
    return rows.with_columns(_mapped(rows["grade"], _YES_OR_NO | dict(layout.grades)))


def _whitespace_table(file: File) -> pl.DataFrame:
    try:
        table = read_columns(file)
    except InputError:
        # A line per topic, which lists its relevant documents.
        rows = read_cells(file)
        cells = rows["cells"]
        first, second = cells.list.first(), cells.list.get(1, null_on_oob=True)
        are_numbers = cells.explode().str.contains(r"^\d+$").all()
        if not are_numbers or first.is_duplicated().any() or (second == "0").any():
            raise
        # In LISA's, the second number says how many follow.
        is_counted = second == (cells.list.len() - 2).cast(pl.String)
        if 2 * is_counted.sum() > len(cells) and not is_counted.all(ignore_nulls=False):
            raise
        listed = rows.select(
            "line",
            topic=first,
            document=cells.list.slice(2 if is_counted.all(ignore_nulls=False) else 1),
        )
        return listed.explode("document", empty_as_null=False)
    return table if table.is_empty() else tables.with_header_applied(table)


def _roles(table: pl.DataFrame, file: File, format: str | None) -> tuple[str, ...]:
    width = table.width - 1

    def all_zero(column: str) -> bool:
        return table[column].str.contains(r"^[Qq]?0(\.0*)?$").all()

    if format is None:
        if width == 3 and all_zero("1") and table.height > 1:
            raise InputError(
                f"{file} looks like TREC judgments without their last column. Add the grades, so "
                "that each line is: topic 0 document grade."
            )
        # CISI and CACM end each line with two zeros, which would read as document 0, not relevant.
        is_trec = width == 4 and not (all_zero("2") and all_zero("3") and not all_zero("1"))
        format = "trec" if is_trec else "smart"
    if width not in LAYOUTS[format]:
        hint = ". This looks like a run; the judgments come first" if width == 6 else ""
        raise file.error(
            table["line"][0],
            f"found {width} columns. Judgments are written as 'topic 0 document grade' (trec) or "
            f"'topic document grade' (beir, smart), or under a header{hint}",
        )
    return LAYOUTS[format][width]


def _mapped(grades: pl.Series, replacements: Mapping[str, float]) -> pl.Series:
    """Matches a grade by its value if it is a number, and otherwise in any letter case."""

    def canonical(text: str) -> float | str:
        try:
            return float(text)
        except ValueError:
            return text.strip().lower()

    new = {canonical(str(old)): str(grade) for old, grade in replacements.items()}
    return grades.replace(
        {text: new[canonical(text)] for text in grades.unique() if canonical(text) in new}
    )
