import re
from collections import Counter
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from engine.formats.contract import Format, Reading, Record
from engine.formats.files import File
from engine.formats.names import field_name


class Xml(Format):
    """An element per record, whose attributes and children are its fields."""

    name = "xml"
    suffixes = (".xml",)

    def resembles(self, file: File) -> bool:
        return bool(re.match(r"\s*<(\?xml|(?!html)[\w:]+[^<>]*>\s*<)", file.head, re.IGNORECASE))

    def records(self, file: File, reading: Reading) -> Iterator[Record]:
        for number, element in enumerate(_record_elements(_root(file), reading), 1):
            yield Record(-number, _fields(element))


def _root(file: File) -> ElementTree.Element:
    """The parser reads the encoding from the file, fetches nothing, and limits entities."""
    try:
        if file.encoding == "utf-8" and (data := file.data().lstrip()).startswith(b"<?xml"):
            try:
                return ElementTree.fromstring(data)
            except ElementTree.ParseError as error:
                if "junk after" not in error.msg:
                    raise
        # Many files list their records with no element around them.
        text = re.sub(r"\A\s*<\?xml[^>]*>", "", file.text())
        return ElementTree.fromstring(text if "<!DOCTYPE" in text[:1000] else f"<all>{text}</all>")
    except ElementTree.ParseError as error:
        reason = error.msg.partition(":")[0]
        raise file.error(error.position[0], f"this is not valid XML ({reason})") from None
    except ValueError, LookupError:  # an encoding that the parser lacks
        raise file.undecodable(None) from None


def _record_elements(root: ElementTree.Element, reading: Reading) -> list[ElementTree.Element]:
    """The kind of element that most often has usual names among its fields."""

    def usual_names(element: ElementTree.Element) -> int:
        names = {*map(_name, element.attrib), *(_name(child.tag) for child in element)}
        return min(2, len(names & reading.names) + bool((element.text or "").strip()))

    merit: Counter[str] = Counter()
    unvisited = [root]
    while unvisited:
        element = unvisited.pop()
        if element.attrib or len(element):
            merit[element.tag] += 100 * usual_names(element) ** 3 + 1
        if usual_names(element) < 2 or element is root:  # a record's parts are not records
            unvisited += element
    tag = max(merit, key=merit.__getitem__, default=root.tag)
    return list(root.iter(tag))


def _fields(element: ElementTree.Element) -> dict[str, Any]:
    fields: dict[str, Any] = {_name(name): value for name, value in element.attrib.items()}
    if (element.text or "").strip():  # the children are only markup
        return fields | {"text": _text(element)}
    for child in element:
        name = _name(child.get("name", "") if child.tag == "field" else child.tag)  # as in Solr
        for key, text in [(name, _text(child)), ("text", (child.tail or "").strip())]:
            if text or key == name:
                fields[key] = f"{fields.get(key, '')}\n{text}".strip()
    return fields


def _text(element: ElementTree.Element) -> str:
    return " ".join(filter(None, map(str.strip, element.itertext())))


def _name(tag: str) -> str:
    return field_name(tag.rpartition("}")[2])
