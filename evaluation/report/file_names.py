"""File names for things that users name."""

import re
import sys
from collections.abc import Iterable
from urllib.parse import quote

_LONGEST_NAME = 120
_WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def file_names(names: Iterable[str]) -> dict[str, str]:
    """A name for each that any file system takes, distinct even if it ignores letter case."""
    taken: set[str] = set()
    chosen = {}
    for name in names:
        stem = re.sub(r"^[-.=]|[^\w.,=+\[\]-]", lambda found: _escaped(found[0]), name)
        encoding = sys.getfilesystemencoding()
        stem = stem.encode(encoding, "ignore")[:_LONGEST_NAME].decode(encoding, "ignore") or "_"
        stem = f"_{stem}" if _WINDOWS_DEVICES.match(stem) else stem
        chosen[name], number = stem, 1
        while chosen[name].casefold() in taken:
            number += 1
            chosen[name] = f"{stem}~{number}"
        taken.add(chosen[name].casefold())
    return chosen


def _escaped(character: str) -> str:
    return f"%{ord(character):02X}" if character.isascii() else quote(character)
