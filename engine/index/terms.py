"""From the words of an index and their postings to the terms of an analysis and theirs."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from engine.index.bags import PostingLists
from engine.index.snapshot import Snapshot
from engine.index.statistics import Statistics
from engine.store.inversion import InvertedField
from engine.support.arrays import Floats, Ints, owners, rows_of, starts_of, totals
from engine.support.numbering import numbered, numbered_together
from engine.text.analysis import Analysis


class Part(NamedTuple):
    """One field of one segment, and how its documents and words are numbered in the view."""

    field: str
    inverted: InvertedField
    numbers: Ints
    """Each document's number, or -1 if it is deleted."""
    words: Ints
    """Every word in order; then again, a word for each term within it, as work is in work_mem."""
    terms: Ints
    """The term for each of `words`, or -1 if it counts as none, as a stop word does."""

    def words_and_terms(self) -> tuple[Ints, Ints]:
        """Every pair of a word and a term that it counts as."""
        has_term = self.terms >= 0
        return self.words[has_term], self.terms[has_term]

    def with_terms(self, numbers: Ints) -> "Part":
        """With `numbers[term]` for each term."""
        return self._replace(terms=_renumbered(self.terms, numbers))

    def with_documents(self, numbers: Ints) -> "Part":
        return self._replace(numbers=_renumbered(self.numbers, numbers))

    def word_counts(self, documents: int) -> Ints:
        """How often each word occurs in the documents that are not deleted."""
        if (self.numbers < 0).any():
            return np.asarray(self.postings(documents).sum(axis=1))
        assert self.inverted.position_starts is not None
        return np.diff(self.inverted.position_starts)

    def postings(self, documents: int) -> Any:
        """The counts as a sparse matrix of words by the view's documents."""
        numbers = self.numbers.take(self.inverted.documents)
        counts, starts = self.inverted.counts, self.inverted.starts
        if (self.numbers < 0).any():
            is_live = numbers >= 0
            counts, numbers, starts = counts[is_live], numbers[is_live], starts_of(is_live)[starts]
        # SciPy would widen the documents' numbers to the type of the starts.
        rows: Any = (counts, numbers, starts.astype(sparse.get_index_dtype(maxval=len(counts))))
        return sparse.csr_array(rows, shape=(len(self.inverted.words), documents))


def _renumbered(old: Ints, numbers: Ints) -> Ints:
    # -1 picks the last entry, and so stays -1.
    return np.append(numbers, -1).astype(np.int32)[old]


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
    lists = merged(parts, len(names), snapshot.size)
    if not np.diff(lists.starts).all():
        names, parts, lists = _without_terms_of_deleted_documents(names, parts, lists)
    length, statistics = lengths_of(parts, snapshot.size), _statistics_of(parts, lists, snapshot)
    seconds = time.perf_counter() - start
    return Terms(lambda: names, lambda: parts, lists, length, statistics, seconds)


def _statistics_of(parts: list[Part], lists: PostingLists, snapshot: Snapshot) -> Statistics:
    df, fields = np.diff(lists.starts).astype(np.float64), snapshot.fields
    cf, lengths = np.zeros((len(fields), len(df))), np.zeros((len(fields), 2))
    for part in parts:
        row, counts = fields.index(part.field), part.word_counts(snapshot.size)
        words, terms = part.words_and_terms()
        cf[row] += totals(terms, counts[words], len(df))
        lengths[row] += counts[part.terms[: len(counts)] >= 0].sum(), counts.sum()
    return Statistics(snapshot.size, len(lists.documents), df, fields, cf, lengths)


def merged(parts: list[Part], terms: int, documents: int) -> PostingLists:
    """One list of postings for each term, from the postings of its words in all the parts.

    That is a product of sparse matrices: terms by words, times words by documents.
    """
    if not parts:
        return PostingLists(starts_of([]), np.empty(0, np.int32), np.empty(0, np.int32))
    by_word = []
    for part in parts:
        words, own_terms = part.words_and_terms()
        cells: Any = (np.ones_like(own_terms), (own_terms, words))
        by_word.append(sparse.csr_array(cells, (terms, len(part.inverted.words))))
    postings = sparse.vstack([part.postings(documents) for part in parts], format="csr")
    matrix = sparse.hstack(by_word, format="csr") @ postings
    matrix.sort_indices()
    holders = matrix.indices.astype(np.int32, copy=False)
    return PostingLists(matrix.indptr.astype(np.int64), holders, matrix.data)


def lengths_of(parts: list[Part], documents: int) -> Floats:
    """How many of each document's words count as terms."""
    length = np.zeros(documents)
    for part in parts:
        has_term = part.terms[: len(part.inverted.words)] >= 0
        length += has_term @ part.postings(documents)
    return length


def _without_terms_of_deleted_documents(
    names: pl.Series, parts: list[Part], lists: PostingLists
) -> tuple[pl.Series, list[Part], PostingLists]:
    is_live = np.diff(lists.starts) > 0
    new_numbers = np.where(is_live, np.cumsum(is_live) - 1, -1)
    return (
        names.filter(is_live),
        [part.with_terms(new_numbers) for part in parts],
        PostingLists(np.unique(lists.starts), lists.documents, lists.counts),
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
