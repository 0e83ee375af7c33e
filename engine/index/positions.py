"""Where terms occur. An occurrence is one number: its document, then its field, then its position.

Positions count stop words, and no gap between two fields is ever small.
"""

from collections.abc import Sequence

import numpy as np

from engine.index.parts import Part
from engine.index.shard import Shard
from engine.index.view import View
from engine.support.arrays import Ints, rows_of

POSITION_BITS = 26
FIELD_BITS = 6


def documents_of(occurrences: Ints) -> Ints:
    return (occurrences >> (POSITION_BITS + FIELD_BITS)).astype(np.int32)


def occurrences_of_term(view: View | Shard, term: int) -> Ints:
    """Every occurrence of any word that counts as this term, in ascending order."""
    by_term = view.derived("words by term", lambda: list(map(_by_term, view.parts)))
    bounds = np.array([term, term + 1], np.int32)
    words = [order[slice(*terms.searchsorted(bounds))] for order, terms in by_term]
    return occurrences_of_words(view, words)


def occurrences_of_words(view: View | Shard, words: Sequence[Ints]) -> Ints:
    """Every occurrence of some words, in ascending order.

    Each field of each segment (a part of the view) has its own vocabulary, so `words` holds the
    words' numbers for each part in turn.
    """
    found: list[Ints] = [np.empty(0, np.int64)]
    for part, chosen in zip(view.parts, words, strict=True):
        inverted = part.inverted
        assert inverted.positions is not None and inverted.position_starts is not None
        if len(chosen):
            _, postings = rows_of(inverted.starts, chosen)
            documents = part.numbers[inverted.documents[postings]].astype(np.int64)
            field = view.fields.index(part.field)
            field_starts = ((documents << FIELD_BITS) | field) << POSITION_BITS
            _, position_rows = rows_of(inverted.position_starts, chosen)
            positions = inverted.positions[position_rows]
            occurrences = np.repeat(field_starts, inverted.counts[postings]) + positions
            found.append(occurrences[occurrences >= 0])  # a deleted document's number is -1
    return np.sort(np.concatenate(found))


def _by_term(part: Part) -> tuple[Ints, Ints]:
    """The part's words in order of their terms, and those terms."""
    words, terms = part.words_and_terms()
    order = np.argsort(terms, kind="stable")
    return words[order], terms[order].astype(np.int32)
