"""Word documents: a zip archive of XML parts, as ECMA-376 describes it."""

import io
import posixpath
import zipfile
from collections import Counter
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from engine.formats.files import File, LimitError
from engine.formats.listing import checked_zip
from engine.formats.outline import Block, PageText
from engine.formats.pages import Content, Page
from engine.support.errors import InputError

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOT_SHOWN = ("del", "moveFrom", "Fallback", "pPr", "rt")
"""Tracked deletions, the second copy of a drawing, a paragraph's settings and reading aids."""
_CODE_STYLES = ("source code", "html preformatted", "preformatted text", "code", "macro")
_BODY_TEXT = 9
"""The outline level of a paragraph that is no heading. Those of headings are 0 to 8."""


class Docx(Page):
    """The body and the notes, with tracked changes accepted. Running headers are left out."""

    name = "docx"
    suffixes = (".docx",)
    is_text = False

    def has_signature(self, file: File) -> bool:
        if not next(file.chunks(), b"").startswith(b"PK\x03\x04"):
            return False
        try:
            return "word/document.xml" in zipfile.ZipFile(io.BytesIO(file.data())).namelist()
        except zipfile.BadZipFile, ValueError, NotImplementedError:
            return False

    def content(self, file: File) -> Content:
        try:
            return _Document(checked_zip(file)).content()
        except LimitError:
            raise
        except Exception as error:  # a damaged archive fails in many ways
            raise InputError(
                f"Cannot read {file} as a Word document: {error}. Save it as .docx, without a "
                "password."
            ) from None


class _PlainNames(ElementTree.TreeBuilder):
    """Drops namespaces, in which the two editions of the format differ."""

    def start(self, tag: str, attributes: dict[str, str], /) -> Element:
        plain = {name.rpartition("}")[2]: value for name, value in attributes.items()}
        return super().start(tag.rpartition("}")[2], plain)

    def end(self, tag: str, /) -> Element:
        return super().end(tag.rpartition("}")[2])

    def doctype(self, *declaration: str) -> None:
        raise ValueError("it has a DTD, which the format forbids")  # entities could be a bomb


class _Document:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._main = self._related("", "officeDocument")
        self._styles = {each.get("styleId"): each for each in self._part_for("styles")}
        self._numbering = self._part_for("numbering")
        self._item_counts: dict[str, Counter[int]] = {}
        """For each list, the items so far at each level."""
        self._title = ""
        self._read = PageText()

    def content(self) -> Content:
        body = self._part(self._main).find("body") if self._main else None
        if body is None:
            raise ValueError("it has no body")
        for part in (body, self._part_for("footnotes"), self._part_for("endnotes")):
            for element in _outermost(part, "p", "tbl"):
                if element.tag == "tbl":
                    self._add_table(element)
                else:
                    self._add_paragraph(element)
        properties = self._part(self._related("", "core-properties"))
        title = self._title or properties.findtext("title") or ""
        return Content(title, self._read.text, self._read.blocks)

    def _part(self, name: str | None) -> Element:
        """An empty element stands for a part that the document does without."""
        if name is None or name not in self._archive.namelist():
            return Element("absent")
        # Other methods could unpack without bound, whatever size the archive states.
        if self._archive.getinfo(name).compress_type > zipfile.ZIP_DEFLATED:
            raise ValueError("it is compressed in a way that the format forbids")
        with self._archive.open(name) as stream:
            return ElementTree.parse(stream, ElementTree.XMLParser(target=_PlainNames())).getroot()

    def _related(self, origin: str, kind: str) -> str | None:
        """The name of the part of this kind that the part `origin`, or the archive, refers to."""
        folder, name = posixpath.split(origin)
        for relation in self._part(posixpath.join(folder, "_rels", f"{name}.rels")):
            if relation.get("Type", "").endswith(f"/{kind}"):
                target = posixpath.join(folder, relation.get("Target", ""))
                return posixpath.normpath(target).lstrip("/")
        return None

    def _part_for(self, kind: str) -> Element:
        return self._part(self._related(self._main or "", kind))

    def _add_paragraph(self, paragraph: Element) -> None:
        text = _text_of(paragraph)
        styles = self._styles_of(paragraph)
        names = [(_value(style, "name") or "").lower() for style in styles]

        def setting(path: str, default: int) -> int:
            values = (_value(each, f"pPr/{path}") for each in (paragraph, *styles))
            return int(next(filter(None, values), default))

        outline_level = setting("outlineLvl", _level_by_name(names))
        if names[:1] == ["title"] and not self._title:
            self._title = text
        elif outline_level < _BODY_TEXT:
            bookmark = paragraph.find("bookmarkStart")
            anchor = "" if bookmark is None else bookmark.get("name", "")
            block = Block("heading", level=outline_level + 1, anchor=anchor)
            self._read.add(block, " ".join(text.split()))
        elif list_id := setting("numPr/numId", 0):
            self._read.add(self._item(str(list_id), setting("numPr/ilvl", 0)), text.strip())
        elif any(name in _CODE_STYLES for name in names):
            self._read.add(Block("code"), text.rstrip())
        else:
            self._read.add(Block("paragraph"), text.strip())

    def _styles_of(self, paragraph: Element) -> list[Element]:
        """Its own style, then the one that it is based on, and so on."""
        styles: list[Element] = []
        id = _value(paragraph, "pPr/pStyle")
        while id and id in self._styles and self._styles[id] not in styles:
            styles.append(self._styles[id])
            id = _value(styles[-1], "basedOn")
        return styles

    def _item(self, list_id: str, depth: int) -> Block:
        counts = self._item_counts.setdefault(list_id, Counter())
        counts[depth] += 1
        for deeper in [each for each in counts if each > depth]:
            del counts[deeper]
        definition = int(_value(self._numbering, f"num[@numId='{list_id}']/abstractNumId") or 0)
        level = f"abstractNum[@abstractNumId='{definition}']/lvl[@ilvl='{depth}']"
        if _value(self._numbering, f"{level}/numFmt") in (None, "bullet", "none"):
            return Block("item", level=depth + 1)
        first = int(_value(self._numbering, f"{level}/start") or 1)
        return Block("item", level=depth + 1, number=first + counts[depth] - 1)

    def _add_table(self, table: Element) -> None:
        self._read.add(Block("table"))
        for row in _outermost(table, "tr"):
            self._read.add(Block("row"))
            kind = "cell" if row.find("trPr/tblHeader") is None else "header"
            for cell in _outermost(row, "tc"):
                columns = int(_value(cell, "tcPr/gridSpan") or 1)
                self._read.add(Block(kind, columns=columns), _text_of(cell).strip())


def _level_by_name(style_names: list[str]) -> int:
    """Word stores the English names of its own styles, whatever the user's language."""
    levels = {f"heading {level + 1}": level for level in range(_BODY_TEXT)}
    return next((levels[name] for name in style_names if name in levels), _BODY_TEXT)


def _value(element: Element, path: str) -> str | None:
    found = element.find(path)
    return None if found is None else found.get("val")


def _outermost(parent: Element, *tags: str) -> Iterator[Element]:
    """The elements with these tags, through wrappers such as content controls."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _NOT_SHOWN:
            yield from _outermost(child, *tags)


def _text_of(parent: Element) -> str:
    """A paragraph within it, as in a cell or a text box, is a line of its own."""
    text = ""
    for element in _outermost(parent, "p", "t", *_CHARACTERS):
        if element.tag == "p":
            text = f"{text.rstrip()}\n{_text_of(element)}\n"
        else:
            text += _CHARACTERS.get(element.tag, element.text or "")
    return text
