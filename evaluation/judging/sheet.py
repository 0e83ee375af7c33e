"""The pool as a spreadsheet to fill in, and judgments as TREC qrels."""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from string import ascii_uppercase

lazy import openpyxl
lazy from openpyxl.styles import Alignment

from engine.index.queries import Queries
from engine.search import display
from engine.support.errors import InputError
from evaluation.config.config import Config
from evaluation.data.judgment_files import FINGERPRINT
from evaluation.data.judgments import Judgments
from evaluation.experiment.pooling import pooled_systems, unjudged_pairs
from evaluation.experiment.sampling import in_random_order
from evaluation.judging.search_engine import analysis_of
from evaluation.report.table import Cell, Table

_COLUMNS = {
    "topic": 10,
    "query": 30,
    "description": 30,
    "document": 18,
    "grade": 8,
    "title": 36,
    "text": 90,
    FINGERPRINT: 12,
}
"""Each column's heading, and its width in characters."""
_TEXT_CHARACTERS = 2400
"""About as many as Excel's tallest row shows."""


def write_sheet(config: Config, path: Path) -> int:
    """Writes the pairs that have no grade yet, and returns how many there are."""
    require_new(path)
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise InputError(f"{path} should end in .xlsx or .csv.")
    collection = config.collection
    if not (topics := collection.topics_to_judge):
        raise collection.section.error(
            None, "there are no topics. Name a file of `topics`, or save some in `rankbench serve`."
        )
    if config.assessors:  # so that judging from the top gives the sample that checks them
        topics = in_random_order(topics, config.protocol.seed)
    records = list(_records(config, topics))
    is_described = any(record["description"] for record in records)
    header = [name for name in _COLUMNS if name != "description" or is_described]
    rows = [[record[name] for name in header] for record in records]
    if path.suffix.lower() == ".csv":
        cells: list[list[Cell]] = [list(row) for row in rows]
        # Excel needs the byte-order mark.
        path.write_bytes(Table(header, cells).csv().encode("utf-8-sig"))
    else:
        _write_workbook(header, rows, path)
    return len(rows)


def _records(config: Config, topics: dict[str, str]) -> Iterator[dict[str, str]]:
    collection, index = config.collection, config.collection.index
    view = index.view(analysis_of(next(iter(pooled_systems(config).values()))))
    for topic, pairs in groupby(unjudged_pairs(config, topics), key=itemgetter(0)):
        marker = display.marker_for(Queries.analysed({topic: topics[topic]}, view))
        for _, id in pairs:
            yield {
                "topic": topic,
                "query": topics[topic],
                "description": collection.history.topics.descriptions.get(topic, ""),
                "document": id,
                "grade": "",
                "title": index.title_and_body(id)[0],
                "text": display.excerpt(index, id, marker, _TEXT_CHARACTERS),
                FINGERPRINT: collection.fingerprint(id) or "",
            }


def _write_workbook(header: list[str], rows: list[list[str]], path: Path) -> None:
    book = openpyxl.Workbook()
    sheet = book.active
    alignment = Alignment(wrap_text=True, vertical="top")
    for number, row in enumerate([header, *rows], 1):
        for column, text in enumerate(row, 1):
            # A workbook is XML, which cannot hold most control characters.
            storable = re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", text)
            cell = sheet.cell(number, column, storable or None)
            cell.alignment = alignment
            if text:
                cell.data_type = "s"  # text, even if it begins with "="
    for letter, name in zip(ascii_uppercase, header, strict=False):
        sheet.column_dimensions[letter].width = _COLUMNS[name]
    sheet.freeze_panes = "A2"
    book.save(path)


def qrels_text(judgments: Judgments | None) -> str:
    rows = judgments.to_frame().rows() if judgments else []
    return "".join(f"{topic} 0 {document} {grade:g}\n" for topic, document, grade in rows)


def require_new(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} exists, and may hold grades. Name another file, or move it.")
