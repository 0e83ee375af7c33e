"""Reads text files whose columns are set apart by whitespace, as qrels and runs are."""

from contextlib import suppress

import polars as pl

from engine.errors import InputError
from engine.formats.contract import place
from engine.formats.files import File

_TITLE_LINES = 5


def read_columns(file: File, remark: str | None = None, numeric: int | None = None) -> pl.DataFrame:
    """A `line` column, then a text column per cell, named "0", "1", and so on.

    Blank lines, comments and a title are skipped. In a line that the pattern `remark` matches,
    only its first group counts. Column `numeric` may come as floats, which is faster.
    """
    if file.encoding == "utf-8" and (table := _read_tidy(file.data(), numeric)) is not None:
        return table
    rows = read_cells(file, remark)
    widths = rows["cells"].list.len()
    width = _usual(widths)
    if len(odd := (widths != width).arg_true()):
        raise file.error(
            rows["line"][odd[0]],
            f"this line has {widths[odd[0]]} columns where others have {width}. Mend it, or begin "
            "it with '# ' if it is a comment",
        )
    return rows.select("line", *(pl.col("cells").list.get(n).alias(str(n)) for n in range(width)))


def read_cells(file: File, remark: str | None = None) -> pl.DataFrame:
    """The columns `line` and `cells`."""
    lines = pl.Series("text", list(file.lines()), dtype=pl.String).str.strip_chars()
    if remark:
        lines = lines.str.replace(remark, "$1")
    rows = (
        lines.to_frame()
        .with_row_index("line", 1)
        .filter(~pl.col("text").str.contains(r"^(#[\s#]|#?$|```)"))
    )
    cells = rows["text"].str.split("\t").list.eval(pl.element().str.strip_chars())
    if not _tabs_are_the_separator(cells):
        cells = rows["text"].str.extract_all(r"\S+")
    first, is_odd = cells.list.first(), cells.list.len() != _usual(cells.list.len())
    # An id may begin with "#", unless the line does not fit, or the id without it is in use.
    is_comment = first.str.starts_with("#") & (is_odd | first.str.slice(1).is_in(first.implode()))
    is_title = (is_odd & ~first.is_duplicated() & ~first.str.contains(r"\d")).cum_min()
    is_title &= pl.int_range(len(first), eager=True) < _TITLE_LINES
    return pl.DataFrame({"line": rows["line"], "cells": cells}).filter(~is_comment & ~is_title)


def _usual(widths: pl.Series) -> int:
    return int(widths.mode().sort()[-1]) if len(widths) else 0


def _read_tidy(data: bytes, numeric: int | None) -> pl.DataFrame | None:
    """The fast way, for a file with single spaces or single tabs and nothing else amiss."""
    if (b"\t" in data) == (b" " in data) or b"\0" in data:
        return None
    with suppress(pl.exceptions.PolarsError):
        separator = "\t" if b"\t" in data else " "
        width = data.count(separator.encode(), 0, data.find(b"\n")) + 1
        if width > 100:
            return None
        schema = {str(n): pl.Float64 if n == numeric else pl.String for n in range(width)}
        table = pl.read_csv(
            data, has_header=False, separator=separator, quote_char=None, schema=schema
        )
        # A doubled separator shifts the columns, and always leaves an empty cell behind.
        is_whole = table.height > 1 and not any(table.null_count().row(0))
        if is_whole and not (b"#" in data and table["0"].str.starts_with("#").any()):
            return table.with_row_index("line", 1)
    return None


def _tabs_are_the_separator(cells: pl.Series) -> bool:
    """Whether spaces between tabs belong to ids. CISI mixes the two, with a space in cell one."""
    if cells.list.len().unique().to_list() not in ([2], [3], [4], [6]):
        return False
    first, last = cells.list.first(), cells.list.last()
    is_cisi = first.str.contains(r"^\S+\s+\d+$").all() and last.str.contains(r"^[0.]+$").all()
    is_trec = first.str.contains(r"^\S+\s+Q?0(\s|$)").all()
    has_empty_cell = cells.list.contains("").any()
    return not (is_cisi or is_trec or has_empty_cell or last.str.contains(r"\s").any())


def numbers(table: pl.DataFrame, column: str, origin: object) -> pl.Series:
    """The column as floats; the first value that is not a number is an error."""
    values = table[column].cast(pl.Float64, strict=False)
    if values.has_nulls() and table[column].dtype == pl.String:
        # A decimal comma, except in "1,234", which may as well be a thousand and more.
        texts = table[column].str.normalize("NFKC").str.replace("\u2212", "-")
        is_ambiguous = texts.str.contains(r"^-?[1-9]\d{0,2},\d{3}$")
        if (texts.str.contains(",") & ~is_ambiguous).any() and not texts.str.contains(r"\.").any():
            texts = texts.str.replace(",", ".")
        values = texts.cast(pl.Float64, strict=False)
    if len(bad := values.is_nan().fill_null(True).arg_true()):
        line, text = table["line"][bad[0]], table[column][bad[0]]
        remedy = " To use words, map them: {path: ..., grades: {good: 1}}." * (column == "grade")
        raise InputError(
            f"{place(origin, line)}: the {column} '{text or ''}' is not a number such as 1 or "
            f"0.5.{remedy}"
        )
    return values


def require_ids(table: pl.DataFrame, origin: object) -> None:
    for role in ("topic", "document"):
        if len(empty := (table[role].fill_null("") == "").arg_true()):
            raise InputError(f"{place(origin, table['line'][empty[0]])}: the {role} is missing.")
