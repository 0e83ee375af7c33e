"""From records to a table: an `id` column, and a column of text for each searched field."""

import re
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, cast

import polars as pl

from engine.errors import InputError, suggestion
from engine.formats.contract import ID_NAMES, TEXT_NAMES, Record
from engine.formats.source import Source

Documents = (
    Source
    | str
    | PathLike[str]
    | Sequence[str | PathLike[str]]
    | Iterable[Mapping[str, Any]]
    | pl.DataFrame
)


def read_documents(documents: Documents) -> pl.DataFrame:
    """A record that is repeated exactly counts once."""
    if isinstance(documents, str | PathLike):
        documents = Source(documents)
    if isinstance(documents, Source):
        return read_table(documents, "document")
    rows: list[Any]
    if isinstance(documents, pl.DataFrame):
        rows = documents.to_dicts()
    elif hasattr(documents, "notna"):  # a pandas data frame
        frame: Any = documents
        rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
    else:
        rows = list(documents)
    if rows and not isinstance(rows[0], Mapping):
        return read_table(Source([Path(row) for row in cast(list[str], rows)]), "document")
    records = [
        (None, Record(number, {str(name).lower(): value for name, value in row.items()}))
        for number, row in enumerate(rows, 1)
    ]
    return _table(records, Source("the documents given"), "document")


def read_table(source: Source, noun: str, by_position: bool = False) -> pl.DataFrame:
    """With `by_position`, the ids are 1, 2, 3, ... whatever the files say."""
    records = list(source.records())
    if by_position:
        for position, (_, record) in enumerate(records, 1):
            record.fields[(source.id or "id").lower()] = position
    return _table(records, source, noun)


def _table(
    records: Sequence[tuple[Path | None, Record]], source: Source, noun: str
) -> pl.DataFrame:
    def place(row: int) -> str:
        file, record = records[row]
        return f"{file}, line {record.line}" if file else f"{noun} {record.line}"

    if not records:
        raise InputError(f"There are no {noun}s in {source.path}.")
    rows = [record.fields for _, record in records]
    found = sorted(set().union(*rows))
    origin = str(records[0][0] or source.path)
    id_names = [source.id.lower()] if source.id else ID_NAMES
    table = pl.DataFrame(
        {"id": _column(rows, id_names, found).str.strip_chars()}
        | {
            field: _column(rows, names, found).fill_null("")
            for field, names in _searched_fields(source, found, origin).items()
        }
    )
    if (without_id := (table["id"].fill_null("") == "").arg_true()).len():
        raise InputError(
            f"{place(without_id[0])}: this {noun} has no id. Its fields are: "
            f"{', '.join(rows[without_id[0]])}. Call one 'id', or name it with the `id` key."
        )
    if table["id"].n_unique() < table.height:
        table = table.with_row_index("_row").unique(
            table.columns, keep="first", maintain_order=True
        )
        if (clashes := table.filter(pl.col("id").is_duplicated())).height:
            id = clashes["id"][0]
            first, second = clashes.filter(id=id)["_row"][:2]
            raise InputError(
                f"Two different {noun}s have the id '{id}': {place(first)} and {place(second)}. "
                "Give each its own id."
            )
    return table.drop("_row", strict=False)


def _searched_fields(source: Source, found: list[str], origin: str) -> dict[str, Sequence[str]]:
    """Each field of the table, and the names under which records may hold it."""
    if source.fields is None:
        usual = {"title": ("title",), "text": TEXT_NAMES}
        if fields := {field: names for field, names in usual.items() if {*names} & {*found}}:
            return dict(fields)
        raise InputError(
            f"{origin} has no field called title or text. Its fields are: {', '.join(found)}. "
            "Choose among them with the `fields` key."
        )
    chosen: dict[str, Sequence[str]] = {}
    for name in map(str.lower, source.fields):
        if name not in found:
            raise InputError(f"{origin} has no field '{name}'. {suggestion(name, found)}")
        # Whoosh keeps some spellings of a field's name for itself.
        field = re.sub(r"\W", "_", name).lstrip("_")
        chosen[field if field not in ("", "id") else f"field_{field}"] = (name,)
    return chosen


def _column(rows: list[dict[str, Any]], names: Sequence[str], found: list[str]) -> pl.Series:
    """Each record's value under the first of the names that it fills."""
    column = pl.Series([None] * len(rows), dtype=pl.String)
    for name in names:
        if name in found:
            values = [row.get(name) for row in rows]
            try:
                filled = pl.Series(values, dtype=pl.String)
            except (TypeError, UnicodeEncodeError):
                filled = pl.Series([_text(value) for value in values], dtype=pl.String)
            column = column.fill_null(filled.replace("", None))
    return column


def _text(value: Any) -> str | None:
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return "\n".join(_text(item) or "" for item in value)
    # JSON can spell half of a surrogate pair, which no encoding can store.
    return None if value is None else str(value).encode(errors="replace").decode()
