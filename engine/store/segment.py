"""A segment: a batch of documents in order of id, kept as files of arrays.

Field number n of segment S has `S.n.words.arrow` and an `S.n.<array>.npy` for each
array of an `InvertedField` and of its stored text. The ids are in `S.ids.arrow`, and a checksum of
each file is in `S.checksums.json`, which an older segment lacks. Stored columns, if there are any,
are in `S.cells.npy` and `S.cell_starts.npy`.
"""

import json
import uuid
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from whoosh.codec.base import Segment
from whoosh.filedb.filestore import FileStorage

from engine.formats.outline import OUTLINE
from engine.formats.stored import (
    STORED,
    Value,
    as_cells,
    values_in,
)
from engine.store.codec import ArrayCodec
from engine.store.column_terms import invert_column, whoosh_name
from engine.store.damage import DamageError, checksum, is_ascending, is_consistent, reading
from engine.store.inversion import InvertedField, invert, invert_ids
from engine.store.stored_columns import (
    COLUMN_ARRAYS,
    CheckedArray,
    StoredColumns,
)
from engine.support.array_files import load_array, load_bytes
from engine.support.arrays import Ints
from engine.support.strings import unpack

FORMAT_VERSION = 2
"""Format 1 stored no columns, and split text into words by other rules."""
FIELD_ARRAYS = ("starts", "documents", "counts", "lengths", "position_starts", "positions")
TEXT_ARRAYS = ("text", "text_starts")
IDS, WORDS, CHECKSUMS = "ids.arrow", "words.arrow", "checksums.json"


class ArraySegment(Segment):
    """A segment's entry in Whoosh's table of contents. It is pickled, so it holds plain values."""

    # A segment of format 1 was pickled without these two.
    format = 1
    columns: Sequence[str] = ()

    def __init__(self, fields: list[str], size: int, columns: Sequence[str] = ()) -> None:
        # Not Whoosh's own naming: it draws on `random`, so a seeded program would reuse names.
        self.indexname, self.segid = "MAIN", uuid.uuid4().hex
        self.fields = fields
        self.size = size
        self.deleted: set[int] = set()
        self.format = FORMAT_VERSION
        self.columns = list(columns)

    @property
    def is_outdated(self) -> bool:
        return self.format < FORMAT_VERSION

    def codec(self) -> ArrayCodec:
        def contents(storage: FileStorage) -> _WhooshContents:
            return _WhooshContents(SegmentFiles(Path(storage.folder), self))

        return ArrayCodec(contents)

    def doc_count_all(self) -> int:
        return self.size

    def deleted_count(self) -> int:
        return len(self.deleted)

    def deleted_docs(self) -> Iterator[int]:
        return iter(self.deleted)

    def is_deleted(self, docnum: int) -> bool:
        return docnum in self.deleted

    def delete_document(self, docnum: int, delete: bool = True) -> None:
        (self.deleted.add if delete else self.deleted.discard)(int(docnum))


class SegmentFiles:
    """A segment's arrays. All are opened at once, so that a later commit cannot take them away.

    Each is checked for damage before it is used, so that an update need not read them.
    """

    def __init__(self, folder: Path, segment: ArraySegment) -> None:
        self.segment, self._folder = segment, folder
        self._checksums = self._read_checksums()
        self.ids = self._strings(IDS, self._read_bytes(IDS))
        if len(self.ids) != segment.size:
            raise self._damaged(IDS)
        self._packed_words: dict[str, Ints] = {}
        self._arrays: dict[str, dict[str, Ints]] = {}
        for number, field in enumerate(segment.fields):
            self._packed_words[field] = self._read_bytes(f"{number}.{WORDS}")
            self._arrays[field] = {
                name: self._read_array(f"{number}.{name}.npy")
                for name in (*FIELD_ARRAYS, *TEXT_ARRAYS)
            }
        self._sound: set[str] = set()
        arrays = {
            name: self._read_checked(f"{name}.npy") for name in COLUMN_ARRAYS if segment.columns
        }
        self.columns = StoredColumns(list(segment.columns), segment.size, arrays)

    def __reduce__(self) -> Any:
        """A worker opens it again."""
        return SegmentFiles, (self._folder.resolve(), self.segment)

    def _read_checksums(self) -> dict[str, Any] | None:
        path = path_of(self._folder, self.segment, CHECKSUMS)
        with reading(self._folder, path.name):
            if self.segment.is_outdated and not path.exists():
                return None
            return dict(json.loads(path.read_bytes()))

    def _read_bytes(self, name: str) -> Ints:
        path = path_of(self._folder, self.segment, name)
        with reading(self._folder, path.name):
            return load_bytes(path)

    def _strings(self, name: str, packed: Ints) -> pl.Series:
        with reading(self._folder, path_of(self._folder, self.segment, name).name):
            data = packed.tobytes()
            self._check(name, data)
            strings = pl.read_ipc(data).to_series()
            if self._checksums is None and not is_ascending(strings):
                raise self._damaged(name)
            return strings

    def _read_array(self, name: str) -> Ints:
        path = path_of(self._folder, self.segment, name)
        with reading(self._folder, path.name):
            return load_array(path)

    def _read_checked(self, name: str) -> CheckedArray:
        checksums = (self._checksums or {}).get(name)
        # Not a method, which would tie the files into a cycle and keep them open for longer.
        damaged = partial(_damage, self._folder, self.segment, name)
        return CheckedArray(self._read_array(name), checksums, damaged)

    def _check(self, name: str, content: bytes | Ints) -> None:
        if self._checksums is not None and self._checksums.get(name) != checksum(content):
            raise self._damaged(name)

    def _damaged(self, name: str) -> DamageError:
        return _damage(self._folder, self.segment, name)

    def _array(self, field: str, name: str) -> Ints:
        """Once it is known to be sound. With no checksums, a field's arrays must agree."""
        arrays = self._arrays[field]
        checked = "*" if self._checksums is None else name
        file = f"{self.segment.fields.index(field)}.{checked}.npy"
        if file not in self._sound:
            with reading(self._folder, self.segment.segment_id()):
                self._check(file, arrays[name])
                if self._checksums is None and not is_consistent(arrays):
                    raise self._damaged(file)
            self._sound.add(file)
        return arrays[name]

    def _words(self, field: str) -> pl.Series:
        name = f"{self.segment.fields.index(field)}.{WORDS}"
        return self._strings(name, self._packed_words[field])

    def check(self) -> None:
        """Reads every array of the searched fields, to report any damage."""
        for number, (field, arrays) in enumerate(self._arrays.items()):
            if self._checksums is None:
                self._words(field)
            else:
                self._check(f"{number}.{WORDS}", self._packed_words[field].tobytes())
            for name in arrays:
                self._array(field, name)

    def inverted(self, field: str) -> InvertedField:
        """Its vocabulary is read into memory, and stays there only while the caller holds it."""
        if self.segment.is_outdated:
            return self._inverted_anew[field]
        postings = {name: self._array(field, name) for name in FIELD_ARRAYS}
        return InvertedField(self._words(field), **postings)

    @cached_property
    def _inverted_anew(self) -> dict[str, InvertedField]:
        """An outdated segment's words are not those that a query now has."""
        return {field: invert(self.texts(field)) for field in self.segment.fields}

    def lengths(self, field: str) -> Ints:
        """The number of words in each document's field."""
        if self.segment.is_outdated:
            return self._inverted_anew[field].lengths
        return self._array(field, "lengths")

    @cached_property
    def _texts(self) -> dict[str, tuple[Ints, Ints]]:
        return {
            field: (self._array(field, "text"), self._array(field, "text_starts"))
            for field in self.segment.fields
        }

    def stored(self, document: int) -> dict[str, Value]:
        """A document's id, searched fields and stored columns."""
        names = (name for name in self.segment.columns if name != OUTLINE)
        values = {name: self.columns.value(name, document) for name in names}
        present = {name: value for name, value in values.items() if value is not None}
        return {"id": self.ids[document], **self.searched(document), **present}

    def searched(self, document: int) -> dict[str, str]:
        texts = {
            field: text[starts[document] : starts[document + 1]].tobytes()
            for field, (text, starts) in self._texts.items()
        }
        try:
            return {field: texts[field].decode() for field in texts}
        except UnicodeDecodeError:  # only in a segment with no checksums
            raise self._damaged("*.text.npy") from None

    def texts(self, field: str) -> pl.Series:
        with reading(self._folder, f"the text of {self.segment.segment_id()}"):
            return unpack(*self._texts[field])

    def cells(self, name: str) -> pl.Series:
        """Those of a stored column or, in the same form, of a searched field."""
        if name in self.segment.columns:
            return self.columns.cells(name)
        if name in self.segment.fields:
            return as_cells(self.texts(name))
        return pl.repeat(None, self.segment.size, dtype=pl.String, eager=True)

    def live_documents(self) -> pl.DataFrame:
        """As a batch that could be written again."""
        texts = {field: self.texts(field) for field in self.segment.fields}
        cells = {STORED + name: self.columns.cells(name) for name in self.segment.columns}
        return pl.DataFrame({"id": self.ids} | texts | cells)[self.live]

    @cached_property
    def live_columns(self) -> list[str]:
        """The stored columns in which some document that is not deleted has a cell."""
        names = self.segment.columns
        if not self.segment.deleted:
            return list(names)
        return [name for name in names if self.columns.is_present(name)[self.live].any()]

    @property
    def text_size(self) -> int:
        """The bytes of its searched fields."""
        return sum(len(arrays["text"]) for arrays in self._arrays.values())

    @property
    def stored_size(self) -> int:
        return self.text_size + self.columns.size_in_bytes

    def characters(self, field: str) -> Ints:
        """The number of characters in each document's field."""
        text, starts = self._texts[field]
        continuation_bytes = np.flatnonzero(text >> 6 == 0b10)
        return np.diff(starts - np.searchsorted(continuation_bytes, starts))

    def delete(self, documents: list[int]) -> None:
        """Only marks them. It takes a commit to make it last."""
        self.segment.deleted.update(documents)
        for cached in ("live", "live_columns"):
            vars(self).pop(cached, None)

    @cached_property
    def live(self) -> Ints:
        """The documents that are not deleted."""
        return np.delete(np.arange(self.segment.size, dtype=np.int32), list(self.segment.deleted))


class _WhooshContents:
    """A segment under Whoosh's names, with its stored columns among the fields."""

    def __init__(self, files: SegmentFiles) -> None:
        self._files = files
        self.fields = _WhooshFields(files)

    def stored(self, document: int) -> dict[str, Value]:
        return {whoosh_name(name): value for name, value in self._files.stored(document).items()}


class _WhooshFields(Mapping[str, InvertedField]):
    """A column is inverted only when a query names it."""

    def __init__(self, files: SegmentFiles) -> None:
        files.check()
        self._files, self._inverted = files, {"id": invert_ids(files.ids)}
        self._inverted |= {field: files.inverted(field) for field in files.segment.fields}
        self._columns = {
            whoosh_name(name): name for name in files.segment.columns if name != OUTLINE
        }
        self._names = {*self._inverted, *self._columns}

    def __getitem__(self, name: str) -> InvertedField:
        if name not in self._inverted:
            self._inverted[name] = invert_column(values_in(self._files.cells(self._columns[name])))
        return self._inverted[name]

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def path_of(folder: Path, segment: ArraySegment, name: str) -> Path:
    return folder / f"{segment.segment_id()}.{name}"


def _damage(folder: Path, segment: ArraySegment, name: str) -> DamageError:
    return DamageError(folder, f"{path_of(folder, segment, name).name} is not as it was written")
