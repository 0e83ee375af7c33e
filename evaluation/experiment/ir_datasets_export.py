"""`irds:NAME`: a collection of ir_datasets, written once to the cache in formats that we read."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from engine.cache import cached
from engine.errors import InputError
from engine.extras import require_extra
from engine.hashes import value_hash

PREFIX = "irds:"
# In these, each topic is also a document, and BEIR's figures leave that one out.
_SELF_MATCHING = ("beir/arguana", "beir/quora")


@dataclass(frozen=True)
class IrDataset:
    name: str

    def _load(self) -> Any:
        require_extra("datasets", "ir_datasets", f"{PREFIX}{self.name}")
        import ir_datasets

        try:
            return ir_datasets.load(self.name)
        except KeyError:
            raise InputError(
                f"ir_datasets has no '{self.name}'. Its catalogue is at ir-datasets.com."
            ) from None

    def keys(self) -> dict[str, Any]:
        """Those of a collection file for the export."""
        dataset = self._load()
        if not dataset.has_docs():
            raise InputError(f"{PREFIX}{self.name} has no documents.")
        parts = {
            "documents": True,
            "topics": dataset.has_queries(),
            "judgments": dataset.has_qrels(),
        }
        files = {key: f"{key}.jsonl" for key, is_there in parts.items() if is_there}
        return files | {"exclude_self": self.name.startswith(_SELF_MATCHING)}

    def unpacked(self) -> Path:
        key = value_hash(self.name, version("ir_datasets"))
        return cached("collections", key, self._export, lambda folder: folder)

    def _export(self, folder: Path) -> None:
        dataset = self._load()
        try:
            _write(folder / "documents.jsonl", map(_document, dataset.docs_iter()))
            if dataset.has_queries():
                topics = (
                    {"id": topic.query_id, "text": _default_text(topic)}
                    for topic in dataset.queries_iter()
                )
                _write(folder / "topics.jsonl", topics)
            if dataset.has_qrels():
                rows = (
                    {"topic": row.query_id, "document": row.doc_id, "grade": row.relevance}
                    for row in dataset.qrels_iter()
                )
                _write(folder / "judgments.jsonl", rows)
        except (OSError, RuntimeError) as error:
            raise InputError(
                f"ir_datasets could not supply {self.name}: {str(error).splitlines()[0][:200]}. "
                "Offline, put its files under $IR_DATASETS_HOME."
            ) from None


def _document(document: Any) -> dict[str, str]:
    title, text = getattr(document, "title", None), getattr(document, "text", None)
    if isinstance(title, str) and isinstance(text, str):
        return {"id": document.doc_id, "title": title, "text": text}
    return {"id": document.doc_id, "text": _default_text(document)}


def _default_text(record: Any) -> str:
    return str(record.default_text() if hasattr(record, "default_text") else record[1])


def _write(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    with path.open("w", encoding="ascii") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
