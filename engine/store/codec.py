"""The codec through which Whoosh's searcher reads inverted fields."""

import copy
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property, partial
from typing import Any, Protocol

import polars as pl
from whoosh.codec import base
from whoosh.matching import ListMatcher, ReadTooFar
from whoosh.reading import TermInfo, TermNotFound

from engine.store.inversion import InvertedField
from engine.support.arrays import Ints, starts_of

Term = tuple[str, bytes]


class Contents(Protocol):
    """What the codec presents: a segment, or the index as an analysis sees it."""

    @property
    def fields(self) -> Mapping[str, InvertedField]: ...

    def stored(self, document: int) -> Mapping[str, Any]: ...


class ArrayCodec(base.Codec):
    """Only reads: segments are written whole, not a document at a time."""

    def __init__(self, contents: Callable[[Any], Contents]) -> None:
        self._contents = cache(contents)

    def terms_reader(self, storage: Any, segment: base.Segment) -> base.TermsReader:
        return _Terms(self._contents(storage).fields)

    def per_document_reader(self, storage: Any, segment: base.Segment) -> base.PerDocumentReader:
        return _Documents(self._contents(storage), segment)


class _Terms(base.TermsReader):
    def __init__(self, fields: Mapping[str, InvertedField]) -> None:
        self._fields = fields
        self._words = cache(partial(_words_of, fields))
        self._texts = cache(lambda name: [w.decode(errors="replace") for w in self._words(name)])

    def _number(self, fieldname: str, text: bytes) -> int | None:
        words = self._words(fieldname)
        number = bisect_left(words, text)
        return number if words[number : number + 1] == [text] else None

    def __contains__(self, term: Term) -> bool:
        return self._number(*term) is not None

    def indexed_field_names(self) -> list[str]:
        return list(self._fields)

    def cursor(self, fieldname: str, fieldobj: Any) -> base.FieldCursor:
        return _Cursor(self._texts(fieldname))

    def terms(self) -> Iterator[Term]:
        return self.terms_from("", b"")

    def terms_from(self, fieldname: str, prefix: bytes) -> Iterator[Term]:
        for name in sorted(name for name in self._fields if name >= fieldname):
            words = self._words(name)
            first = bisect_left(words, prefix) if name == fieldname else 0
            yield from ((name, words[number]) for number in range(first, len(words)))

    def items(self) -> Iterator[tuple[Term, TermInfo]]:
        return self.items_from("", b"")

    def items_from(self, fieldname: str, prefix: bytes) -> Iterator[tuple[Term, TermInfo]]:
        return ((term, self.term_info(*term)) for term in self.terms_from(fieldname, prefix))

    def term_info(self, fieldname: str, text: bytes) -> TermInfo:
        if (number := self._number(fieldname, text)) is None:
            raise KeyError(text)  # what Whoosh's reader catches
        field = self._fields[fieldname]
        documents, counts = _postings(field, number)
        lengths = field.lengths[documents]
        return TermInfo(
            weight=float(counts.sum()),
            df=len(documents),
            minlength=int(lengths.min()),
            maxlength=int(lengths.max()),
            maxweight=float(counts.max()),
            minid=int(documents[0]),
            maxid=int(documents[-1]),
        )

    def matcher(self, fieldname: str, text: bytes, format_: Any, scorer: Any = None) -> ListMatcher:
        if (number := self._number(fieldname, text)) is None:
            raise TermNotFound(f"{fieldname}:{text!r}")
        term = (fieldname, text)
        return _Matcher(
            self._fields[fieldname], number, format_, scorer, term, self.term_info(*term)
        )


def _words_of(fields: Mapping[str, InvertedField], name: str) -> list[bytes]:
    """As Whoosh has its terms. Text and its UTF-8 sort alike."""
    return fields[name].words.cast(pl.Binary).to_list() if name in fields else []


def _postings(field: InvertedField, word: int) -> tuple[Ints, Ints]:
    rows = slice(field.starts[word], field.starts[word + 1])
    return field.documents[rows], field.counts[rows]


class _Matcher(ListMatcher):
    """Whoosh's list matcher, less its scans of the whole list, plus positions on demand."""

    _i: int

    def __init__(
        self, field: InvertedField, word: int, format_: Any, scorer: Any, term: Term, info: TermInfo
    ) -> None:
        documents, counts = _postings(field, word)
        weights = counts.astype(float).tolist()
        super().__init__(
            documents.tolist(), weights, None, format_, scorer, term=term, terminfo=info
        )
        self._field, self._word = field, word

    def copy(self) -> _Matcher:
        return copy.copy(self)

    def skip_to(self, id: int) -> None:
        if not self.is_active():
            raise ReadTooFar
        self._i = bisect_left(self._ids, id, self._i)

    def block_max_weight(self) -> float:
        return float(self._terminfo.max_weight())

    @cached_property
    def _position_starts(self) -> Ints:
        return starts_of(_postings(self._field, self._word)[1])

    def value(self) -> bytes:
        field = self._field
        if field.positions is None or field.position_starts is None:
            return b""
        start, end = (
            field.position_starts[self._word] + self._position_starts[self._i : self._i + 2]
        )
        return bytes(self._format.encode(field.positions[start:end].tolist()))


class _Cursor(base.FieldCursor):
    """Steps through a field's words, for fuzzy terms and spelling."""

    def __init__(self, words: list[str]) -> None:
        self._words, self._place = words, 0

    def is_valid(self) -> bool:
        return self._place < len(self._words)

    def text(self) -> str | None:
        return self._words[self._place] if self.is_valid() else None

    def first(self) -> str | None:
        return self.find("")

    def find(self, string: str) -> str | None:
        self._place = bisect_left(self._words, string)
        return self.text()

    def next(self) -> str | None:
        self._place += 1
        return self.text()


class _Documents(base.PerDocumentReader):
    def __init__(self, contents: Contents, segment: base.Segment) -> None:
        self._fields = contents.fields
        self.stored_fields = contents.stored
        self.doc_count, self.doc_count_all = segment.doc_count, segment.doc_count_all
        self.has_deletions, self.is_deleted = segment.has_deletions, segment.is_deleted
        self.deleted_docs = segment.deleted_docs

    def doc_field_length(self, docnum: int, fieldname: str, default: int = 0) -> int:
        if fieldname not in self._fields:
            return default
        return int(self._fields[fieldname].lengths.item(docnum)) or default

    def field_length(self, fieldname: str) -> int:
        return int(self._fields[fieldname].lengths.sum()) if fieldname in self._fields else 0

    def min_field_length(self, fieldname: str) -> int:
        return int(self._fields[fieldname].lengths.min()) if fieldname in self._fields else 0

    def max_field_length(self, fieldname: str) -> int:
        return int(self._fields[fieldname].lengths.max()) if fieldname in self._fields else 0
