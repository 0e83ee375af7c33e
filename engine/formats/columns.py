"""Chooses the id and the searched text among the fields that records have."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from engine import limits
from engine.errors import InputError, some, suggestion
from engine.formats.contract import Wanted, field_name
from engine.formats.source import Source
from engine.formats.tables import cell_text

Rows = Sequence[dict[str, Any]]


@dataclass(frozen=True)
class Kind:
    """The usual names of the fields of documents, or of topics."""

    noun: str
    ids: tuple[str, ...]
    spare_ids: tuple[str, ...]
    """Names that mean the id only when nothing better does."""
    titles: tuple[str, ...]
    texts: tuple[str, ...]

    def wanted(self, source: Source) -> Wanted:
        chosen = {field_name(name).partition(".")[0] for name in source.fields or ()}
        texts = frozenset({*self.titles, *self.texts, *chosen})
        ids = {*self.ids, *self.spare_ids, *map(field_name, filter(None, [source.id]))}
        return Wanted(self.noun, texts | ids, texts, source.header, frozenset(ids))


DOCUMENTS = Kind(
    "document",
    ids=("id", "_id", "docno", "doc_no", "docid", "doc_id", "document_id", "corpus_id", "pid"),
    spare_ids=(),
    titles=("title", "headline"),
    texts=("text", "contents", "content", "body", "abstract", "passage"),
)
TOPICS = Kind(
    "topic",
    ids=("id", "_id", "qid", "q_id", "query_id", "queryid", "topic_id", "docno"),
    spare_ids=("num", "number", "query_number", "no", "topic"),
    titles=("title",),
    texts=("query", "query_text", "text", "contents", "question", "topic"),
)


def table_of(rows: Rows, source: Source, kind: Kind, place: Callable[[int], str]) -> pl.DataFrame:
    """An `id` column, and a column of text for each searched field."""
    found = list(dict.fromkeys(name for names in dict.fromkeys(map(tuple, rows)) for name in names))
    id_names = _id_names(source, kind, found)
    ids = _ids(rows, id_names, kind, place)
    texts = {}
    for field, names in _searched(
        source,
        kind,
        [name for name in found if name not in (*id_names, "(file)")],
        found,
        place,
    ).items():
        parts = pl.DataFrame([_column(rows, name).alias(str(n)) for n, name in enumerate(names)])
        texts[field] = parts.select(
            pl.concat_str(pl.all(), separator="\n", ignore_nulls=True)
        ).to_series()
        if len(long := (texts[field].str.len_chars() > limits.RECORD_CHARACTERS).arg_true()):
            raise InputError(
                f"{place(long[0])}: over the limit of {limits.RECORD_CHARACTERS:,} characters."
            )
    return pl.DataFrame({"id": ids} | texts)


def _id_names(source: Source, kind: Kind, found: list[str]) -> list[str]:
    if source.id:
        return [field_name(source.id)]
    usual = [name for name in kind.ids if name in found]
    spare = [name for name in (*kind.spare_ids, "1", "(file)") if name in found]
    return usual + [name for name in spare if name in ("(file)", "1")] if usual else spare[:1]


def _ids(rows: Rows, names: list[str], kind: Kind, place: Callable[[int], str]) -> pl.Series:
    ids = pl.Series("id", [None] * len(rows), dtype=pl.String)
    for name in names:
        more = _column(rows, name).str.strip_chars().replace("", None)
        if name in kind.ids and len(clashes := (ids != more).arg_true()):
            raise InputError(
                f"{place(clashes[0])}: {names[0]} and {name} differ, and each could be the id. "
                "Name the right one with the `id` key."
            )
        ids = ids.fill_null(more)
    if len(missing := ids.is_null().arg_true()):
        raise InputError(
            f"{place(missing[0])}: this {kind.noun} has no id. Its fields are: "
            f"{some(list(rows[missing[0]]), 20)}. Call one 'id', or name it with the `id` key."
            + " If the first row is not a header, say `header: false`."
            * (not names)
        )
    if names == ["1"] and 2 * ids.str.contains(r"(\s+\S+){3}").sum() > len(ids):
        raise InputError(
            f"{place(0)}: the first column should hold ids, and holds text. Add a header."
        )
    return ids


def _searched(
    source: Source, kind: Kind, others: list[str], found: list[str], place: Callable[[int], str]
) -> dict[str, list[str]]:
    """Each field of the table, and the records' fields that go into it."""
    if source.fields is not None:
        return _chosen(source.fields, found, place)
    titles, texts = (
        [name for name in usual if name in others] for usual in (kind.titles, kind.texts)
    )
    if kind is TOPICS:  # a question beside a query is its longer form, and not more of it
        texts = texts[:1] if texts[:1] != ["topic"] or others == ["topic"] else []
    unnamed = [name for name in others if name.isdecimal()]
    if "1" in found and len(unnamed) == 2 and kind is DOCUMENTS:
        titles, unnamed = [*titles, unnamed[0]], unnamed[1:]
    texts += unnamed * ("1" in found)
    if not texts and (not titles or (kind is DOCUMENTS and len(others) > len(titles))):
        raise InputError(
            f"{place(0)}: no field is called {' or '.join(kind.texts[:3])}. Its fields are: "
            f"{some(found, 20)}. Choose among them with the `fields` key."
        )
    return {field: names for field, names in [("title", titles), ("text", texts)] if names}


def _chosen(
    fields: Sequence[str], found: list[str], place: Callable[[int], str]
) -> dict[str, list[str]]:
    if len(fields) > limits.FIELDS:
        raise InputError(f"At most {limits.FIELDS} fields can be searched.")
    chosen = {}
    for name in map(field_name, fields):
        if name not in found and name.partition(".")[0] not in found:
            raise InputError(f"{place(0)}: there is no field '{name}'. {suggestion(name, found)}")
        # Whoosh keeps some spellings of a field's name for itself.
        field = re.sub(r"\W", "_", name).lstrip("_")
        chosen[field if field not in ("", "id") else f"field_{field}"] = [name]
    return chosen


def _column(rows: Rows, name: str) -> pl.Series:
    values = (
        [_nested(row, name) for row in rows] if "." in name else [row.get(name) for row in rows]
    )
    try:
        return pl.Series(values, dtype=pl.String)
    except (TypeError, UnicodeEncodeError):
        return pl.Series([as_text(value) for value in values], dtype=pl.String)


def _nested(row: dict[str, Any], name: str) -> Any:
    """`metadata.abstract` is a field within a field."""
    if name in row:
        return row[name]
    outer, _, inner = name.partition(".")
    value = row.get(outer)
    return (
        _nested({field_name(key): item for key, item in value.items()}, inner)
        if isinstance(value, dict) and inner
        else None
    )


def as_text(value: Any) -> str | None:
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return "\n".join(as_text(item) or "" for item in value)
    if value is None or value != value:  # pandas has NaN for nothing
        return None
    # JSON can spell half of a surrogate pair, which no encoding can store.
    return (
        value if isinstance(value, bytes) else cell_text(value).encode(errors="replace")
    ).decode(errors="replace")
