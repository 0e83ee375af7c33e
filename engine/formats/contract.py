"""What every format is: a test on a file's text, and a way to split it into records."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cache
from typing import Any, ClassVar, NamedTuple

from engine.discovery import named_subclasses

ID_NAMES = ("id", "_id", "docno", "docid", "doc_id", "qid", "query_id", "topic_id")
TEXT_NAMES = ("text", "contents", "content", "body", "query")


class Record(NamedTuple):
    """A document or a topic, with its field names in lower case."""

    line: int
    fields: dict[str, Any]


class LineError(Exception):
    """A mistake in a file whose name the raiser does not know."""

    def __init__(self, line: int, problem: str) -> None:
        self.line, self.problem = line, problem


class Format(ABC):
    name: ClassVar[str]
    fallback: ClassVar[bool] = False
    """Whether this format's test is loose, and so is tried after the others."""

    @abstractmethod
    def recognises(self, head: str) -> bool:
        """Whether a file that begins with `head` is in this format."""

    @abstractmethod
    def records(self, text: str) -> Iterator[Record]: ...


@cache
def formats() -> dict[str, Format]:
    found = named_subclasses(Format, "engine.formats").values()
    return {kind.name: kind() for kind in sorted(found, key=lambda kind: kind.fallback)}
