"""From the elements of an HTML page to its text and blocks."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

lazy from selectolax.lexbor import LexborNode

from engine.formats.outline import Block, PageText

HEADINGS = "h1,h2,h3,h4,h5,h6"
_HEADING_LEVELS = {tag: level for level, tag in enumerate(HEADINGS.split(","), 1)}
_NOTICES = {"admonition", "caution", "important", "note", "tip", "warning"}
_LISTS = ("ul", "ol", "menu")
# These end a word, and an inline tag such as <b> does not.
_BLOCK_TAGS = {
    *_HEADING_LEVELS,
    *_LISTS,
    *("address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "dialog"),
    *("div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr"),
    *("legend", "li", "main", "nav", "option", "p", "pre", "section", "summary"),
    *("table", "td", "th", "tr"),
}


def page_text_of(body: LexborNode) -> PageText:
    return _Reader().read(body)


def flat_text(element: LexborNode) -> str:
    """Its text, with a line for each block within it. Code keeps its white space."""
    lines: list[str] = []
    pieces: list[str] = []
    for node, is_start in _walk(element, lambda node: node.tag == "pre"):
        if node.is_text_node:
            pieces.append(node.text_content or "")
        elif node.tag in _BLOCK_TAGS or node.tag == "br":
            lines.append(_single_spaced(pieces))
            pieces = []
            if is_start and node.tag == "pre":
                lines.append(_code_of(node))
    return "\n".join(filter(None, [*lines, _single_spaced(pieces)]))


def _walk(
    root: LexborNode, is_read_whole: Callable[[LexborNode], bool]
) -> Iterator[tuple[LexborNode, bool]]:
    """Each text and element below the root as it starts (True), and each element as it ends.

    An element that is read whole only starts. There is no recursion, since tags that are never
    closed can nest thousands deep.
    """
    open_elements: list[LexborNode] = []
    node = root.first_child
    while node is not None or open_elements:
        if node is None:
            node = open_elements.pop()
            yield node, False
        elif node.is_text_node:
            yield node, True
        elif node.is_element_node:
            yield node, True
            if not is_read_whole(node):
                open_elements.append(node)
                node = node.first_child
                continue
        node = node.next


def _single_spaced(pieces: list[str]) -> str:
    return " ".join("".join(pieces).split())


def _code_of(pre: LexborNode) -> str:
    code = ""
    for node, is_start in _walk(pre, lambda node: False):
        ends_a_line = node.tag in _BLOCK_TAGS and not code.endswith("\n")
        if node.is_text_node:
            code += node.text_content or ""
        elif ends_a_line or (node.tag == "br" and is_start):
            code += "\n"
    return code.lstrip("\n").rstrip()


def _is_read_whole(element: LexborNode) -> bool:
    """A heading, code, or a table of data. A table that only lays out a page is entered."""
    if element.tag != "table":
        return element.tag == "pre" or element.tag in _HEADING_LEVELS
    if element.attrs.get("role") in ("presentation", "none"):
        return False
    # A selector also matches the element that is searched.
    if element.css_first(HEADINGS) or len(element.css("table")) > 1:
        return False
    frames_code = len(element.css("tr")) == 1 and element.css_first("pre") is not None
    return len(element.css("td,th")) > 1 and not frames_code


def _labels_a_notice(heading: LexborNode) -> bool:
    """DocBook's "Note" or "Tip" opens no section: the text below its box is not a part of it."""
    classes = (heading.parent.attrs.get("class") or "") if heading.parent else ""
    is_title = "title" in (heading.attrs.get("class") or "")
    return is_title and not _NOTICES.isdisjoint(classes.split())


def _anchor_of(element: LexborNode) -> str:
    name = element.attrs.get("name") if element.tag == "a" else None
    return element.id or name or ""


def _whole_number(element: LexborNode, attribute: str, default: int) -> int:
    digits = re.match(r"\s*(\d{1,9})", element.attrs.get(attribute) or "")
    return int(digits[1]) if digits else default


class _Reader:
    def __init__(self) -> None:
        self._page = PageText()
        self._lines: list[list[str]] = [[]]
        """The pieces of text in each line of the block that is being read."""
        self._opening: Block | None = None
        """An item or a term that has begun, and has no text yet."""
        self._next_numbers: list[int | None] = []
        """For each open list; None if it has bullets."""
        self._open_quotes = 0
        self._sections: list[str] = []
        """The anchors of the open elements that have no text yet."""
        self._last_anchor = ""
        """Of any element since the last text, such as <a name="top"></a>."""

    def read(self, body: LexborNode) -> PageText:
        for node, is_start in _walk(body, _is_read_whole):
            if node.is_text_node:
                self._add_text(node.text_content or "")
            elif is_start:
                self._start(node)
            else:
                self._end(node)
        self._end_block()
        return self._page

    def _add_text(self, text: str) -> None:
        self._lines[-1].append(text)
        if text.strip():
            self._forget_anchors()

    def _forget_anchors(self) -> None:
        self._sections, self._last_anchor = [], ""

    def _start(self, element: LexborNode) -> None:
        tag = element.tag
        if anchor := _anchor_of(element):
            self._sections.append(anchor)
            self._last_anchor = anchor
        if tag == "br":
            self._lines.append([])
        if tag not in _BLOCK_TAGS:
            return
        self._end_block()
        if _is_read_whole(element):
            self._add_whole(element)
        elif tag in _LISTS:
            self._next_numbers.append(_whole_number(element, "start", 1) if tag == "ol" else None)
        elif tag == "li":
            level = max(len(self._next_numbers), 1)
            self._opening = Block("item", level=level, number=self._take_number(element))
        elif tag == "dt":
            self._opening = Block("term", level=len(self._next_numbers), anchor=anchor)
        elif tag == "blockquote":
            self._open_quotes += 1

    def _end(self, element: LexborNode) -> None:
        tag = element.tag
        if self._sections and self._sections[-1] == _anchor_of(element):
            self._sections.pop()
        if tag not in _BLOCK_TAGS:
            return
        self._end_block()
        if tag in _LISTS:
            self._next_numbers.pop()
        elif tag in ("li", "dt"):
            self._opening = None
        elif tag == "blockquote":
            self._open_quotes -= 1

    def _take_number(self, item: LexborNode) -> int | None:
        if not self._next_numbers or self._next_numbers[-1] is None:
            return None
        number = _whole_number(item, "value", self._next_numbers[-1])
        self._next_numbers[-1] = number + 1
        return number

    def _end_block(self) -> None:
        text = "\n".join(filter(None, map(_single_spaced, self._lines)))
        self._lines = [[]]
        if text:
            kind = "quote" if self._open_quotes else "paragraph"
            self._page.add(self._opening or Block(kind, level=len(self._next_numbers)), text)
            self._opening = None

    def _add_whole(self, element: LexborNode) -> None:
        if element.tag == "pre":
            self._page.add(Block("code", level=len(self._next_numbers)), _code_of(element))
        elif element.tag == "table":
            self._add_table(element)
        elif _labels_a_notice(element):
            self._page.add(Block("term", level=len(self._next_numbers)), flat_text(element))
        else:
            level, anchor = _HEADING_LEVELS[element.tag or ""], self._heading_anchor(element)
            text = _single_spaced([flat_text(element)])
            self._page.add(Block("heading", level=level, anchor=anchor), text)
        self._forget_anchors()

    def _heading_anchor(self, heading: LexborNode) -> str:
        """Its own, that of the section which it opens, one within it, or one just before it."""
        choices = [heading.id, *self._sections[-1:], *map(_anchor_of, heading.css("[id],a[name]"))]
        return next(filter(None, choices), self._last_anchor)

    def _add_table(self, table: LexborNode) -> None:
        for caption in table.css("caption"):
            self._page.add(Block("paragraph"), flat_text(caption))
        self._page.add(Block("table", level=len(self._next_numbers)))
        for row in table.css("tr"):
            self._page.add(Block("row"))
            for cell in row.css("td,th"):
                block = Block(
                    "header" if cell.tag == "th" else "cell",
                    columns=_whole_number(cell, "colspan", 1),
                    rows=_whole_number(cell, "rowspan", 1),
                )
                self._page.add(block, flat_text(cell))
