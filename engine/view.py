"""A view: the index as one analysis sees it. No document is read again to make one."""

import time
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from engine.analysis import Analysis
from engine.arrays import Floats, Ints, owners, starts_of
from engine.bags import Bags
from engine.snapshot import Snapshot
from engine.store.inversion import InvertedField
from engine.store.searcher import whoosh_reader
from engine.words import numbered


class View:
    """The postings of each term, with the chosen fields as one bag of words.

    Term i is `terms[i]`, and has the entries of `bags` from `starts[i]` up to `starts[i + 1]`.
    """

    def __init__(self, snapshot: Snapshot, analysis: Analysis, fields: tuple[str, ...]) -> None:
        analysis.terms([])  # loads the stemmer, which is no part of the time that a view takes
        start = time.perf_counter()
        self.snapshot, self.analysis, self.fields = snapshot, analysis, fields
        self.ids = snapshot.ids
        self.size = len(self.ids)
        terms, matrix = self._merge_words_into_terms()
        df = np.diff(matrix.indptr)
        self.terms = terms.filter(df > 0)  # some terms are only in deleted documents
        self.df: Floats = df[df > 0].astype(np.float64)
        self.starts = starts_of(df[df > 0])
        documents = matrix.indices.astype(np.int32, copy=False)
        self.bags = Bags(self.size, documents, matrix.data, lambda: snapshot.characters(fields))
        self.number_of = dict(zip(self.terms.to_list(), range(len(self.terms)), strict=True))
        self.total_length = float(matrix.data.sum())
        self.norms: dict[Any, Floats] = {}
        self.build_seconds = time.perf_counter() - start

    def _merge_words_into_terms(self) -> tuple[pl.Series, Any]:
        nothing: Ints = np.empty(0, np.int32)
        rows, columns, counts = [nothing], [nothing], [nothing]
        parts = [
            (files.fields[field], numbers)
            for files, numbers in zip(self.snapshot.segments, self.snapshot.numbers, strict=True)
            for field in self.fields
            if field in files.fields
        ]
        words = [word for part, _ in parts for word in part.words.to_list()]
        terms, term_of_word = numbered(pl.Series(self.analysis.terms(words), dtype=pl.String))
        first_words = starts_of([len(part.words) for part, _ in parts])
        for (part, numbers), first in zip(parts, first_words, strict=False):
            term = term_of_word[first:][owners(part.starts)]
            document = numbers[part.documents]
            kept = (term >= 0) & (document >= 0)
            rows.append(term[kept])
            columns.append(document[kept])
            counts.append(part.counts[kept])
        # Entries that land in one cell are added: the words of one stem, in any field.
        cells: Any = (np.concatenate(rows), np.concatenate(columns))
        return terms, sparse.csr_array(
            (np.concatenate(counts), cells), shape=(len(terms), self.size)
        )

    def documents_with(self, term: int) -> Ints:
        return self.bags.texts[self.starts[term] : self.starts[term + 1]]

    @cached_property
    def cf(self) -> Floats:
        return np.diff(starts_of(self.bags.counts)[self.starts]).astype(np.float64)

    @cached_property
    def whoosh_reader(self) -> Any:
        """For Whoosh's searcher, which scores field by field."""
        fields = {}
        for field in self.fields:
            view = self if len(self.fields) == 1 else View(self.snapshot, self.analysis, (field,))
            bags = view.bags
            lengths = bags.length.astype(np.int64)
            fields[field] = InvertedField(view.terms, view.starts, bags.texts, bags.counts, lengths)
        return whoosh_reader(fields, self.ids)
