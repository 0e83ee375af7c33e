"""An inverted field: for each word, the documents that hold it, how often and where."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from engine.support.arrays import Ints, starts_of
from engine.support.compiling import compiled_when_busy
from engine.support.threads import CORES, share_out
from engine.text.words import Tokens, tokenise

_WORDS_PER_THREAD = 250_000
_MOST_THREADS = 4
"""Each needs its own cursors for the whole vocabulary."""


@dataclass(frozen=True)
class InvertedField:
    words: pl.Series
    """In order. Word i has the postings from `starts[i]` up to `starts[i + 1]`."""
    starts: Ints
    documents: Ints
    counts: Ints
    lengths: Ints
    """The exact number of words in each document."""
    position_starts: Ints | None = None
    """Word i's positions begin here, and follow the order of its postings."""
    positions: Ints | None = None


def invert(texts: pl.Series) -> InvertedField:
    return invert_tokens(tokenise(texts))


def invert_tokens(tokens: Tokens) -> InvertedField:
    """Inverts by counting: once it is known how much room each word needs, nothing is sorted.

    Each thread takes a stretch of the documents, and fills its own part of each word's room.
    """
    numbers = np.require(tokens.numbers, np.int32, ["C", "W"])
    text_starts = np.require(tokens.starts, np.int64, ["C", "W"])
    threads = min(CORES, _MOST_THREADS, 1 + len(numbers) // _WORDS_PER_THREAD)
    cuts = np.searchsorted(text_starts, np.arange(threads) * len(numbers) // threads).tolist()
    stretches = list(pairwise([*cuts, len(text_starts) - 1]))
    # For each thread and word, side by side since they are used together: the word's next posting,
    # its next position, and the last document that it was seen in.
    cursors = np.zeros((threads, len(tokens.vocabulary), 3), np.int64)

    def on_all_threads(loop: Callable[..., None], *outputs: Ints) -> None:
        def work(thread: int) -> None:
            loop(numbers, text_starts, *stretches[thread], cursors[thread], *outputs)

        cursors[:, :, 2] = -1
        share_out(work, [(thread,) for thread in range(threads)], threads)

    def sizes_to_places(column: int) -> Ints:
        """Moves each thread's cursors to its part of the room. Gives where each word's starts."""
        starts = starts_of(cursors[:, :, column].sum(axis=0))
        places = starts[:-1]
        for own in cursors[:, :, column]:
            own[:], places = places, places + own
        return starts

    on_all_threads(count_postings)
    starts, position_starts = sizes_to_places(0), sizes_to_places(1)
    documents, counts = np.empty(starts[-1], np.int32), np.zeros(starts[-1], np.int32)
    positions = np.empty(len(numbers), np.int32)
    on_all_threads(fill_postings, documents, counts, positions)
    lengths = np.diff(text_starts).astype(np.int32)
    return InvertedField(
        tokens.vocabulary, starts, documents, counts, lengths, position_starts, positions
    )


@compiled_when_busy
def count_postings(numbers: Ints, text_starts: Ints, first: int, last: int, cursors: Ints) -> None:
    for document in range(first, last):
        for word in numbers[text_starts[document] : text_starts[document + 1]]:
            cursors[word, 0] += cursors[word, 2] != document
            cursors[word, 1] += 1
            cursors[word, 2] = document


@compiled_when_busy
def fill_postings(
    numbers: Ints,
    text_starts: Ints,
    first: int,
    last: int,
    cursors: Ints,
    documents: Ints,
    counts: Ints,
    positions: Ints,
) -> None:
    for document in range(first, last):
        for position, word in enumerate(numbers[text_starts[document] : text_starts[document + 1]]):
            cursors[word, 0] += cursors[word, 2] != document
            posting = cursors[word, 0] - 1
            documents[posting] = document
            counts[posting] += 1
            positions[cursors[word, 1]] = position
            cursors[word, 1] += 1
            cursors[word, 2] = document


def invert_ids(sorted_ids: pl.Series) -> InvertedField:
    """The field in which document i holds one word, the i-th id."""
    ones = np.ones(len(sorted_ids), dtype=np.int32)
    return InvertedField(sorted_ids, starts_of(ones), np.arange(len(ones)), ones, ones)
