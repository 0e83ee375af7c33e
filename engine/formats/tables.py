"""Tables: delimited text, Excel workbooks and Parquet."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import polars as pl

from engine import limits
from engine.errors import InputError
from engine.formats.contract import Format, Record, Wanted, field_name
from engine.formats.files import File, LimitError
from engine.formats.listing import checked_zip
from engine.formats.rows import ROWS_LOOKED_AT, Row, header_strength, records_of, usual_width

_SEPARATORS = "\t;|,"
_SHEET_NAMES = {"document": "doc|corpus|pages", "topic": "topic|quer", "row": "judg|rel|grade|run"}


class Csv(Format):
    """Cells between commas, semicolons, tabs or bars. The file shows which."""

    name = "csv"
    suffixes = (".csv", ".tsv", ".tab")

    def records(self, file: File, wanted: Wanted) -> Iterator[Record]:
        separator = separator_of(file, wanted) or ("," if file.suffix == ".csv" else "\t")
        # Tab-separated text is mostly unquoted, and there a stray quote would swallow later rows.
        is_plain = separator == "\t" and not _has_quoted_breaks(file)
        rows = _plain_rows(file) if is_plain else _quoted_rows(file, separator)
        return records_of((row for row in rows if not _is_sep_line(row)), file, wanted)


def separator_of(file: File, wanted: Wanted) -> str | None:
    """The separator that gives a header, or else the same number of cells in most rows."""
    lines = file.head.splitlines(keepends=True)

    def merit(separator: str) -> tuple[int, float, bool]:
        try:
            parsed = enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True))
            rows = list(
                islice((row for row in parsed if any(map(str.strip, row[1]))), ROWS_LOOKED_AT)
            )
        except csv.Error:
            return 0, 0, False
        if (width := usual_width(rows)) < 2:
            return 0, 0, False
        regular = sum(len(cells) >= width and not any(cells[width:]) for _, cells in rows) / len(
            rows
        )
        named = max(header_strength(cells, wanted) for _, cells in rows if len(cells) > 1)
        # Prose has commas too, but an id is short.
        has_ids = sum(cells[0].count(" ") < 3 for _, cells in rows) * 2 > len(rows)
        return (named if named > 1 else 0), regular * (has_ids or named > 0), True

    best = max(_SEPARATORS, key=merit)
    named, regular, _ = merit(best)
    return best if named or regular >= 0.5 else None


def _is_sep_line(row: Row) -> bool:
    """Excel's "sep=;"."""
    return row[0] == 1 and bool(row[1]) and row[1][0].startswith("sep=")


def _has_quoted_breaks(file: File) -> bool:
    """Whether some quoted cell holds a tab or a line break, judging by lines of uneven width."""
    widths: set[int] = set()
    filled_widths: set[int] = set()
    has_quotes = False
    for line in file.lines():
        if line.strip() and (widths or "\t" in line):
            widths.add(line.count("\t"))
            filled_widths.add(line.rstrip().count("\t"))
            has_quotes = has_quotes or '"' in line
    return has_quotes and len(widths) > 1 and len(filled_widths) > 1


def _plain_rows(file: File) -> Iterator[Row]:
    def unquoted(cell: str) -> str:
        quoted = '"' in cell and re.fullmatch(r'\s*"((?:[^"]|"")*+)"\s*', cell)
        return quoted[1].replace('""', '"') if quoted else cell

    return ((n, list(map(unquoted, line.split("\t")))) for n, line in enumerate(file.lines(), 1))


def _quoted_rows(file: File, separator: str) -> Iterator[Row]:
    csv.field_size_limit(limits.RECORD_CHARACTERS)
    lines = (f"{line.rstrip(' ')}\n" for line in file.lines())
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise file.error(
            line, f"a quoted cell that starts here does not end properly ({error})"
        ) from None


class Xlsx(Format):
    """The sheets with a header, or else the first with anything in it."""

    name = "xlsx"
    suffixes = (".xlsx", ".xlsm")
    is_text = False

    def records(self, file: File, wanted: Wanted) -> Iterator[Record]:
        import openpyxl

        try:
            checked_zip(file)
            with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter
                book = openpyxl.load_workbook(
                    io.BytesIO(file.data()), read_only=True, data_only=True
                )
                sheets = {sheet.title: list(_sheet_rows(sheet)) for sheet in book.worksheets}
        except LimitError:
            raise
        except Exception as error:  # a damaged workbook fails in many ways
            raise InputError(f"Cannot read {file} as an Excel workbook: {error}.") from None
        for rows in _chosen_sheets(sheets, file, wanted):
            width = max(len(cells) for _, cells in rows)
            yield from records_of(
                ((n, cells + [""] * (width - len(cells))) for n, cells in rows), file, wanted
            )


def _chosen_sheets(sheets: dict[str, list[Row]], file: File, wanted: Wanted) -> list[list[Row]]:
    """Sheets with one header are one table. Among different ones, a sheet's name must decide."""
    headers = {}
    for title, rows in sheets.items():
        named = (cells for _, cells in rows[:ROWS_LOOKED_AT] if header_strength(cells, wanted) > 1)
        if header := next(named, None):
            headers[title] = tuple(filter(None, map(field_name, header)))
    if len(set(headers.values())) > 1:
        titles = [title for title in headers if re.search(_SHEET_NAMES[wanted.noun], title.lower())]
        if len({headers[title] for title in titles}) != 1:
            raise InputError(
                f"{file} has several sheets that could hold the {wanted.noun}s: "
                f"{', '.join(headers)}. "
                "Call them documents, topics and judgments, or save each as a file."
            )
        return [sheets[title] for title in titles]
    return [sheets[title] for title in headers] or [
        rows for rows in sheets.values() if any(any(cells) for _, cells in rows)
    ][:1]


def _sheet_rows(sheet: Any) -> Iterable[Row]:
    sheet.reset_dimensions()  # some programs state them wrongly
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        if cells := [cell_text(value) for value in values]:
            yield number, cells


def cell_text(value: Any) -> str:
    """A whole number has no ".0", since it may be an id."""
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e15
    return "" if value is None else str(int(value) if is_whole else value)


class Parquet(Format):
    name = "parquet"
    suffixes = (".parquet", ".pq")
    is_text = False

    def records(self, file: File, wanted: Wanted) -> Iterator[Record]:
        try:
            table = pl.read_parquet(io.BytesIO(file.data()))
        except (pl.exceptions.PolarsError, OSError) as error:
            raise InputError(f"Cannot read {file} as Parquet: {error}.") from None
        return frame_records(table.columns, table.iter_rows())


def frame_records(columns: Iterable[Any], rows: Iterable[Iterable[Any]]) -> Iterator[Record]:
    names = [field_name(str(name)) for name in columns]
    return (Record(-n, dict(zip(names, row, strict=True))) for n, row in enumerate(rows, 1))
