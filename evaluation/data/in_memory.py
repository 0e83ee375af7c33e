"""Judgments or a run given from Python: nested mappings, or a data frame."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from engine.errors import InputError

COLUMN_NAMES = {
    "topic": ("topic", "topic_id", "qid", "q_id", "query_id", "queryid", "query"),
    "document": ("document", "document_id", "doc", "docno", "docid", "doc_id", "corpus_id", "pid"),
    "grade": ("grade", "relevance", "rel", "label", "score"),
    "score": ("score",),
}


def column_for(role: str, names: list[str]) -> str | None:
    """Which of the names is the usual one for a topic, a document, a grade or a score."""
    by_spelling = {str(name).lower().replace("-", "_").replace(" ", "_"): name for name in names}
    return next((by_spelling[name] for name in COLUMN_NAMES[role] if name in by_spelling), None)


def triples(data: Any, value: str) -> pl.DataFrame:
    """The columns line, topic, document and `value`, from {topic: {document: value}} or a frame."""
    roles = ("topic", "document", value)
    if isinstance(data, Mapping):
        rows = [(topic, *pair) for topic, pairs in data.items() for pair in _pairs(pairs, value)]
        columns = [[row[number] for row in rows] for number in range(3)]
    else:
        names = list(data.columns)
        chosen = [column_for(role, names) for role in roles]
        if None in chosen:
            raise InputError(
                f"The data frame needs the columns {', '.join(roles)}. It has: "
                f"{', '.join(map(str, names))}."
            )
        columns = [data[name].to_list() for name in chosen]
    texts = {role: list(map(_text, column)) for role, column in zip(roles, columns, strict=True)}
    return pl.DataFrame(texts, schema=dict.fromkeys(roles, pl.String)).with_row_index("line", 1)


def _pairs(pairs: Any, value: str) -> list[Any]:
    """Bare ids are all relevant if they are judgments, and in order if they are a run."""
    items = pairs.items() if isinstance(pairs, Mapping) else pairs
    return [
        item if isinstance(item, tuple | list) else (item, 1 if value == "grade" else -place)
        for place, item in enumerate(items)
    ]


def _text(value: Any) -> str:
    return str(int(value) if isinstance(value, bool) else value)
