"""Hits and documents as a reader sees them: plain text in pieces, with the query's terms marked."""

from bisect import bisect_left
from dataclasses import asdict
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import regex

from engine.formats.outline import for_display
from engine.index.corpus import Corpus
from engine.index.queries import Queries
from engine.index.run import Hit, Passage
from engine.search.snippets import Marker, Piece

_TITLE_CHARACTERS = 200
_CHARACTERS_SHOWN = 2_000_000
_WRAPPED_WIDTHS = range(45, 101)
_NOT_PROSE = regex.compile(r"[=_{}\[\]<>|#$\t]")
_MOST_SIGNS = 0.005
_BREAK_IN_A_SENTENCE = regex.compile(r"(?<=\S *)\n(?=[\p{Ll}(])")
_CUT_SHORT = f" … (Only the first {_CHARACTERS_SHOWN:,} characters are shown.)"


class Result(NamedTuple):
    rank: int
    id: str
    score: float
    passage: Passage | None
    stored_id: str
    """The id itself or, where the index has only chunks of the document, that of the best."""
    title: list[Piece]
    snippet: list[Piece]

    @property
    def snippet_text(self) -> str:
        return "".join(piece.text for piece in self.snippet)

    @property
    def place(self) -> str:
        """Where in its document the best passage is, such as "Descaling, page 3"."""
        if self.passage is None:
            return ""
        page = f"page {self.passage.page}" if self.passage.page else ""
        return ", ".join(filter(None, [self.passage.heading, page]))

    def to_json(self) -> dict[str, Any]:
        entry: dict[str, Any] = {"id": self.id, "score": self.score}
        if self.passage is not None:
            entry["passage"] = asdict(self.passage)
        return entry


class Document(NamedTuple):
    title: list[Piece]
    columns: dict[str, str]
    blocks: list[dict[str, Any]]
    """As `for_display` gives them. Each block and each cell also has its text as `pieces`.

    The one in which the best passage starts has the number of that piece as `best`.
    """


def marker_for(query: Queries) -> Marker:
    """A reader most wants to see the rare terms."""
    idf = np.log(1 + query.view.size / query.statistics.df[query.terms])
    terms = query.names.gather(query.terms).to_list()
    return Marker(query.view.analysis, dict(zip(terms, idf.tolist(), strict=True)))


def results(index: Corpus, hits: list[Hit], marker: Marker, first_rank: int = 1) -> list[Result]:
    """A snippet comes from the hit's best passage, if it has one."""
    found, titles, bodies = [], [], []
    for rank, hit in enumerate(hits, first_rank):
        passage = hit.passage
        stored_id = passage.chunk if passage and passage.chunk else hit.id
        title, body = index.title_and_body(stored_id)
        if passage is not None:
            body = passage.text
        found.append((rank, hit.id, hit.score, passage, stored_id))
        titles.append(title[:_TITLE_CHARACTERS] or hit.id)
        bodies.append(_on_one_line(body))
    rows = zip(found, marker.whole(titles), marker.snippets(bodies), strict=True)
    return [Result(*facts, title, snippet) for facts, title, snippet in rows]


def stored_columns(index: Corpus, id: str) -> dict[str, Any]:
    """Those that are not searched, and that this document has."""
    document = index.document_or_blank(id)
    return {name: document[name] for name in index.columns if document.get(name)}


def column_texts(index: Corpus, id: str) -> dict[str, str]:
    return {
        name: value if isinstance(value, str) else ", ".join(filter(None, value))
        for name, value in stored_columns(index, id).items()
    }


def document(index: Corpus, id: str, marker: Marker, passage_start: int | None = None) -> Document:
    """`passage_start` says where the best passage is, if a system has found one."""
    title, _ = index.title_and_body(id)
    blocks = _blocks(index, id)
    if blocks and blocks[0]["kind"] == "heading" and blocks[0]["text"].split() == title.split():
        del blocks[0]  # a page's title is often its first heading too
    for block in blocks:
        if block["kind"] == "paragraph":
            block["text"] = _unwrapped(block["text"])
    parts = [part for block in blocks for part in _parts_of(block)]
    pieces, best = marker.parts([part["text"] for part in parts])
    for part, own in zip(parts, pieces, strict=True):
        part["pieces"] = own
    if passage_start is not None:
        for number, part in enumerate(parts):
            if part["end"] > passage_start:
                best = number, passage_start - part["start"]
                break
    if best is not None:
        number, character = best
        parts[number]["best"] = _piece_from(pieces[number], character)
    return Document(marker.whole([title or id])[0], column_texts(index, id), blocks)


def _piece_from(pieces: list[Piece], character: int) -> int:
    """The number of the first piece that starts at or after the character, or else of the last."""
    starts = list(accumulate((len(piece.text) for piece in pieces[:-1]), initial=0))
    return min(bisect_left(starts, character), len(pieces) - 1)


def _unwrapped(text: str) -> str:
    """Prose that was wrapped for another width would be ragged. Code and lists keep their lines."""
    widest = max(map(len, text.split("\n")))
    if widest not in _WRAPPED_WIDTHS or len(_NOT_PROSE.findall(text)) > _MOST_SIGNS * len(text):
        return text
    return _BREAK_IN_A_SENTENCE.sub(" ", text)


def _parts_of(block: dict[str, Any]) -> list[dict[str, Any]]:
    """A table's text is in its cells."""
    if block["kind"] == "table":
        return [cell for row in block["cells"] for cell in row]
    return [block]


def excerpt(index: Corpus, id: str, marker: Marker, characters: int) -> str:
    """A document's body on one line, or as many of its best passages as fit."""
    _, body = index.title_and_body(id)
    return marker.excerpt(_on_one_line(body), characters)


def _on_one_line(text: str) -> str:
    return " ".join(_shortened(text).split())


def _blocks(index: Corpus, id: str) -> list[dict[str, Any]]:
    """An outline describes the field `text`. Any other searched text is one paragraph."""
    outline = index.outline(id) if id in index else []
    if not outline or "text" not in index.fields:
        return for_display(_shortened(index.title_and_body(id)[1]), [])
    fields = index.searched_fields(id)
    shown = [block for block in outline if block.start <= _CHARACTERS_SHOWN]
    blocks = for_display(_shortened(fields["text"]), shown)
    for name in sorted(fields.keys() - {"title", "text"}):
        blocks += for_display(_shortened(fields[name]), [])
    return blocks


def _shortened(text: str) -> str:
    return text if len(text) <= _CHARACTERS_SHOWN else text[:_CHARACTERS_SHOWN] + _CUT_SHORT
