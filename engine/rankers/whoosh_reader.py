"""Whoosh's reader, over the index as an analysis sees it."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from whoosh.filedb.filestore import RamStorage
from whoosh.reading import SegmentReader

from engine.index.view import View
from engine.store.codec import ArrayCodec
from engine.store.inversion import InvertedField
from engine.store.schema import schema_for
from engine.store.segment import ArraySegment
from engine.support.arrays import sorted_set, starts_of


@dataclass(frozen=True)
class _AnalysedContents:
    fields: dict[str, InvertedField]
    ids: pl.Series

    def stored(self, document: int) -> dict[str, str]:
        return {"id": self.ids[document]}


def whoosh_reader(view: View) -> SegmentReader:
    """A reader of one segment that exists only in memory, and holds the view's terms."""
    fields = {}
    for name, field in view.whole.by_field.items():
        lists, bags = field.lists, field.bags
        # Only the postings that are in this field, and only the terms that then have any.
        held = lists.counts > 0
        starts = starts_of(held)[lists.starts]
        fields[name] = InvertedField(
            view.terms.filter(np.diff(starts) > 0),
            sorted_set(starts),
            lists.documents[held],
            lists.counts[held],
            bags.length.astype(np.int64),
        )
    codec = ArrayCodec(lambda storage: _AnalysedContents(fields, view.ids))
    segment = ArraySegment(list(fields), view.size)
    return SegmentReader(RamStorage(), schema_for(fields), segment, codec=codec)
