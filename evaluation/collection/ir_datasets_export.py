"""`irds:NAME`: a data set of ir_datasets, written once to the cache in a format that we read."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, get_args, get_type_hints

lazy import ir_datasets

from engine.formats.source import Source
from engine.formats.stored import value_text
from engine.support.cache import cached
from engine.support.errors import InputError, counted, some
from engine.support.extras import require_extra
from engine.support.hashes import file_hash, value_hash

PREFIX = "irds:"
EXCLUDED = -100
"""BRIGHT's grade for a document that is taken out of a topic's ranking before it is scored."""
ID_FIELDS = {"documents": "doc_id", "topics": "query_id"}
_NOTES = "notes.json"

Row = dict[str, Any]


def load_dataset(name: str) -> Any:
    require_extra("datasets", "ir_datasets", f"{PREFIX}{name}")
    with _failures_explained(name):
        try:
            return ir_datasets.load(name)
        except KeyError:
            raise InputError(
                f"ir_datasets has no '{name}'. Its catalogue is at ir-datasets.com."
            ) from None


@contextmanager
def _failures_explained(name: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"{PREFIX}{name} needs a package that is not installed. Install it with pip. "
            f"ir_datasets says: {error}"
        ) from None
    except (OSError, RuntimeError) as error:
        reason = str(error).partition("\n")[0][:200]
        raise InputError(
            f"ir_datasets could not supply {name}: {reason}. Offline, put its files under "
            "$IR_DATASETS_HOME."
        ) from None


@dataclass(frozen=True)
class Export:
    """One part of a data set. Each is cached alone, so that other topics need no new documents."""

    dataset: str
    part: str
    id: str | None = None
    """The field that the user chose as the id."""
    fields: tuple[str, ...] = ()
    """Those that are searched in place of the default text."""
    has_title: bool = False
    """Whether the records have a title and a text, which then stand for the default text."""
    one_grade_per_pair: bool = False
    notes: tuple[str, ...] = ()
    """For the user. Writing the part may add more."""

    @property
    def file_name(self) -> str:
        return f"{self.part}.jsonl"

    def applied_to(self, source: Source) -> Source:
        """Names the id and the text, since a stored column may have one of their usual names."""
        return replace(source, id=self.id or "id", fields=self.fields or self._default_fields)

    @property
    def _default_fields(self) -> tuple[str, ...]:
        return ("title", "text") if self.has_title else ("text",)

    def folder(self) -> Path:
        key = value_hash(astuple(self), version("ir_datasets"), file_hash(Path(__file__)))
        return cached("collections", key, self._write, lambda folder: folder)

    def _write(self, folder: Path) -> None:
        dataset = load_dataset(self.dataset)
        notes = list(self.notes)
        with _failures_explained(self.dataset):
            if self.part == "documents":
                rows = self._text_rows(dataset.docs_iter(), notes)
            elif self.part == "topics":
                rows = self._text_rows(dataset.queries_iter(), notes)
            else:
                rows = self._judgment_rows(dataset.qrels_iter(), notes)
            with (folder / self.file_name).open("w", encoding="ascii") as file:
                file.writelines(json.dumps(row) + "\n" for row in rows)
        (folder / _NOTES).write_text(json.dumps(notes))

    def _text_rows(self, records: Iterable[Any], notes: list[str]) -> Iterator[Row]:
        seen, repeated = set(), []
        for record in records:
            id = getattr(record, self.id or ID_FIELDS[self.part])
            if id in seen:
                repeated.append(str(id))
                continue
            seen.add(id)
            row = self._texts(record) | {self.id or "id": id}
            yield row | self._columns(record, row) if self.part == "documents" else row
        if repeated:
            ids = list(dict.fromkeys(repeated))
            notes.append(
                f"{PREFIX}{self.dataset} repeats {counted(len(ids), 'id')} among its {self.part}: "
                f"{some(ids)}. The first record with each id is kept, and "
                f"{counted(len(repeated), 'later one')} left out."
            )

    def _texts(self, record: Any) -> Row:
        if not self.fields and not self.has_title:
            return {"text": str(record.default_text())}
        fields = self.fields or self._default_fields
        return {field: _text_in(getattr(record, field)) for field in fields}

    def _columns(self, record: Any, row: Row) -> Row:
        """A document's other fields. Its own text is one, if the default text says more."""
        columns = {}
        for field, value in record._asdict().items():
            if field == (self.id or ID_FIELDS[self.part]):
                continue
            if field not in row:
                columns[field] = _plain(value)
            elif _text_in(value) != row[field]:
                columns[f"field_{field}"] = _plain(value)
        return columns

    def _judgment_rows(self, qrels: Iterable[Any], notes: list[str]) -> Iterator[Row]:
        graded = [((qrel.query_id, qrel.doc_id), qrel.relevance) for qrel in qrels]
        if self.one_grade_per_pair:
            # As in the AP of TREC's ndeval, what is relevant to any subtopic is relevant.
            highest: dict[tuple[str, str], int] = {}
            for pair, grade in graded:
                highest[pair] = max(grade, highest.get(pair, grade))
            graded = list(highest.items())
            notes.append(
                f"{PREFIX}{self.dataset} judges subtopics or passages. For each topic, a document "
                "gets the highest of its grades."
            )
        for (topic, document), grade in graded:
            yield {"topic": topic, "document": document, "grade": grade}


def notes_on(folder: Path) -> list[str]:
    """What an export changed."""
    return list(json.loads((folder / _NOTES).read_text()))


def text_fields(kind: Any, part: str) -> list[str]:
    """The fields of a class of records that hold text, other than the id."""
    types = get_type_hints(kind)
    others = (field for field in kind._fields if field != ID_FIELDS[part])
    return [field for field in others if _holds_text(types.get(field, str))]


def _holds_text(annotation: Any) -> bool:
    """True of `str`, and of lists and records with one inside, such as a paper's sections."""
    if hasattr(annotation, "_fields"):
        return any(map(_holds_text, get_type_hints(annotation).values()))
    return annotation is str or any(map(_holds_text, get_args(annotation)))


def _plain(value: Any) -> Any:
    """As JSON can hold it, with the names of a nested record's fields."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return value_text(value)


def _text_in(value: Any) -> str:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return "\n".join(filter(None, map(_text_in, value)))
    return value if isinstance(value, str) else ""
