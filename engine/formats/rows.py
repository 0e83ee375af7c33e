"""From a table's rows to records: finds the header, if there is one, below any title."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from engine.formats.contract import Record, Wanted, field_name
from engine.formats.files import File

Row = tuple[int, list[str]]
"""A line's number, and its cells."""

ROWS_LOOKED_AT = 30


def records_of(rows: Iterable[Row], file: File, wanted: Wanted) -> Iterator[Record]:
    """Without a header, the columns are called "1", "2" and so on."""
    filled = (
        (line, [cell.strip() for cell in cells])
        for line, cells in rows
        if any(map(str.strip, cells))
    )
    first_rows = list(islice(filled, ROWS_LOOKED_AT))
    if not first_rows:
        return
    start, has_header = _start(first_rows, wanted)
    header = first_rows[start][1] if has_header else None
    width = _used(header) if header else _widest(first_rows[start:])
    names = list(map(field_name, header[:width])) if header else [str(n + 1) for n in range(width)]
    for name, count in Counter(names).items():
        if count > 1 and name in wanted.names:
            raise file.error(first_rows[start][0], f"two columns are called '{name}'. Rename one")
    for line, cells in chain(first_rows[start + has_header :], filled):
        if cells == header or (cells[0].startswith(("# ", "```")) and _used(cells) < max(width, 2)):
            continue
        if len(cells) < width or _used(cells) > width:
            raise file.error(
                line,
                f"this row has {len(cells)} cells, and the table has {width} columns. Put "
                "quotes around a text that holds the separator, and remove rows that are not data",
            )
        fields = dict(zip(names, cells, strict=False))
        fields.pop("", None)
        yield Record(line, fields)


def header_strength(cells: list[str], wanted: Wanted) -> int:
    """How many of the cells are usual names for a column."""
    return sum(len(cell) < 50 and field_name(cell) in wanted.names for cell in cells)


def usual_width(rows: list[Row]) -> int:
    widths = Counter(_used(cells) for _, cells in rows)
    return max(widths, key=lambda width: (width > 1, widths[width], width), default=0)


def _widest(rows: list[Row]) -> int:
    """The columns in use among the rows that have the usual number of cells."""
    usual = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    return max(_used(cells) for _, cells in rows if len(cells) == usual)


def _used(cells: list[str]) -> int:
    return max((number for number, cell in enumerate(cells, 1) if cell), default=0)


def _start(rows: list[Row], wanted: Wanted) -> tuple[int, bool]:
    """The row at which the table starts, and whether that is a header."""
    width = usual_width(rows)
    strengths = [
        header_strength(cells, wanted) * (_used(cells) >= min(width, 2)) for _, cells in rows
    ]
    start = next((n for n, (_, cells) in enumerate(rows) if not _is_title(cells, width)), 0)
    strongest = strengths.index(max(strengths))
    # One usual name further down is more likely a text, such as "content", than a header.
    is_named = max(strengths) > 1 or (
        max(strengths) == 1 and strongest == start and not _has_digit(rows[start][1][0])
    )
    if wanted.header is not False and is_named:
        return strongest, True
    if wanted.header is not None:
        return start, wanted.header
    return start, _looks_like_names(rows[start][1], [cells for _, cells in rows[start + 1 :]])


def _is_title(cells: list[str], width: int) -> bool:
    """A lone cell above a wider table, unless it could be the id of an empty record."""
    return _used(cells) == 1 < width and (
        len(cells) == 1 or " " in cells[0] or not _has_digit(cells[0])
    )


def _looks_like_names(first: list[str], others: list[list[str]]) -> bool:
    """Short words without digits, above rows that are unlike that."""

    def is_name(cell: str) -> bool:
        return bool(re.fullmatch(r"[^\W\d]+([ _-][^\W\d]+){0,2}|", cell))

    return (
        bool(others)
        and all(map(is_name, first))
        and not any(all(map(is_name, cells)) for cells in others)
    )


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
