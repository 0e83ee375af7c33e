"""What every format is: a test on a file, and a way to split it into records."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, ClassVar, NamedTuple

from engine.discovery import named_subclasses
from engine.formats.files import File


class Record(NamedTuple):
    """A document, a topic, a judgment or a run's row. Its names have been through `field_name`."""

    line: int
    """Or, where there are no lines, minus its number."""
    fields: dict[str, Any]


def place(file: object, line: int) -> str:
    return f"{file}, line {line}" if line > 0 else f"{file}, record {-line}"


@dataclass(frozen=True)
class Wanted:
    """What a file should hold. It tells a header from data, and a record from what wraps it."""

    noun: str
    names: frozenset[str]
    """The usual names of its fields, and any that the user chose."""
    texts: frozenset[str] = frozenset()
    """Those of the names that hold text to search."""
    header: bool | None = None
    """Whether a table has one; by default, that is worked out."""
    ids: frozenset[str] = frozenset()
    """Those of the names that may hold the id."""


@lru_cache(maxsize=1024)
def field_name(name: str) -> str:
    """One spelling for "Doc ID", "doc-id" and "docId"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.sub(r"[\s-]+", "_", spaced.strip()).lower()


class Format(ABC):
    name: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]] = ()
    """A file with one of these is in this format, unless its content says otherwise."""
    is_text: ClassVar[bool] = True
    is_page: ClassVar[bool] = False
    """Whether a file is one document, named by its path."""
    is_unmistakable: ClassVar[bool] = False
    """Whether `recognises` overrules the suffix."""

    def recognises(self, file: File) -> bool:
        """By the content of `file.head`."""
        return False

    @abstractmethod
    def records(self, file: File, wanted: Wanted) -> Iterator[Record]: ...


@cache
def formats() -> dict[str, Format]:
    return {name: kind() for name, kind in named_subclasses(Format, "engine.formats").items()}


def recognised(file: File) -> Format | None:
    known = formats().values()
    by_suffix = next((format for format in known if file.suffix in format.suffixes), None)
    if by_suffix and (by_suffix.is_page or not by_suffix.is_text):
        return by_suffix
    unmistakable = (
        format for format in known if format.is_unmistakable and format.recognises(file)
    )
    return next(unmistakable, by_suffix) or next(
        (each for each in known if each.recognises(file)), None
    )
