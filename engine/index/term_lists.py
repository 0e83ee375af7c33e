"""Merges the postings of each term's words into one list."""

from itertools import pairwise
from typing import Any

import numpy as np

from engine.index.bags import PostingLists
from engine.index.parts import Part
from engine.support.arrays import Ints, closed_up, read_only, starts_of
from engine.support.compiling import inner_loop, quickest
from engine.support.threads import CORES, share_out

_POSTINGS_PER_THREAD = 250_000


def merged(parts: list[Part], terms: int) -> PostingLists:
    """One list for each term, from the postings of its words in all the parts."""
    nothing = np.empty(0, np.int32)
    if not parts:
        return PostingLists(starts_of([]), nothing, nothing)
    word_starts, documents, counts = _end_to_end([part.lists for part in parts])
    first_words = starts_of([len(part.inverted.words) for part in parts])
    pairs = [part.words_and_terms() for part in parts]
    words = np.concatenate(
        [first + own for first, (own, _) in zip(first_words, pairs, strict=False)]
    )
    word_terms = np.concatenate([own for _, own in pairs])
    words = words[np.argsort(word_terms, kind="stable")]
    term_starts = starts_of(np.bincount(word_terms, minlength=terms))
    firsts, ends = word_starts[words], word_starts[words + 1]
    # A term gets room for all its words' postings. It needs less if a document has two of them.
    room = starts_of(ends - firsts)[term_starts]
    lists = PostingLists(room.copy(), np.empty(room[-1], np.int32), np.empty(room[-1], np.int32))
    threads = min(CORES, 1 + int(room[-1]) // _POSTINGS_PER_THREAD)
    cuts = [*room.searchsorted(np.arange(threads) * room[-1] // threads).tolist(), terms]
    given = term_starts, firsts, ends, documents, counts
    shares = [(*given, first, last, room[first], *lists) for first, last in pairwise(cuts)]
    share_out(quickest(merge_words, int(room[-1])), shares, threads)
    return PostingLists(*closed_up(lists, cuts, room[cuts].tolist()))


def _end_to_end(lists: list[PostingLists]) -> PostingLists:
    if len(lists) == 1:
        starts, documents, counts = lists[0]
    else:
        starts = starts_of(np.concatenate([np.diff(each.starts) for each in lists]))
        documents = np.concatenate([each.documents for each in lists])
        counts = np.concatenate([each.counts for each in lists])
    return PostingLists(starts, read_only(documents), read_only(counts))


def merge_words(
    term_starts: Ints,
    firsts: Ints,
    ends: Ints,
    documents: Ints,
    counts: Ints,
    first_term: int,
    last_term: int,
    row: int,
    new_starts: Ints,
    new_documents: Ints,
    new_counts: Ints,
) -> None:
    """Writes the lists of some terms from `row` on. Term t has the words from `term_starts[t]`.

    A term's lists are merged in pairs, and those in pairs, as in a merge sort.
    """
    spare = np.empty((2, 0), np.int32)
    for term in range(first_term, last_term):
        words = term_starts[term + 1] - term_starts[term]
        bounds = np.empty(words + 1, np.int64) if words > 1 else new_starts[:0]
        size = 0
        for word in range(words):
            first, end = firsts[term_starts[term] + word], ends[term_starts[term] + word]
            if words > 1:
                bounds[word], bounds[word + 1] = size, size + end - first
            for posting in range(first, end):
                new_documents[row + size], new_counts[row + size] = (
                    documents[posting],
                    counts[posting],
                )
                size += 1
        if words > 1 and spare.shape[1] < size:
            spare = np.empty((2, 2 * size), np.int32)
        while words > 1:
            for posting in range(size):
                spare[0, posting], spare[1, posting] = (
                    new_documents[row + posting],
                    new_counts[row + posting],
                )
            size = 0
            for pair in range((words + 1) // 2):
                left, middle, right = (
                    bounds[2 * pair],
                    bounds[2 * pair + 1],
                    bounds[min(2 * pair + 2, words)],
                )
                bounds[pair] = size
                size = (
                    _merge_two(spare, left, middle, right, new_documents, new_counts, row + size)
                    - row
                )
            words = (words + 1) // 2
            bounds[words] = size
        row += size
        new_starts[term + 1] = row


@inner_loop
def _merge_two(
    postings: Any, left: int, middle: int, end: int, documents: Ints, counts: Ints, row: int
) -> int:
    """Merges the lists on each side of `middle` to `row`, and returns the row after them."""
    right = middle
    while left < middle and right < end:
        first, second = postings[0, np.uint64(left)], postings[0, np.uint64(right)]
        takes_left, takes_right = first <= second, second <= first
        documents[np.uint64(row)] = min(first, second)
        counts[np.uint64(row)] = (
            takes_left * postings[1, np.uint64(left)] + takes_right * postings[1, np.uint64(right)]
        )
        left += takes_left
        right += takes_right
        row += 1
    for rest in range(left, middle) if left < middle else range(right, end):
        documents[row], counts[row] = postings[0, rest], postings[1, rest]
        row += 1
    return row
