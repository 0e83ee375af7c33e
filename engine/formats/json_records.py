"""JSON Lines and JSON."""

import json
import re
from collections.abc import Iterator
from typing import Any

from engine.errors import InputError
from engine.formats.contract import Format, Record, Wanted, field_name
from engine.formats.files import File

# Numbers stay as they are written, so that the id 1.10 is not 1.1. pandas writes NaN for nothing.
_OPTIONS: dict[str, Any] = {
    "parse_int": str,
    "parse_float": str,
    "parse_constant": lambda name: None,
    "strict": False,
}


class JsonLines(Format):
    """One JSON object per line, as in BEIR."""

    name = "jsonl"
    suffixes = (".jsonl", ".ndjson")
    is_unmistakable = True

    def recognises(self, file: File) -> bool:
        return bool(re.match(r'\s*\{\s*"[^\n]*\}[ \t]*\n\s*\{', file.head))

    def records(self, file: File, wanted: Wanted) -> Iterator[Record]:
        if file.head.lstrip().startswith("["):
            yield from Json().records(file, wanted)
            return
        decode = json.JSONDecoder(**_OPTIONS).decode
        for number, line in enumerate(file.lines(), 1):
            if not line or line.isspace():
                continue
            try:
                fields = decode(line).items()
            except (json.JSONDecodeError, AttributeError, RecursionError) as error:
                reason = f" ({error.msg})" if isinstance(error, json.JSONDecodeError) else ""
                raise file.error(
                    number, f"each line must be one whole JSON object{reason}"
                ) from None
            yield Record(number, {field_name(name): value for name, value in fields})


class Json(Format):
    """A list of objects, or an object that maps ids to texts or to objects."""

    name = "json"
    suffixes = (".json",)

    def recognises(self, file: File) -> bool:
        return bool(re.match(r'\s*(\{\s*"|\[\s*[{"])', file.head))

    def records(self, file: File, wanted: Wanted) -> Iterator[Record]:
        for number, fields in enumerate(_objects(load(file), wanted, was_named=not file.within), 1):
            if not isinstance(fields, dict):
                raise InputError(
                    f"{file}, record {number}: expected an object with an id and a text."
                )
            yield Record(-number, {field_name(name): value for name, value in fields.items()})


def load(file: File) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        values = dict(pairs)
        for key, value in pairs if len(values) < len(pairs) else ():
            if values[key] != value:
                raise InputError(
                    f"{file}: one object has two values for '{key}'. Keep one of them."
                )
        return values

    try:
        return json.loads(file.text(), object_pairs_hook=without_repeats, **_OPTIONS)
    except json.JSONDecodeError as error:
        raise file.error(error.lineno, f"this is not valid JSON ({error.msg})") from None
    except RecursionError:
        raise InputError(f"{file} is nested too deeply.") from None


def _objects(content: Any, wanted: Wanted, was_named: bool) -> list[Any]:
    """Bare texts count only in a file that was named: in a folder, they may be any settings."""
    if was_named and isinstance(content, list) and all(isinstance(item, str) for item in content):
        return [{"id": str(number), "text": text} for number, text in enumerate(content, 1)]
    if not isinstance(content, dict):
        return content if isinstance(content, list) else [content]
    lists = [
        value
        for value in content.values()
        if isinstance(value, list) and value and isinstance(value[0], dict)
    ]
    if len(lists) == 1 and wanted.names & set(map(field_name, lists[0][0])):  # {"documents": [...]}
        return lists[0]
    is_by_id = was_named or all(isinstance(value, dict) for value in content.values())
    if is_by_id and not wanted.names & set(map(field_name, content)):
        return [
            {"id": id} | value if isinstance(value, dict) else {"id": id, "text": value}
            for id, value in content.items()
        ]
    if all(isinstance(value, list | dict) for value in content.values()):  # a data frame's columns
        columns = [
            value.values() if isinstance(value, dict) else value for value in content.values()
        ]
        if len(set(map(len, columns))) == 1:
            return [dict(zip(content, row, strict=True)) for row in zip(*columns, strict=True)]
    return [content]
