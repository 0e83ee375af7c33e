"""Excel workbooks."""

import io
import re
import warnings
from collections.abc import Iterator
from typing import Any

lazy import openpyxl
lazy from openpyxl.utils.escape import unescape  # Excel writes a carriage return as _x000D_

from engine.formats.cells import as_text
from engine.formats.contract import TABLES, Format, Reading, Record
from engine.formats.files import File, LimitError
from engine.formats.listing import checked_zip
from engine.formats.names import field_name
from engine.formats.rows import ROWS_LOOKED_AT, Row, filled_rows, header_among, records_of
from engine.support.errors import InputError

_SHEET_NAMES = {
    "document": "doc|corpus|pages",
    "topic": "topic|quer",
    "judgment": "judg|rel|grade",
    "result": "run|result",
}
_FORMULA = re.compile(rb"<(\w+:)?f[ >]")


class Workbook(Format):
    """The sheets with a header, or else the first with anything in it."""

    name = "xlsx"
    suffixes = (".xlsx", ".xlsm")
    holds = TABLES
    is_text = False

    def records(self, file: File, reading: Reading) -> Iterator[Record]:
        try:
            with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter
                sheets, uncalculated = _read(file)
        except LimitError:
            raise
        except Exception as error:  # a damaged workbook fails in many ways
            raise InputError(f"Cannot read {file} as an Excel workbook: {error}.") from None
        chosen = _chosen_sheets(sheets, file, reading)
        reading.unread.files += [
            f"{file}, sheet {title}: no table of {reading.noun}s."
            for title in sheets
            if title not in chosen and not re.search("|".join(_SHEET_NAMES.values()), title.lower())
        ]
        for title in chosen:
            if title in uncalculated:
                raise InputError(
                    f"{file}, sheet {title}: the formula in {uncalculated[title]} has no stored "
                    "value. Open the workbook in a spreadsheet program, and save it."
                )
            yield from records_of(sheets[title], file, reading)


def _read(file: File) -> tuple[dict[str, list[Row]], dict[str, str]]:
    """The rows of each sheet that has any, and the first formula that was never calculated."""
    zipped = checked_zip(file)
    cells = dict(_sheets(file, as_values=True))
    uncalculated: dict[str, str] = {}
    parts = (name for name in zipped.namelist() if "worksheets/" in name)
    if any(_FORMULA.search(zipped.read(name)) for name in parts):
        for title, rows in _sheets(file, as_values=False):
            for formula in (cell for row in rows for cell in row if cell.data_type == "f"):
                stored = cells[title][formula.row - 1][formula.column - 1]
                # A formula that gave an empty text is stored with the type "str".
                if stored.value is None and stored.data_type != "str":
                    uncalculated.setdefault(title, formula.coordinate)
    sheets = {title: _texts(rows) for title, rows in cells.items()}
    return {title: rows for title, rows in sheets.items() if rows}, uncalculated


def _sheets(file: File, as_values: bool) -> Iterator[tuple[str, list[Any]]]:
    book = openpyxl.load_workbook(io.BytesIO(file.data()), read_only=True, data_only=as_values)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs state them wrongly
        yield sheet.title, list(sheet.iter_rows())


def _texts(rows: list[Any]) -> list[Row]:
    """The rows that are not empty, all of one width."""
    width = max(map(len, rows), default=0)
    texts = ([as_text(unescape(as_text(cell.value) or "")) or "" for cell in row] for row in rows)
    return [
        (number, cells + [""] * (width - len(cells)))
        for number, cells in enumerate(texts, 1)
        if any(cells)
    ]


def _chosen_sheets(sheets: dict[str, list[Row]], file: File, reading: Reading) -> list[str]:
    """Sheets with one header are one table. Among different ones, a sheet's name must decide."""
    headers = {}
    for title, rows in sheets.items():
        first_rows = list(filled_rows(rows[:ROWS_LOOKED_AT], reading))
        if (header := header_among(first_rows, reading)) is not None:
            headers[title] = tuple(filter(None, map(field_name, first_rows[header][1])))
    named = [title for title in sheets if re.search(_SHEET_NAMES[reading.noun], title.lower())]
    if not headers:
        return (named or list(sheets))[:1]
    if len(set(headers.values())) == 1:
        return list(headers)
    named = [title for title in named if title in headers]
    if len({headers[title] for title in named}) != 1:
        raise InputError(
            f"{file} has several sheets that could hold the {reading.noun}s: "
            f"{', '.join(headers)}. "
            "Call them documents, topics and judgments, or save each as a file."
        )
    return named
