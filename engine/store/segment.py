"""A segment: a batch of documents in order of id, kept as files of arrays.

Field number n of segment S has `S.n.words.arrow` and a memory-mapped `S.n.<array>.npy` for each
array of an `InvertedField` and of its stored text. The ids are in `S.ids.arrow`.
"""

import uuid
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl
from whoosh.codec.base import Segment
from whoosh.filedb.filestore import FileStorage

from engine.arrays import Ints, starts_of
from engine.errors import InputError
from engine.store.codec import ArrayCodec
from engine.store.inversion import InvertedField, invert, invert_ids

FIELD_ARRAYS = ("starts", "documents", "counts", "lengths", "position_starts", "positions")


class ArraySegment(Segment):
    """A segment's entry in Whoosh's table of contents. It is pickled, so it holds plain values."""

    def __init__(self, fields: list[str], size: int) -> None:
        # Not Whoosh's own naming: it draws on `random`, so a seeded program would reuse names.
        self.indexname, self.segid = "MAIN", uuid.uuid4().hex
        self.fields = fields
        self.size = size
        self.deleted: set[int] = set()

    def codec(self) -> ArrayCodec:
        def contents(storage: FileStorage) -> SegmentFiles:
            return SegmentFiles(Path(storage.folder), self)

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
    """A segment's arrays. All are opened at once, so that a later commit cannot take them away."""

    def __init__(self, folder: Path, segment: ArraySegment) -> None:
        self.segment = segment
        self.ids = pl.read_ipc(_path(folder, segment, "ids.arrow").read_bytes()).to_series()
        self.fields: dict[str, InvertedField] = {"id": invert_ids(self.ids)}
        self._texts: dict[str, tuple[Ints, Ints]] = {}
        for number, field in enumerate(segment.fields):
            arrays = {
                name: np.asarray(np.load(_path(folder, segment, f"{number}.{name}.npy"), "r"))
                for name in (*FIELD_ARRAYS, "text", "text_starts")
            }
            words = pl.read_ipc(_path(folder, segment, f"{number}.words.arrow").read_bytes())
            self._texts[field] = arrays.pop("text"), arrays.pop("text_starts")
            self.fields[field] = InvertedField(words.to_series(), **arrays)

    @staticmethod
    def write(folder: Path, documents: pl.DataFrame) -> ArraySegment:
        """Call this only under Whoosh's write lock: a commit deletes files it does not know."""
        if not folder.is_dir():
            raise InputError(f"A worker cannot see {folder}. Use a folder that all share.")
        documents = documents.sort("id")
        segment = ArraySegment(documents.drop("id").columns, documents.height)
        _write_strings(_path(folder, segment, "ids.arrow"), documents["id"])
        for number, field in enumerate(segment.fields):
            texts = documents[field]
            inverted = invert(texts)
            arrays = {name: getattr(inverted, name) for name in FIELD_ARRAYS}
            arrays["text"] = np.frombuffer(texts.str.join().cast(pl.Binary).item(), np.uint8)
            arrays["text_starts"] = starts_of(texts.str.len_bytes().to_numpy())
            for name, array in arrays.items():
                np.save(_path(folder, segment, f"{number}.{name}.npy"), array)
            _write_strings(_path(folder, segment, f"{number}.words.arrow"), inverted.words)
        return segment

    def stored(self, document: int) -> dict[str, str]:
        texts = {
            field: text[starts[document] : starts[document + 1]].tobytes().decode()
            for field, (text, starts) in self._texts.items()
        }
        return {"id": self.ids[document], **texts}

    def texts(self, field: str) -> list[bytes]:
        text, starts = self._texts[field]
        data = text.tobytes()
        return [data[start:end] for start, end in pairwise(starts.tolist())]

    def live_documents(self) -> pl.DataFrame:
        texts = {field: pl.Series(self.texts(field)).cast(pl.String) for field in self._texts}
        return pl.DataFrame({"id": self.ids} | texts)[self.live]

    @property
    def text_size(self) -> int:
        return sum(len(text) for text, _ in self._texts.values())

    def characters(self, field: str) -> Ints:
        """The number of characters in each document's field."""
        text, starts = self._texts[field]
        continuation_bytes = np.flatnonzero(text >> 6 == 0b10)
        return np.diff(starts - np.searchsorted(continuation_bytes, starts))

    @cached_property
    def live(self) -> Ints:
        """The documents that are not deleted."""
        return np.delete(np.arange(self.segment.size), list(self.segment.deleted))


def _path(folder: Path, segment: ArraySegment, name: str) -> Path:
    return folder / f"{segment.segment_id()}.{name}"


def _write_strings(path: Path, strings: pl.Series) -> None:
    data = strings.to_frame("value").write_ipc(None, compat_level=pl.CompatLevel.oldest())
    path.write_bytes(data.getbuffer())
