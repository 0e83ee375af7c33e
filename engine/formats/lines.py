import re
from collections.abc import Iterator

from engine.formats.contract import Format, Record, Wanted, field_name
from engine.formats.files import File

_NUMBERED = re.compile(
    r"(?:(?i:query|topic|question)\s+)?([A-Za-z]{0,8}[-_]?\d+(?:[-_.]\d+)*)(?:\s*[.:)]\s+|[:)]|\s+)(.*)"
)

_HEADING = re.compile(
    r"(?i)\W*((test|sample|example|search|evaluation|my|the|list of) )*(queries|topics)"
    r"( (for )?\S*\d\S*)?\W*|.*:"
)
_MAYBE_HEADING = re.compile(r"(?i)\b(queries|topics)\b")


class Lines(Format):
    """A text per line. If the lines begin with ids such as "7." or "q7:", those count.

    Otherwise the lines that are not blank are numbered from 1.
    """

    name = "lines"

    def records(self, file: File, wanted: Wanted) -> Iterator[Record]:
        lines = [(n, line.strip()) for n, line in enumerate(file.lines(), 1) if line.strip()]
        lines = [(n, line) for n, line in lines if not line.startswith("# ")]
        first_line = lines[0][1] if lines[1:] and not _NUMBERED.fullmatch(lines[0][1]) else ""
        if field_name(first_line) in wanted.names or _HEADING.fullmatch(first_line):
            lines = lines[1:]
        elif _MAYBE_HEADING.search(first_line):
            # A wrong guess would give every topic its neighbour's judgments.
            if not _NUMBERED.fullmatch(lines[1][1]):
                raise file.error(
                    lines[0][0],
                    "this could be a heading or the first text. Number the lines, or begin a "
                    "heading with '# '",
                )
            lines = lines[1:]
        numbered = [_NUMBERED.fullmatch(line) for _, line in lines]
        if 2 * sum(map(bool, numbered)) <= len(lines):
            yield from (
                Record(n, {"id": str(id), "text": line}) for id, (n, line) in enumerate(lines, 1)
            )
            return
        first = next(place for place, found in enumerate(numbered) if found)  # below any title
        for (number, _), found in zip(lines[first:], numbered[first:], strict=True):
            if not found:
                raise file.error(number, "most lines begin with an id, and this one does not")
            yield Record(number, {"id": found[1], "text": found[2]})
