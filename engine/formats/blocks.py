import re
from collections.abc import Iterator

from engine.formats.contract import Format, Record, Wanted
from engine.formats.files import File, check_record

_HEADING = re.compile(
    r"\s*(?:(?:\*FIND|Query|Topic|Question|Document)\s*)?(\d+)[.:)]?\s*", re.IGNORECASE
)
_ENDING = re.compile(r"\s*(/|\*+|\*STOP)\s*")


def _heading(line: str) -> re.Match[str] | None:
    return _HEADING.fullmatch(line) if len(line) < 30 else None


class Blocks(Format):
    """A number on a line of its own, such as "7" or "Query 7", above each text."""

    name = "blocks"

    def recognises(self, file: File) -> bool:
        lines = [line for line in file.head.split("\n") if line.strip()]
        numbers = [int(found[1]) for line in lines if (found := _heading(line))]
        begins_so = any(_HEADING.fullmatch(line) for line in lines[:3])
        return begins_so and 2 <= len(numbers) < len(lines) and numbers[1] > numbers[0]

    def records(self, file: File, wanted: Wanted) -> Iterator[Record]:
        start, id, size, previous = 0, "", 0, -2
        lines: list[str] = []
        for number, line in enumerate(file.lines(), 1):
            # Right below a heading, a number is the text, as in the query "1984".
            found = _heading(line)
            if found and start and not lines and int(found[1]) == previous + 1 != int(id):
                raise file.error(start, "this number could be an id, or part of the text above")
            if found and (not start or lines):
                if start:
                    previous = int(id)
                    yield Record(start, {"id": id, "text": "\n".join(lines)})
                start, id, size, lines = number, found[1], 0, []
            elif line.strip() and not _ENDING.fullmatch(line):
                lines.append(line)
                check_record(file, size := size + len(line))
        if start:
            yield Record(start, {"id": id, "text": "\n".join(lines)})
