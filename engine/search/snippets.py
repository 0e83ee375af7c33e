"""Marks a query's terms in a text, and picks the stretches that show most of them."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from engine.index.queries import Queries
from engine.index.view import View
from engine.text import words
from engine.text.analysis import Analysis

_SNIPPET_CHARACTERS = 240
_PASSAGE_CHARACTERS = 600
_LEAD_IN = 0.2
"""The share of a stretch that comes before its first mark."""
_REPEATS = 0.01
"""What a term that a stretch has already is worth again. It only parts equals."""
_LONGEST_WORD = 30
_CHARACTERS_FOR_SIMILARITY = 50_000
_SIMILAR_TERMS = 25
CUT = "[…]"


class Piece(NamedTuple):
    text: str
    is_marked: bool = False


class _Mark(NamedTuple):
    """Where in a text a word is that counts as one of the query's terms."""

    start: int
    end: int
    term: str


class Marker:
    """Cuts texts into pieces, of which those that count as one of the terms are marked."""

    def __init__(self, analysis: Analysis, terms: Collection[str]) -> None:
        """`terms` may map each to its weight: how much a reader wants to see it."""
        self._analysis = analysis
        self._weights = dict(terms) if isinstance(terms, Mapping) else dict.fromkeys(terms, 1.0)

    def _marks(self, texts: list[str]) -> list[list[_Mark]]:
        if not self._weights:
            return [[] for _ in texts]
        spellings_by_text, starts_by_text = [], []
        for text in texts:
            starts, ends = (each.tolist() for each in words.bounds(text))
            spellings_by_text.append([text[a:b] for a, b in zip(starts, ends, strict=True)])
            starts_by_text.append(starts)
        marks_of = self._marks_within(list(set().union(*spellings_by_text)))
        marks_by_text = []
        for spellings, starts in zip(spellings_by_text, starts_by_text, strict=True):
            marks = {
                _Mark(start + mark.start, start + mark.end, mark.term)
                for spelling, start in zip(spellings, starts, strict=True)
                if spelling in marks_of
                for mark in marks_of[spelling]
            }
            marks_by_text.append(sorted(marks))
        return marks_by_text

    def _marks_within(self, spellings: list[str]) -> dict[str, list[_Mark]]:
        """The marks of each word that has any, counted from the word's start."""
        candidates = []
        for spelling in spellings:
            word = words.fold(spelling)
            # An identifier is marked whole, and a pair only at the character that matches.
            for each in (word, *self._analysis.identifier_parts(word)):
                candidates.append((spelling, each, 0, len(spelling)))
            if words.is_unspaced(word):
                for character, start, end in words.spans(spelling, in_pairs=False):
                    candidates.append((spelling, words.fold(character), start, end))
        terms = self._analysis.terms([word for _, word, _, _ in candidates])
        marks = defaultdict(list)
        for (spelling, _, start, end), term in zip(candidates, terms, strict=True):
            if term is not None and term in self._weights:
                marks[spelling].append(_Mark(start, end, term))
        return marks

    def whole(self, texts: list[str]) -> list[list[Piece]]:
        pairs = zip(texts, self._marks(texts), strict=True)
        return [_pieces(text, marks, 0, len(text)) for text, marks in pairs]

    def parts(self, texts: list[str]) -> tuple[list[list[Piece]], tuple[int, int] | None]:
        """The parts of one text, each whole, and the part and character where it matches best."""
        marks_by_text = self._marks(texts)
        offsets = accumulate((len(text) for text in texts), initial=0)
        marks, places = [], []
        for number, (own, offset) in enumerate(zip(marks_by_text, offsets, strict=False)):
            marks += [_Mark(mark.start + offset, mark.end + offset, mark.term) for mark in own]
            places += [(number, mark.start) for mark in own]
        pairs = zip(texts, marks_by_text, strict=True)
        pieces = [_pieces(text, own, 0, len(text)) for text, own in pairs]
        if not marks:
            return pieces, None
        return pieces, places[self._best_mark(marks, _SNIPPET_CHARACTERS)]

    def snippets(self, texts: list[str]) -> list[list[Piece]]:
        pairs = zip(texts, self._marks(texts), strict=True)
        return [self._snippet(text, marks) for text, marks in pairs]

    def _snippet(self, text: str, marks: list[_Mark]) -> list[Piece]:
        start, end = self._best_stretch(text, marks, _SNIPPET_CHARACTERS)
        pieces = _pieces(text, marks, start, end)
        if start > 0:
            pieces.insert(0, Piece("… "))
        if end < len(text):
            pieces.append(Piece(" …"))
        return pieces

    def excerpt(self, text: str, characters: int) -> str:
        """The whole text if it fits, or else its best passages in order, with each cut marked."""
        if len(text) <= characters:
            return text
        (marks,) = self._marks([text])
        stretches: list[tuple[int, int]] = []
        while marks and characters >= _PASSAGE_CHARACTERS:
            start, end = self._best_stretch(text, marks, _PASSAGE_CHARACTERS)
            stretches.append((start, end))
            marks = [mark for mark in marks if not start <= mark.start < end]
            characters -= _PASSAGE_CHARACTERS
        if characters >= _PASSAGE_CHARACTERS:  # the rest goes to the opening
            stretches.append((0, _stretch_end(text, 0, characters)))
        shown, reached = "", 0
        for start, end in sorted(stretches):
            if start > reached:
                shown += f" {CUT} "
            shown += text[max(start, reached) : end]
            reached = max(reached, end)
        if reached < len(text):
            shown += f" {CUT}"
        return shown.strip()

    def _best_stretch(self, text: str, marks: list[_Mark], length: int) -> tuple[int, int]:
        anchor = marks[self._best_mark(marks, length)].start if marks else 0
        start = _stretch_start(text, anchor, length)
        return start, _stretch_end(text, start, length)

    def _best_mark(self, marks: list[_Mark], length: int) -> int:
        """The first mark from which a stretch shows the greatest weight of different terms."""
        reach = (1 - _LEAD_IN) * length - _LONGEST_WORD
        shown: Counter[str] = Counter()
        merits, beyond = [], 0
        for first, mark in enumerate(marks):
            while beyond < len(marks) and marks[beyond].start <= mark.start + reach:
                shown[marks[beyond].term] += 1
                beyond += 1
            weight = math.fsum(self._weights[term] for term in shown)
            merits.append(weight + _REPEATS * (beyond - first))
            shown[mark.term] -= 1
            if not shown[mark.term]:
                del shown[mark.term]
        return merits.index(max(merits))


def _stretch_start(text: str, anchor: int, length: int) -> int:
    """A little before the anchor, and after a space if the script has spaces."""
    start = min(anchor - int(_LEAD_IN * length), len(text) - length)
    if start <= 0:
        return 0
    space = text.find(" ", start, anchor)
    if space == -1:
        return start
    return space + 1


def _stretch_end(text: str, start: int, length: int) -> int:
    """That long after the start, and at a space if the script has spaces."""
    latest = start + length
    if latest >= len(text):
        return len(text)
    earliest = latest - _LONGEST_WORD
    space = text.rfind(" ", earliest, latest)
    if space == -1:
        return earliest
    return space


def _pieces(text: str, marks: list[_Mark], start: int, end: int) -> list[Piece]:
    """The text from `start` to `end`, as plain and marked pieces in turn."""
    pieces = []
    for mark in marks:
        if start < mark.end <= end:
            mark_start = max(mark.start, start)  # bigrams overlap
            pieces.append(Piece(text[start:mark_start]))
            pieces.append(Piece(text[mark_start : mark.end], is_marked=True))
            start = mark.end
    return [*pieces, Piece(text[start:end])]


def telling_words(view: View, text: str) -> str:
    """A query for more like this text: a word for each of its terms with the most tf-idf."""
    head = text[:_CHARACTERS_FOR_SIMILARITY]
    query = Queries.analysed({"": head}, view)
    df = view.statistics.df[query.terms]
    tf_idf = (1 + np.log(query.counts)) * np.log(view.size / df)
    # A term that no other document has can find nothing.
    merit = np.where(df > 1, tf_idf, 0)
    word_for = dict(zip(query.wordings[0], words.split([head])[0], strict=True))
    by_merit = query.terms[np.argsort(-merit, kind="stable")]
    best = [word_for[term].lower() for term in by_merit if term in word_for]  # not a word's part
    return " ".join(best[:_SIMILAR_TERMS])
