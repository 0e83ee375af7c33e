"""HTML, and Markdown, which is read as the HTML that it stands for."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter

lazy from markdown_it import MarkdownIt
lazy from selectolax.lexbor import LexborHTMLParser

from engine.formats.boilerplate import remove_boilerplate
from engine.formats.files import File, check_record
from engine.formats.html_blocks import HEADINGS, flat_text, page_text_of
from engine.formats.pages import Content, Link, Page, whole_text

_NOT_TEXT = ["script", "style", "template", "noscript", "svg"]
_TURNS_THE_PAGE = "[rel~=next],[rel~=prev],[rel~=up],[rel~=home]"
# XHTML may write <script/>. To an HTML parser that opens a script, which swallows the page.
_SELF_CLOSED = re.compile(
    rb"<(script|style|title|textarea|template|noscript|noframes|iframe|nav|select)(\s[^<>]*)?/>",
    re.IGNORECASE,
)


class Html(Page):
    """The text without the site's boilerplate. The title is `<title>`, or else the first `<h1>`."""

    name = "html"
    suffixes = (".html", ".htm", ".xhtml")

    def recognises(self, file: File) -> bool:
        return bool(re.match(r"\s*<(!doctype html|html)", file.head, re.IGNORECASE))

    def content(self, file: File) -> Content:
        page = _parsed(_markup(file), file)
        if page.body:
            remove_boilerplate(page.body)
        if page.body and not page.body.text().strip():
            # On a page that has nothing else, such as a site map, the links are the content.
            page = _parsed(_markup(file), file)
        return _content_of(page, _title_of(page))

    def whole_content(self, file: File) -> Content:
        page = _parsed(_markup(file), file)
        page.strip_tags(["nav"])
        return _content_of(page, _title_of(page))

    def links(self, file: File) -> list[Link]:
        return _links_of(_parsed(_markup(file), file))


class Markdown(Page):
    """The title is that of any front matter, or else a heading on the first line."""

    name = "markdown"
    aliases = ("md",)
    suffixes = (".md", ".markdown")

    def content(self, file: File) -> Content:
        html, title = _rendered(file)
        page = _parsed(html, file)
        _name_headings(page)
        if not title and html.startswith(("<h1>", "<h2>")):
            heading = page.css("h1,h2")[0]
            title = flat_text(heading)
            heading.decompose()
        return _content_of(page, title)

    def links(self, file: File) -> list[Link]:
        html, _ = _rendered(file)
        return _links_of(_parsed(html, file))


def _rendered(markdown: File) -> tuple[str, str]:
    """Its HTML, and the title in any front matter."""
    text, title = whole_text(markdown), ""
    if matter := re.match(r"\s*---[ ]*\n(\w+:.*?\n)---[ ]*\n", text, re.DOTALL):
        text = text[matter.end() :]
        title = "".join(re.findall(r"""(?im)^title:\s*["']?(.*?)["']?\s*$""", matter[1])[:1])
    return MarkdownIt("commonmark").enable("table").render(text), title


def _links_of(page: LexborHTMLParser) -> list[Link]:
    if not page.body:
        return []
    base = page.css_first("base[href]")
    links = {
        link.mem_id: (" ".join(flat_text(link).split()), link.attrs.get("href") or "")
        for link in page.body.css("a[href]")
    }
    remove_boilerplate(page.body)
    in_text = {link.mem_id for link in page.body.css(f"a[href]:not({_TURNS_THE_PAGE})")}
    return [
        Link(
            text,
            _from_base(base.attrs.get("href") or "", href) if base else href,
            id not in in_text,
        )
        for id, (text, href) in links.items()
    ]


def _from_base(base: str, address: str) -> str:
    """`urljoin` would drop the leading "../" of a base that is itself relative."""
    if re.match(r"[A-Za-z][\w+.-]*:|/", address) and "://" not in base:
        return address
    return base[: base.rfind("/") + 1] + address


def _name_headings(page: LexborHTMLParser) -> None:
    """Gives them GitHub's anchors: "Why not?" gets why-not, and a second one why-not-1."""
    taken: set[str] = set()
    repeats: Counter[str] = Counter()
    for heading in page.css(HEADINGS):
        anchor = plain = "".join(filter(_is_in_anchors, heading.text().lower())).replace(" ", "-")
        while anchor in taken:
            repeats[plain] += 1
            anchor = f"{plain}-{repeats[plain]}"
        taken.add(anchor)
        heading.attrs["id"] = heading.id or anchor


def _is_in_anchors(character: str) -> bool:
    category = unicodedata.category(character)
    return character in " -" or category[0] in "LM" or category in ("Nd", "Nl", "Pc")


def _markup(file: File) -> str | bytes:
    """As bytes unless the user named an encoding, since a page may declare its own."""
    if file.encoding != "utf-8":
        return whole_text(file)
    chunks, size = [], 0
    for chunk in file.chunks():
        chunks.append(chunk)
        check_record(file, size := size + len(chunk))
    return b"".join(chunks)


def _parsed(html: str | bytes, file: File) -> LexborHTMLParser:
    page = LexborHTMLParser(html, encoding=True)
    try:
        page.raw_html.decode()
    except UnicodeDecodeError as error:
        raise file.undecodable(error) from None
    if _SELF_CLOSED.search(page.raw_html):
        page = LexborHTMLParser(_SELF_CLOSED.sub(rb"<\1\2></\1>", page.raw_html))
    page.strip_tags(_NOT_TEXT)
    return page


def _title_of(page: LexborHTMLParser) -> str:
    elements = filter(None, [page.css_first("title"), page.css_first("h1")])
    return next(filter(None, map(flat_text, elements)), "")


def _content_of(page: LexborHTMLParser, title: str) -> Content:
    if not page.body:
        return Content(title, "", [])
    read = page_text_of(page.body)
    return Content(title, read.text, read.blocks)
