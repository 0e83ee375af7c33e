"""Which parts of an HTML page belong to the site, and not to the page.

To lose content is worse than to keep a menu. So a part goes only if its markup says what it is and
its text agrees: a `<div class="menu">` of links is navigation, and one of dishes is not.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

lazy from selectolax.lexbor import LexborNode

from engine.formats.html_blocks import HEADINGS

_MAIN = "main,[role=main]"
_NAVIGATION = ",".join(
    [
        "nav,search,[role=navigation],[role=search]",
        ".navheader,.navfooter",  # DocBook
        ".sphinxsidebar,.rst-versions,.sidebar-drawer,.bd-sidebar-primary",  # Sphinx
        "span.linenos,td.linenos",  # Pygments
        ".md-header,.md-sidebar,.md-footer,.md-skip,.md-top,.bs-sidebar",  # MkDocs
        "#mkdocs_search_modal,#mkdocs_keyboard_modal",
        "#mdbook-help-container,#mdbook-menu-bar",
        ".mw-editsection,.mw-jump-link",  # MediaWiki
        ".skip-link,.skip-to-content,.skip-main-content",
    ]
)
_PERMALINKS = "a.headerlink,a.anchor,a.hash-link,a.header-anchor,a.anchorjs-link,a.doc-anchor"
_CONTROLS = "a[href],button,label,select"
_PARTS = "div,header,footer,aside,section,dialog,form,table,ul,ol,p"
_FOOTNOTES = "[class*=footnote],[id*=footnote],[id^=fn],[role=doc-endnotes],[role=doc-footnote]"

# These are matched against a part's tag, role, id and classes, in lower case.
_HEADER = re.compile(r"(^| )((site|page|global|mobile)[-_]?)?(header|banner|masthead)( |$)")
_FOOTER = re.compile(r"(^| )((site|page|global|main)[-_]?)?(footer|contentinfo)( |$)")
_MENU = re.compile(r"(?<![a-z])(aside|sidebar|(top|side|main)?(nav(bar|igation)?|menu))(?![a-z])")
_TRAIL = re.compile(r"breadcrumb|(^| )(pagination|pager)( |$)")
_CONTENTS = re.compile(r"(^| )(toc|contents|table-of-contents)( |$)")
_COOKIE_BANNER = re.compile(
    r"(cookies?|consent|gdpr)[-_]*(banner|bar|consent|dialog|law|message|modal|noti|popup|warning)"
    r"|(^| )(cc-window|(alert)?dialog)( |$)"
)
_SMALL_PRINT = re.compile(r"©|copyright|all rights reserved|powered by|privacy policy", re.I)

_MOST_PROSE = 1000
"""A part with more characters than this outside its links is content, whatever it is called."""
_LONGEST_LABEL = 60
"""A header may have this many beside its links, for the site's name and motto."""


def remove_boilerplate(body: LexborNode) -> None:
    for link in body.css(_PERMALINKS):
        if not any(map(str.isalnum, link.text())):
            for sign in list(link.iter(include_text=True)):
                sign.decompose(recursive=False)  # the link stays, as it may hold the anchor
    page = _Page(body)
    parts = [part for part in body.css(_NAVIGATION) if page.can_spare(part)]
    parts += [part for part in body.css(_PARTS) if page.is_boilerplate(part)]
    parts += [part for part in page.beside_main() if page.is_menu(part)]
    for part in parts:
        part.insert_before(" ")  # the words on either side stay apart
        part.decompose(recursive=False)


class _Page:
    def __init__(self, body: LexborNode) -> None:
        self._headings = set(map(_squeezed, body.css(HEADINGS)))
        self._mains = body.css(_MAIN)
        self._around_main = {each.mem_id for main in self._mains for each in _up_from(main)}
        self._around_main.add(body.mem_id)
        title = body.css_first(f":is({_MAIN},article) h1") or body.css_first("h1")
        self._around_title = {each.mem_id for each in _up_from(title)}

    def beside_main(self) -> Iterator[LexborNode]:
        """The largest parts that lie outside the main content, on a page that marks it."""
        for main in self._mains[:1]:
            for wrapper in _up_from(main.parent):
                parts = (part for part in wrapper.iter() if part.is_element_node)
                yield from (part for part in parts if not self._is_in_content(part))

    def can_spare(self, part: LexborNode) -> bool:
        return part.mem_id not in self._around_main and _prose_length(part) <= _MOST_PROSE

    def is_menu(self, part: LexborNode) -> bool:
        """Whether it is mostly links and buttons, and holds nothing that the page needs."""
        if part.mem_id in self._around_title or not self.can_spare(part):
            return False
        return 2 * _prose_length(part) < _length(part) and not part.css_first(_FOOTNOTES)

    def is_boilerplate(self, part: LexborNode) -> bool:
        names = _names_of(part)
        if _CONTENTS.search(names):
            return self.is_menu(part) and self._repeats_headings(part)
        if _TRAIL.search(names):
            return self.is_menu(part)
        if not any(kind.search(names) for kind in (_COOKIE_BANNER, _FOOTER, _HEADER, _MENU)):
            return False
        if self._is_in_content(part) or part.mem_id in self._around_title:
            return False
        if self.is_menu(part):
            return True
        if _COOKIE_BANNER.search(names):
            return self.can_spare(part) and _asks_about_cookies(part, names)
        if _FOOTER.search(names):
            return self.can_spare(part) and self._is_site_footer(part, names)
        # Without navigation, it may be the page's own header.
        if _HEADER.search(names) and part.css_first(f"nav,{_CONTROLS}" if self._mains else "nav"):
            return self.can_spare(part) and _prose_length(part) <= _LONGEST_LABEL
        return False

    def _is_site_footer(self, footer: LexborNode, names: str) -> bool:
        """A card or a post may have a footer too, and a paper may keep its notes in one."""
        if footer.css_first(f"{_FOOTNOTES},pre"):
            return False
        is_at_top_level = footer.parent is not None and footer.parent.mem_id in self._around_main
        return is_at_top_level or "contentinfo" in names or bool(_SMALL_PRINT.search(footer.text()))

    def _is_in_content(self, part: LexborNode) -> bool:
        """The header or footer of an article, a quotation or a figure is a part of it."""
        for each in _up_from(part.parent):
            if each.tag in ("main", "article", "blockquote", "figure"):
                return True
            if each.attrs.get("role") == "main":
                return True
            if each.tag == "section" and not self._mains:
                return True
        return False

    def _repeats_headings(self, contents: LexborNode) -> bool:
        """A table of other pages is what a chapter's first page has to say, so it stays."""
        return all(_squeezed(link) in self._headings for link in contents.css("a[href]"))


def _asks_about_cookies(part: LexborNode, names: str) -> bool:
    if "cookie" in names:
        return True
    return "cookie" in part.text().lower() and part.css_first(_CONTROLS) is not None


def _names_of(part: LexborNode) -> str:
    attributes = part.attributes
    names = [part.tag, attributes.get("role"), attributes.get("class")]
    # A manual makes a section's id from its heading, which may well be "Footer".
    if part.tag != "section" and "section" not in (attributes.get("class") or ""):
        names.append(attributes.get("id"))
    return " ".join(filter(None, names)).lower()


def _up_from(node: LexborNode | None) -> Iterator[LexborNode]:
    while node is not None and node.is_element_node:
        yield node
        node = node.parent


def _squeezed(node: LexborNode) -> str:
    return "".join(node.text().split())


def _length(node: LexborNode) -> int:
    return len(_squeezed(node))


def _prose_length(part: LexborNode) -> int:
    return _length(part) - sum(map(_length, part.css(_CONTROLS)))
