"""PDF, which has pages and lines. Bookmarks show its headings, and short lines end paragraphs."""

import re
from collections import defaultdict
from contextlib import closing
from typing import Any

lazy import pypdfium2

from engine.formats.files import File, check_record
from engine.formats.outline import Block, PageText
from engine.formats.pages import Content, Page
from engine.support.errors import InputError

_SECTION_NUMBER = re.compile(r"^(\d+|[A-Z](?=\.))(\.\d+)*\.?\s+")
_SHORT_LINE = 0.8
"""As a share of a full line."""


class Pdf(Page):
    name = "pdf"
    suffixes = (".pdf",)
    is_text = False

    def has_signature(self, file: File) -> bool:
        return next(file.chunks(), b"").startswith(b"%PDF-")

    def content(self, file: File) -> Content:
        pages, size = [], 0
        try:
            with closing(pypdfium2.PdfDocument(file.data())) as pdf:
                title = pdf.get_metadata_value("Title")
                bookmarks = _bookmarks(pdf)
                for page in pdf:
                    pages.append(page.get_textpage().get_text_bounded())
                    check_record(file, size := size + len(pages[-1]))
        except (pypdfium2.PdfiumError, UnicodeError) as error:
            raise InputError(f"Cannot read {file} as a PDF: {error}") from None
        if not any(map(str.strip, pages)):
            raise InputError(f"{file} has no text. If it is a scan, run OCR on it first.")
        read = PageText()
        for number, text in enumerate(pages, 1):
            # PDFium marks the hyphen of a word that was broken across lines.
            lines = re.sub("[\x02\ufffe]\r?\n?|\r", "", text).split("\n")
            _add_page(read, number, lines, bookmarks[number])
        return Content(title, read.text, read.blocks)


def _bookmarks(pdf: Any) -> dict[int, dict[str, int]]:
    """For each page's number, the headings on it and their levels."""
    headings: dict[int, dict[str, int]] = defaultdict(dict)
    for bookmark in pdf.get_toc():
        destination = bookmark.get_dest()
        index = destination.get_index() if destination else None
        if index is None:
            continue
        try:
            headings[index + 1][_wording(bookmark.get_title())] = bookmark.level + 1
        except UnicodeError:
            continue  # its line is still read, as a paragraph
    return headings


def _wording(heading: str) -> str:
    """A bookmark often lacks the section's number."""
    return "".join(_SECTION_NUMBER.sub("", heading.strip()).casefold().split())


def _add_page(read: PageText, number: int, lines: list[str], headings: dict[str, int]) -> None:
    lengths = sorted(map(len, lines))
    full_line = lengths[3 * len(lengths) // 4]
    paragraph: list[str] = []

    def end_paragraph() -> None:
        read.add(Block("paragraph", page=number), "\n".join(paragraph).strip())
        paragraph.clear()

    for line in filter(str.strip, lines):
        if level := headings.pop(_wording(line), None):
            end_paragraph()
            read.add(Block("heading", level=level, page=number), line.strip())
            continue
        paragraph.append(line)
        if len(line) < _SHORT_LINE * full_line and line.rstrip().endswith(tuple(".!?:。")):
            end_paragraph()
    end_paragraph()
