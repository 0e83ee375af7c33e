"""Inside a collection's index, under one analysis: its counts, one word, or one document."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from engine.index.view import View
from engine.methods.method import as_setting
from engine.search import frames
from engine.search.index import Index
from engine.support.errors import InputError, some
from engine.syntax.vocabulary import did_you_mean
from engine.text import words
from engine.text.analysis import Analysis
from evaluation.data.ids import spelling_among
from evaluation.setup import laws


@dataclass(frozen=True)
class Posting:
    document: str
    tf: int
    positions: dict[str, list[int]]
    """By field, from 1. Stop words count."""


@dataclass(frozen=True)
class WordEntry:
    word: str
    term: str | None
    """None for a stop word."""
    df: int
    cf: int
    idf: float | None
    """log10(N / df)"""
    forms: dict[str, int]
    """The documents' words that have this term, with their counts."""
    postings: list[Posting]
    suggestion: str | None
    """For a word that no document holds, a near one."""


@dataclass(frozen=True)
class DocumentEntry:
    document: str
    fields: dict[str, Any]
    words: int
    length: int
    """Its number of terms, which is what a ranker takes as its length."""
    stop_words: dict[str, int]
    scheme: str
    vector: list[dict[str, Any]]
    """For each term: term, tf, df and weight."""


@dataclass(frozen=True)
class Contents:
    index: Index
    analysis: Analysis

    @cached_property
    def _view(self) -> View:
        return self.index.view(self.analysis)

    @cached_property
    def vocabulary(self) -> pl.DataFrame:
        return frames.vocabulary(self._view)

    @cached_property
    def word_forms(self) -> pl.DataFrame:
        return frames.word_forms(self._view)

    @cached_property
    def growth(self) -> pl.DataFrame:
        return frames.growth(self._view)

    @property
    def zipf(self) -> laws.PowerLaw | None:
        return laws.zipf(self.vocabulary)

    @property
    def heaps(self) -> laws.PowerLaw | None:
        return laws.heaps(self.growth)

    def counts(self) -> dict[str, Any]:
        """Words are as the documents have them, in lower case. Terms are what analysis leaves."""
        word_counts, term_counts = self.word_forms["cf"], self.vocabulary["cf"]
        zipf, heaps = self.zipf, self.heaps
        return {
            "analysis": as_setting(self.analysis),
            "documents": len(self.index),
            "words": int(word_counts.sum()),
            "distinct_words": len(word_counts),
            "words_once": int((word_counts == 1).sum()),
            "terms": int(self._view.statistics.total_length),
            "distinct_terms": len(term_counts),
            "terms_once": int((term_counts == 1).sum()),
            "postings": self._view.statistics.postings,
            "zipf": zipf and zipf._asdict(),
            "heaps": heaps and heaps._asdict(),
        }

    def word(self, typed: str) -> WordEntry:
        found = words.split([typed])[0]
        if len(found) != 1:
            parts = f"the words {some(found)}. Look up one of them" if found else "no word"
            raise InputError(f"To the index, '{typed}' is {parts}.")
        view, word = self._view, words.fold(found[0])
        (term,) = self.analysis.terms([word])
        # A stem from the vocabulary may have a shorter stem itself.
        if term is not None and term not in view and word in view:
            term = word
        if term is None or term not in view:
            near = did_you_mean(view, word) if term else None
            return WordEntry(word, term, 0, 0, None, {}, [], near)
        number = view.number_of(term)
        df, cf = int(view.statistics.df[number]), int(view.statistics.cf[number])
        forms = dict(self.word_forms.filter(term=term).select("word", "cf").rows())
        idf = math.log10(view.size / df)
        return WordEntry(word, term, df, cf, idf, forms, self._postings(number), None)

    def _postings(self, term: int) -> list[Posting]:
        terms = np.array([term])
        rows = frames.postings(self._view, terms).select("document", "tf").rows()
        postings = {id: Posting(id, tf, {}) for id, tf in rows}
        for _, id, field, position in frames.positions(self._view, terms).iter_rows():
            postings[id].positions.setdefault(field, []).append(position)
        return list(postings.values())

    def document(self, typed: str, scheme: str) -> DocumentEntry:
        index = self.index
        if (id := spelling_among(index.ids, typed)) is None:
            examples = some(index.ids.head(3).to_list())
            raise InputError(f"There is no document '{typed}'. Ids look like {examples}.")
        texts = list(index.searched_fields(id).values())
        own = [words.fold(spelling) for text in words.split(texts) for spelling in text]
        pairs = zip(own, self.analysis.terms(own), strict=True)
        stop_words = Counter(word for word, term in pairs if term is None)
        return DocumentEntry(
            id,
            {name: value for name, value in index.document(id).items() if name != "id"},
            len(own),
            int(self._view.length[index.ids.search_sorted(id)]),
            dict(stop_words.most_common()),
            scheme,
            frames.vectors(self._view, [id], scheme).drop("document").to_dicts(),
        )
