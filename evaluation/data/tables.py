"""Judgments or a run as a table: from a spreadsheet, JSON, nested mappings or a data frame."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import polars as pl

from engine.errors import InputError, some, suggestion
from engine.formats.contract import Wanted, field_name, formats, recognised
from engine.formats.files import File

COLUMN_NAMES = {
    "topic": ("topic_id", "qid", "q_id", "query_id", "queryid", "query_num", "topic", "query"),
    "document": (
        *("document_id", "docno", "doc_no", "docid", "doc_id", "corpus_id", "pid"),
        *("document", "doc", "id"),
    ),
    "grade": (
        "grade",
        "relevance",
        "rel",
        "relevant",
        "label",
        "judgment",
        "judgement",
        "rating",
        "score",
    ),
    "score": ("score", "sim", "similarity"),
    "rank": ("rank", "position"),
    "assessor": ("assessor", "judge", "annotator", "rater"),
}
_ALL_NAMES = frozenset(name for names in COLUMN_NAMES.values() for name in names)
_TABLE_SUFFIXES = (".csv", ".xlsx", ".xlsm", ".parquet", ".pq", ".json", ".jsonl", ".ndjson")


def is_table(file: File) -> bool:
    """Whether it needs more than splitting at whitespace."""
    if file.suffix in _TABLE_SUFFIXES:
        return True
    lines = [line.strip() for line in file.head[:4096].split("\n")[:20] if line.strip()]

    def is_header(line: str) -> bool:
        names = (field_name(cell.strip('" ')) for cell in re.split("[,;|\t]", line))
        return len(_ALL_NAMES.intersection(names)) > 1

    separated = sum(bool(re.fullmatch(r"[^\s,;]+( ?[,;] ?[^\s,;]*)+", line)) for line in lines)
    begins_marked = bool(re.match(r'\s*(\{\s*"|\[\s*\{|"[^"\n]*"[,;\t])', file.head))
    return 2 * separated > len(lines) or begins_marked or any(map(is_header, lines))


def read_table(
    file: File, value: str, chosen: Iterable[str] = (), format_name: str = ""
) -> pl.DataFrame:
    """A `line` column and text columns: named as in a header, or else "0", "1" and so on."""
    from engine.formats import json_records
    from engine.formats.columns import as_text

    wanted = Wanted("row", _ALL_NAMES | set(map(field_name, chosen)))
    named = formats().get("csv" if format_name == "tsv" else format_name)
    format = named or recognised(file) or formats()["csv"]
    if format.name == "json" and _is_nested(content := json_records.load(file)):
        return of_mapping(content, value)
    records = list(format.records(file, wanted))
    names = list(dict.fromkeys(name for record in records for name in record.fields))
    is_unnamed = names == [str(number) for number in range(1, len(names) + 1)]
    columns = {
        str(int(name) - 1) if is_unnamed else f"{name} " if name.isdecimal() else name: [
            as_text(record.fields.get(name)) for record in records
        ]
        for name in names
        if name != "line"
    }
    table = pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))
    return table.with_columns(
        line=pl.Series([record.line for record in records], dtype=pl.Int64)
    ).select("line", *columns)


def _is_nested(content: Any) -> bool:
    """Whether it maps topics to their documents."""
    if not isinstance(content, dict) or _ALL_NAMES.intersection(map(str.lower, content)):
        return False
    return not any(
        isinstance(each, list) and each and isinstance(each[0], dict) for each in content.values()
    )


def in_memory(data: Any, value: str) -> pl.DataFrame:
    """From {topic: {document: value}}, or a data frame."""
    if isinstance(data, Mapping):
        return of_mapping(data, value)
    if not hasattr(data, "columns"):
        raise InputError(f"Expected a path, a mapping or a data frame, not {type(data).__name__}.")
    return _of_columns({str(name): data[name].to_list() for name in data.columns})


def of_mapping(data: Mapping[Any, Any], value: str) -> pl.DataFrame:
    rows = [(topic, *pair) for topic, pairs in data.items() for pair in _pairs(topic, pairs, value)]
    return _of_columns(
        {role: [row[n] for row in rows] for n, role in enumerate(("topic", "document", value))}
    )


def _pairs(topic: Any, pairs: Any, value: str) -> list[Any]:
    """Bare ids are all relevant if they are judgments, and in order if they are a run."""
    if isinstance(pairs, str) or not isinstance(pairs, Iterable):
        raise InputError(f"Topic '{topic}' needs a list of documents, or a {value} for each.")
    items = pairs.items() if isinstance(pairs, Mapping) else pairs
    return [
        item
        if isinstance(item, tuple | list) and len(item) == 2
        else (item, 1 if value == "grade" else -place)
        for place, item in enumerate(items)
    ]


def _of_columns(columns: Mapping[str, list[Any]]) -> pl.DataFrame:
    from engine.formats.columns import as_text

    texts = {field_name(name): list(map(as_text, values)) for name, values in columns.items()}
    table = pl.DataFrame(texts, schema=dict.fromkeys(texts, pl.String)).drop("line", strict=False)
    return table.select((-1 - pl.int_range(pl.len())).alias("line"), pl.all())


def column_for(role: str, names: Sequence[str], chosen: str | None = None) -> str | None:
    """The column that was chosen for a role, or else the one with a usual name."""
    if chosen is None:
        return next((name for name in COLUMN_NAMES[role] if name in names), None)

    if field_name(chosen) not in names:
        raise InputError(f"There is no column '{chosen}'. {suggestion(chosen, names)}")
    return field_name(chosen)


def with_header_applied(table: pl.DataFrame) -> pl.DataFrame:
    """For whitespace-separated columns whose first row names them."""
    names = [str(cell).lower().replace("-", "_") for cell in table.drop("line").row(0)]
    if len(_ALL_NAMES.intersection(names)) < 2 or len({"line", *names}) <= len(names):
        return table
    return table.slice(1).rename(dict(zip(table.columns[1:], names, strict=True)))


def missing_columns(
    origin: object, roles: str, names: Sequence[str], remedy: str = ""
) -> InputError:
    found = some([name for name in names if name != "line"], 20)
    return InputError(f"{origin} needs the columns {roles}. It has: {found}.{remedy}")
