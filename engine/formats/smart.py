import re
from collections.abc import Iterator

from engine.formats.contract import Format, LineError, Record

FIELDS = {"T": "title", "W": "text", "A": "author", "B": "source", "K": "keywords"}
_RECORD = re.compile(r"^[ \t]*\.I(?:[ \t]+(.*))?$", re.MULTILINE)
# Some copies put a title or text on its tag's line.
_TAG = re.compile(r"^\.([TW](?=[ \t])|[A-Z](?=[ \t]*$))", re.MULTILINE)


class Smart(Format):
    """Cranfield, CISI, CACM and their kin: `.I` and an id, then fields under tags such as `.W`."""

    name = "smart"

    def recognises(self, head: str) -> bool:
        return bool(re.match(r"(?:[^\n]*\n){0,20}?[ \t]*\.I[ \t]+\S+[ \t]*\n\s*\.[A-Z]\b", head))

    def records(self, text: str) -> Iterator[Record]:
        preamble, *pieces = _RECORD.split(text)
        line = preamble.count("\n") + 1
        for id, body in zip(pieces[::2], pieces[1::2], strict=True):
            untagged, *tagged = _TAG.split(body)
            if untagged.strip():
                raise LineError(line, "the text after .I needs a tag, such as .W, on its own line")
            fields = {"id": id}
            for tag, content in zip(tagged[::2], tagged[1::2], strict=True):
                name = FIELDS.get(tag, tag.lower())
                fields[name] = f"{fields.get(name, '')}\n{content.strip()}".strip()
            yield Record(line, fields)
            line += body.count("\n")
