"""From the words of an index and their postings to the terms of an analysis and theirs."""

import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from engine.index.bags import PostingLists
from engine.index.parts import Part, lengths_of
from engine.index.snapshot import Snapshot
from engine.index.statistics import Statistics
from engine.index.term_lists import merged
from engine.support.arrays import Floats, Ints, owners, rows_of, sorted_set, starts_of, totals
from engine.support.numbering import numbered, numbered_together
from engine.text.analysis import Analysis


class Terms(NamedTuple):
    """Those of one shard, by its own numbers."""

    names: Callable[[], pl.Series]
    """In order."""
    parts: Callable[[], list[Part]]
    """Few rankers need them, and those of passages take long to make."""
    lists: PostingLists
    length: Floats
    """Of each document."""
    statistics: Statistics
    seconds: float
    """How long they took to work out."""
    key: str | None = None
    """Set if they are in the cache."""


def terms_of(snapshot: Snapshot, analysis: Analysis) -> Terms:
    analysis.terms([])  # loads the stemmer, which is no part of the time that they take
    start = time.perf_counter()
    names, parts = _terms_of_words(snapshot, analysis)
    lists = merged(parts, len(names))
    if not np.diff(lists.starts).all():
        names, parts, lists = _without_terms_of_deleted_documents(names, parts, lists)
    length, statistics = lengths_of(parts, snapshot.size), _statistics_of(parts, lists, snapshot)
    seconds = time.perf_counter() - start
    return Terms(lambda: names, lambda: parts, lists, length, statistics, seconds)


def _statistics_of(parts: list[Part], lists: PostingLists, snapshot: Snapshot) -> Statistics:
    df, fields = np.diff(lists.starts).astype(np.float64), snapshot.fields
    cf, lengths = np.zeros((len(fields), len(df))), np.zeros((len(fields), 2))
    for part in parts:
        row, counts = fields.index(part.field), part.word_counts()
        words, terms = part.words_and_terms()
        cf[row] += totals(terms, counts[words], len(df))
        lengths[row] += counts[part.terms[: len(counts)] >= 0].sum(), counts.sum()
    return Statistics(snapshot.size, len(lists.documents), df, fields, cf, lengths)


def _without_terms_of_deleted_documents(
    names: pl.Series, parts: list[Part], lists: PostingLists
) -> tuple[pl.Series, list[Part], PostingLists]:
    is_live = np.diff(lists.starts) > 0
    new_numbers = np.where(is_live, np.cumsum(is_live) - 1, -1)
    return (
        names.filter(is_live),
        [part.with_terms(new_numbers) for part in parts],
        PostingLists(sorted_set(lists.starts), lists.documents, lists.counts),
    )


def _terms_of_words(snapshot: Snapshot, analysis: Analysis) -> tuple[pl.Series, list[Part]]:
    """The terms that the analysis makes of all the index's words, and which word became which."""
    fields = snapshot.inverted_fields()
    # A word may be in several vocabularies, and is analysed only once.
    distinct, places = numbered_together([inverted.words for _, inverted, _ in fields])
    terms, term_of_distinct, inner_starts, inner_terms = _analysed(distinct, analysis)
    parts = []
    for (field, inverted, numbers), own in zip(fields, places, strict=True):
        own_starts, rows = rows_of(inner_starts, own)
        own_words = np.concatenate([np.arange(len(own), dtype=np.int32), owners(own_starts)])
        own_terms = np.concatenate([term_of_distinct[own], inner_terms[rows]])
        parts.append(Part(field, inverted, numbers, own_words, own_terms))
    return terms, parts


def _analysed(words: pl.Series, analysis: Analysis) -> tuple[pl.Series, Ints, Ints, Ints]:
    """The terms, each word's term, and a list for each word of the terms within it."""
    inner = analysis.inner_words(words)
    analysed = analysis.terms(words.to_list() + inner.vocabulary.to_list())
    terms, numbers = numbered(pl.Series(analysed, dtype=pl.String))
    word_terms, inner_terms = np.split(numbers, [len(words)])
    compounds = owners(inner.starts).astype(np.int64)
    inner_terms, own_terms = inner_terms[inner.numbers], word_terms[compounds]
    # A stop word is left out with all that is in it, and a word counts as a term only once.
    kept = (own_terms >= 0) & (inner_terms >= 0) & (inner_terms != own_terms)
    pairs = (
        pl.Series((compounds << 32 | inner_terms)[kept])
        .sort()
        .unique(maintain_order=True)
        .to_numpy()
    )
    inner_starts = starts_of(np.bincount(pairs >> 32, minlength=len(words)))
    return terms, word_terms, inner_starts, pairs.astype(np.int32)  # the low half of each
