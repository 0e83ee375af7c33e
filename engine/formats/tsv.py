import re
from collections.abc import Iterator

from engine.formats.contract import ID_NAMES, TEXT_NAMES, Format, LineError, Record


class Tsv(Format):
    """An id, a tab and a text on each line; or any columns, under a header that names them."""

    name = "tsv"
    fallback = True

    def recognises(self, head: str) -> bool:
        return "\t" in head

    def records(self, text: str) -> Iterator[Record]:
        columns: list[str] = []
        for number, line in enumerate(text.split("\n"), 1):
            if not line.strip():
                continue
            cells = [_unquoted(cell.strip()) for cell in line.split("\t")]
            if not columns:
                names = [re.sub("[ -]", "_", cell.lower()) for cell in cells]
                is_header = {*ID_NAMES, *TEXT_NAMES} & set(names) and not cells[0][-1:].isdigit()
                columns = [name for name in names if name] if is_header else ["id", "text"]
                if is_header:
                    continue
            if len(cells) < len(columns) or any(cells[len(columns) :]):
                raise LineError(
                    number,
                    f"expected {len(columns)} columns ({', '.join(columns)}) with tabs between "
                    f"them, and found {len(cells)}. Any header must be the first row",
                )
            yield Record(number, dict(zip(columns, cells, strict=False)))


def _unquoted(cell: str) -> str:
    """Undoes a spreadsheet's quoting. A CSV reader would let one stray quote swallow later rows."""
    quoted = re.fullmatch(r'"((?:[^"]|"")*+)"', cell)
    return quoted[1].replace('""', '"') if quoted else cell
