"""Tables as text: cells between commas, semicolons, tabs or bars or, for ids, between spaces."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import polars as pl

from engine.formats.contract import LINE, TABLES, Format, Reading, Record
from engine.formats.files import File
from engine.formats.names import QUERIES
from engine.formats.rows import (
    COMMENT,
    ROWS_LOOKED_AT,
    Row,
    filled_rows,
    header_among,
    outline_of,
    records_of,
    usual_names,
    usual_width,
)
from engine.support import limits

SPACES = " "
"""As a separator: any stretch of spaces and tabs, as in TREC's judgments and runs."""
_NOT_ASCII, _LONE_RETURN = "not ASCII", "a return without a line feed"
_MARKS = "\t;|,"
_SEP_LINE = re.compile(r"sep=(.)\s*$", re.MULTILINE)
_QUOTED = re.compile(r'\s*"((?:[^"]|"")*+)"\s*')
# trec_eval ignores words after the tag. The rank and the tag are checked, lest a space in an id
# pass for this.
_RESULT = re.compile(r"\s*((?:\S+\s+){3}\d+\s+\S+\s+[^\s\d.+-]\S*)(\s.*)?")
# Lines of TREC, and of CISI, that mix tabs with spaces. In other lines with tabs, ids may have
# spaces in them.
_MIXED = re.compile(
    r"\s*(\S+\s+Q?0(\s+\S+){2}|\S+\s+Q0(\s+\S+){4}|\d+\s+\d+\s+0\s+[0.]+|\S+\t\S+ +-?\d)\s*"
)


class Delimited(Format):
    """A row per line. The file shows which separator it uses."""

    name = "csv"
    aliases = ("tsv",)
    suffixes = (".csv", ".tsv", ".tab")
    holds = TABLES

    def records(self, file: File, reading: Reading) -> Iterator[Record]:
        separator = _separator(file, reading)
        if separator == SPACES:
            rows = _spaced_rows(file.lines(), reading)
        elif separator == "\t" and not _has_quoted_breaks(file):
            rows = _tabbed_rows(file.lines())
        else:
            rows = _quoted_rows(file, separator)
        if _SEP_LINE.match(file.head):
            next(rows)
        return records_of(rows, file, reading)

    def table(self, file: File, reading: Reading) -> pl.DataFrame:
        tidy = _tidy_table(file, reading)
        return _without_commented_rows(super().table(file, reading)) if tidy is None else tidy


def is_table(file: File, reading: Reading) -> bool:
    """Text with a comma in each line is not a table; tabs, a header or numbered rows make one."""
    separator = _shown_separator(file, reading)
    if separator in (None, "\t"):
        return separator is not None
    rows = _first_rows(file, separator, reading)
    first_cells = [cells[0] for _, cells in rows if len(cells) > 1]
    are_numbered = all(re.fullmatch(r"\S*\d\S*", cell) for cell in first_cells)
    return are_numbered or header_among(rows, reading) is not None


def _separator(file: File, reading: Reading) -> str:
    if shown := _shown_separator(file, reading):
        return shown
    if reading.is_of_pairs:
        return SPACES
    return "," if file.suffix == ".csv" else "\t"


def _shown_separator(file: File, reading: Reading) -> str | None:
    """The one that Excel states, or that gives a header, or that gives most rows one width."""
    if stated := _SEP_LINE.match(file.head):
        return stated[1]
    rows_by = {mark: _first_rows(file, mark, reading) for mark in _MARKS}
    names_in_header = {
        mark: len(usual_names(rows[header][1], reading))
        for mark, rows in rows_by.items()
        if (header := header_among(rows, reading)) is not None
    }
    if names_in_header:
        return max(names_in_header, key=names_in_header.__getitem__)
    fitting = {mark: _share_that_fits(rows, file, reading) for mark, rows in rows_by.items()}
    best = max(fitting, key=lambda mark: (fitting[mark], not _is_punctuation(mark, file.head)))
    if fitting[best] < 0.5:
        return None
    return SPACES if best == "\t" and reading.is_of_pairs else best


def _is_punctuation(mark: str, text: str) -> bool:
    """In prose, a space follows each comma and semicolon."""
    return mark != "\t" and text.count(mark) == text.count(f"{mark} ")


def _share_that_fits(rows: list[Row], file: File, reading: Reading) -> float:
    """Of the rows, those that have the usual width. 0 if the first column cannot hold ids."""
    if (width := usual_width(rows)) < 2:
        return 0
    # Prose has commas too, but an id is short. In "q1 d1 0,5" the comma is a decimal point.
    may_be_spaced = reading.is_of_pairs and file.suffix != ".csv" and '"' not in file.head
    most_spaces = 0 if may_be_spaced else 2
    ids = sum(len(cells[0].split()) <= most_spaces + 1 for _, cells in rows)
    has_name = any(usual_names(cells, reading) for _, cells in rows if len(cells) > 1)
    if 2 * ids <= len(rows) and not has_name:
        return 0
    return sum(len(cells) >= width and not any(cells[width:]) for _, cells in rows) / len(rows)


def _first_rows(file: File, separator: str, reading: Reading) -> list[Row]:
    lines = file.head.split("\n")
    if separator == SPACES:
        rows = _spaced_rows(lines, reading)
    else:
        rows = enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True), 1)
    return list(islice(filled_rows(rows, reading), ROWS_LOOKED_AT))


def _spaced_rows(lines: Iterable[str], reading: Reading) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if COMMENT.match(line.lstrip()):
            continue
        if reading.noun == "result" and (result := _RESULT.fullmatch(line)):
            yield number, result[1].split()
        elif "\t" in line.strip() and not _MIXED.fullmatch(line):
            # Several tabs may line the columns up, but one at the end leaves a grade blank.
            *cells, last = line.split("\t")
            yield number, [*(_unquoted(cell) for cell in cells if cell.strip()), _unquoted(last)]
        else:
            yield number, line.split()


def _tabbed_rows(lines: Iterable[str]) -> Iterator[Row]:
    """Text between tabs is mostly unquoted, and there a stray quote would swallow later rows."""
    for number, line in enumerate(lines, 1):
        yield number, [_unquoted(cell) for cell in line.split("\t")]


def _unquoted(cell: str) -> str:
    if '"' in cell and (quoted := _QUOTED.fullmatch(cell)):
        return quoted[1].replace('""', '"')
    return cell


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


def _without_commented_rows(table: pl.DataFrame) -> pl.DataFrame:
    """An id may begin with "#", unless the id without it is in use. A query always may."""
    if table.is_empty() or table.columns[1] in QUERIES:
        return table
    ids = table.to_series(1)
    return table.filter(~(ids.str.starts_with("#") & ids.str.slice(1).is_in(ids.implode())))


def _tidy_table(file: File, reading: Reading) -> pl.DataFrame | None:
    """What `records` would give, some thirty times as fast, if no row needs a closer look."""
    separator = _separator(file, reading)
    rows = _first_rows(file, separator, reading)
    if not rows or file.encoding != "utf-8" or _SEP_LINE.match(file.head):
        return None
    # Polars maps a file, which is quicker than reading all of it into memory.
    source: Path | bytes = file.path.absolute() if file.is_plain else file.data()
    signs = _signs_in([source] if isinstance(source, bytes) else file.chunks())
    if '"' in signs or _LONE_RETURN in signs:
        return None
    outline = outline_of(rows, file, reading)
    if separator == SPACES:
        if " " not in signs and "\t\t" not in file.head:
            separator = "\t"
        elif "\t" in signs or re.search(r"(?m)^ | $|  ", file.head):
            source = _singly_spaced(source if isinstance(source, bytes) else file.data())
    schema = {name: pl.Float64 if name in reading.numbers else pl.String for name in outline.names}
    with suppress(pl.exceptions.PolarsError):
        table = pl.read_csv(
            source,
            glob=False,
            has_header=False,
            separator=separator,
            quote_char=None,
            schema=schema,
            skip_lines=outline.first_line - 1,
        ).with_row_index(LINE, outline.first_line)
        if _NOT_ASCII in signs or (separator != " " and " " in signs):
            table = table.with_columns(pl.col(pl.String).str.strip_chars().replace("", None))
        if any(table.null_count().row(0)):
            table = table.filter(pl.any_horizontal(pl.exclude(LINE).is_not_null()))
        first_cells = table[outline.names[0]].cast(pl.String)
        has_comments = signs & {"#", "`"} and first_cells.str.contains("^[#`]").any()
        repeats_header = outline.header and (first_cells == outline.header[0]).any()
        if not (any(table.null_count().row(0)) or has_comments or repeats_header):
            return table
    return None


def _signs_in(chunks: Iterable[bytes]) -> set[str]:
    """Which of the characters that need care a file has."""
    signs: set[str] = set()
    lone_returns, last = 0, b""
    for chunk in chunks:
        signs.update(sign for sign in '"\t #`' if sign not in signs and sign.encode() in chunk)
        if not chunk.isascii():
            signs.add(_NOT_ASCII)
        if last == b"\r" or b"\r" in chunk:
            lone_returns += chunk.count(b"\r") - (last + chunk).count(b"\r\n")
        last = chunk[-1:]
    return signs | {_LONE_RETURN} if lone_returns else signs


def _singly_spaced(data: bytes) -> bytes:
    """Columns that are lined up by spaces and tabs get a single space between them."""
    data = data.replace(b"\t", b" ").replace(b"\r\n", b"\n")
    while b"  " in data:
        data = data.replace(b"  ", b" ")
    return data.replace(b"\n ", b"\n").replace(b" \n", b"\n").strip(b" ")
