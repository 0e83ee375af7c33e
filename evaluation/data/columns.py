"""Reads text files whose columns are set apart by whitespace, as qrels and runs are."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import polars as pl

from engine.errors import InputError
from engine.formats.files import decode, read_bytes

Place = Callable[[int], str]
"""Says where a row came from, given its `line`."""


def read_columns(
    path: Path, encoding: str = "utf-8", remark: str | None = None, numeric: int | None = None
) -> pl.DataFrame:
    """A `line` column, then a text column per cell, named "0", "1", and so on.

    Blank lines and lines that begin with "#" are skipped. In a line that the pattern `remark`
    matches, only its first group counts. Column `numeric` may come as floats, which is faster.
    """
    data = read_bytes(path)
    if encoding == "utf-8" and (table := _read_tidy(data, numeric)) is not None:
        return table
    lines = pl.Series("text", decode(data, path, encoding).split("\n")).str.strip_chars()
    if remark:
        lines = lines.str.replace(remark, "$1")
    rows = lines.to_frame().with_row_index("line", 1).filter(pl.col("text").str.contains("^[^#]"))
    cells = rows["text"].str.split("\t").list.eval(pl.element().str.strip_chars())
    if not _tabs_are_the_separator(cells):
        cells = rows["text"].str.extract_all(r"\S+")
    widths = cells.list.len()
    width = int(widths.mode().sort()[-1]) if len(widths) else 0
    if len(odd := (widths != width).arg_true()):
        raise InputError(
            f"{path}, line {rows['line'][odd[0]]}: this line has {widths[odd[0]]} columns where "
            f"others have {width}. Mend it, or begin it with # if it is a comment."
        )
    return rows.select("line", *(cells.list.get(n).alias(str(n)) for n in range(width)))


def _read_tidy(data: bytes, numeric: int | None) -> pl.DataFrame | None:
    """The fast way, for a file with single spaces or single tabs and nothing else amiss."""
    if (b"\t" in data) == (b" " in data) or b"#" in data or b"\0" in data:
        return None
    with suppress(pl.exceptions.PolarsError):
        separator = "\t" if b"\t" in data else " "
        width = data.count(separator.encode(), 0, data.find(b"\n")) + 1
        schema = {str(n): pl.Float64 if n == numeric else pl.String for n in range(width)}
        table = pl.read_csv(
            data, has_header=False, separator=separator, quote_char=None, schema=schema
        )
        # A doubled separator shifts the columns, and always leaves an empty cell behind.
        if table.height > 1 and not any(table.null_count().row(0)):
            return table.with_row_index("line", 1)
    return None


def _tabs_are_the_separator(cells: pl.Series) -> bool:
    """Whether spaces between tabs belong to ids. CISI mixes the two, with a space in cell one."""
    ends = pl.concat([cells.list.first(), cells.list.last()])
    return cells.list.len().unique().to_list() == [3] and not ends.str.contains(r"\s").any()


def numbers(table: pl.DataFrame, column: str, place: Place) -> pl.Series:
    """The column as floats; the first value that is not a number is an error."""
    values = table[column].cast(pl.Float64, strict=False)
    if len(bad := values.is_nan().fill_null(True).arg_true()):
        line, text = table["line"][bad[0]], table[column][bad[0]]
        raise InputError(f"{place(line)}: the {column} '{text}' is not a number such as 1 or 0.5.")
    return values
