"""TREC's markup. It is not XML: there is no root, "&" stands bare, and topics leave tags open."""

import html
import re
from collections.abc import Iterator

from engine.formats.contract import Format, LineError, Record

_TAG = re.compile(r"<(/?)([A-Za-z][\w.-]*)(?:\s[^<>]*)?/?>|<!--[^<>]*-->")
_NUMBER = re.compile(r"""\b(?:number|id)\s*=\s*["']?([^\s"'>]+)""", re.IGNORECASE)
_LABEL = re.compile(r"\A(?:Number|Topic|Description|Narrative|Summary|Domain)\s*:", re.IGNORECASE)

DOCUMENT_FIELDS = {
    **dict.fromkeys(["title", "headline", "head", "hl", "ttl", "ti"], "title"),
    **dict.fromkeys(["text", "lp", "leadpara"], "text"),
    "docno": "docno",
    "dochdr": "header",
}
TOPIC_FIELDS = {"num": "id", "query": "title", "question": "description"}
TOPIC_FIELDS |= {"desc": "description", "narr": "narrative"}


class Trec(Format):
    """Documents between `<DOC>` tags, or topics between `<top>` or `<topic>` tags."""

    name = "trec"
    _boundary = re.compile(r"<(/?)(doc|top|topic)(\s[^<>]*)?>", re.IGNORECASE)

    def recognises(self, head: str) -> bool:
        first = self._boundary.search(head)
        # A mention of the tag inside a row of some other format does not count.
        return first is not None and not re.match(
            r"[^<\s]", head[: first.end()].split("\n")[-1].lstrip()
        )

    def records(self, text: str) -> Iterator[Record]:
        boundaries = list(self._boundary.finditer(text))
        kind = boundaries[0][2].lower() if boundaries else ""
        tags = iter([tag for tag in boundaries if tag[2].lower() == kind])
        line, counted = 1, 0
        for opening in tags:
            line += text.count("\n", counted, opening.start())
            counted = opening.start()
            closing = next(tags, None)
            if opening[1] or closing is None or not closing[1]:
                raise LineError(line, f"{opening[0]} has no partner; the file may be cut short")
            body = text[opening.end() : closing.start()]
            fields = _document(body) if kind == "doc" else _topic(body)
            if "docno" in fields:
                fields["id"] = fields.pop("docno")
            elif number := _NUMBER.search(opening[3] or ""):
                fields.setdefault("id", number[1])
            yield Record(line, fields)


def _stretches(body: str) -> Iterator[tuple[bool, str, str]]:
    """For each tag: whether it closes, its name, and the text up to the next tag."""
    pieces = ["", "", *_TAG.split(body)]
    for closes, tag, text in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        yield bool(closes), (tag or "").lower(), html.unescape(text).strip()


def _document(body: str) -> dict[str, str]:
    """With `<TEXT>`, other elements are fields of their own; without, they are all the text."""
    has_text = bool(re.search(r"<text[\s>]", body, re.IGNORECASE))
    parts: dict[str, list[str]] = {}
    outer = ""
    for closes, tag, text in _stretches(body):
        if closes:
            outer = "" if tag == outer else outer
        elif outer not in DOCUMENT_FIELDS and (tag in DOCUMENT_FIELDS or not outer):
            outer = tag
        if text:
            name = DOCUMENT_FIELDS.get(outer, outer if has_text and outer else "text")
            parts.setdefault(name, []).append(text)
    return {"text": ""} | {name: "\n".join(texts) for name, texts in parts.items()}


def _topic(body: str) -> dict[str, str]:
    return {
        TOPIC_FIELDS.get(tag, tag): _LABEL.sub("", text).strip()
        for closes, tag, text in _stretches(body)
        if tag and not closes
    }
