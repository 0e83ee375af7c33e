"""Whoosh's searcher, over the index as an analysis sees it."""

from dataclasses import dataclass

import polars as pl
from whoosh.filedb.filestore import RamStorage
from whoosh.reading import SegmentReader

from engine.store.codec import ArrayCodec
from engine.store.inversion import InvertedField
from engine.store.schema import schema_for
from engine.store.segment import ArraySegment


@dataclass(frozen=True)
class _AnalysedContents:
    fields: dict[str, InvertedField]
    ids: pl.Series

    def stored(self, document: int) -> dict[str, str]:
        return {"id": self.ids[document]}


def whoosh_reader(fields: dict[str, InvertedField], ids: pl.Series) -> SegmentReader:
    """A reader of one segment that exists only in memory, and holds these fields."""
    codec = ArrayCodec(lambda storage: _AnalysedContents(fields, ids))
    segment = ArraySegment(list(fields), len(ids))
    return SegmentReader(RamStorage(), schema_for(fields), segment, codec=codec)
