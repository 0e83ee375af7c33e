import json
from collections.abc import Iterator

from engine.formats.contract import Format, LineError, Record

# Numbers stay as they are written, so that the id 1.10 is not 1.1.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)


class JsonLines(Format):
    """One JSON object per line, as in BEIR."""

    name = "jsonl"

    def recognises(self, head: str) -> bool:
        return head.lstrip().startswith("{")

    def records(self, text: str) -> Iterator[Record]:
        for number, line in enumerate(text.split("\n"), 1):
            if not line or line.isspace():
                continue
            try:
                fields = _DECODER.decode(line).items()
            except (json.JSONDecodeError, AttributeError, RecursionError) as error:
                reason = f" ({error.msg})" if isinstance(error, json.JSONDecodeError) else ""
                raise LineError(
                    number, f"each line must be one whole JSON object{reason}"
                ) from None
            yield Record(number, {name.strip().lower(): value for name, value in fields})
