"""All that people have done in the browser, and the topics and grades that follow from it.

No entry is ever changed. A new grade for a pair is a later entry, and so is an undo.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Literal, NamedTuple

Pair = tuple[str, str]
"""A topic's id and a document's."""
Kind = Literal[
    "topic", "edit", "removal", "restoration", "grade", "decision", "skip", "undo", "redo"
]


class Judgment(NamedTuple):
    topic: str
    document: str
    assessor: str
    grade: float


class Entry(NamedTuple):
    kind: Kind
    assessor: str
    topic: str
    document: str = ""
    """Empty in an entry about a topic."""
    grade: float | None = None
    """A grade or a decision without one withdraws those before it."""
    text: str | None = None
    """The topic's, at the time. An edit has none if the topic comes from a file."""
    description: str = ""
    fingerprint: str | None = None
    """Of the document's text."""
    target: int | None = None
    """The action that an undo or a redo is about."""
    number: int = 0
    action: int = 0
    """The number of the first entry that was saved with it, as pasted topics are."""
    made: str | None = None
    """In UTC."""

    @property
    def pair(self) -> Pair:
        return self.topic, self.document


class SavedTopics(NamedTuple):
    texts: dict[str, str]
    removed: dict[str, str]
    """The texts of those that were removed. Their grades are kept, and do not count."""
    descriptions: dict[str, str]
    """What the searcher needs, for assessors. A file's topic may have one too."""


@dataclass(frozen=True, eq=False)
class History:
    entries: tuple[Entry, ...] = ()

    def extended(self, new: Sequence[Entry]) -> History:
        if not new:
            return self
        longer = History((*self.entries, *new))
        # Grading changes no topic, and there may be many thousands of them.
        if all(entry.document for entry in new):
            vars(longer).update(topics=self.topics, about_pairs=[*self.about_pairs, *new])
        return longer

    @cached_property
    def version(self) -> int:
        """Grows with every entry that can change a score."""
        return next((each.number for each in reversed(self.entries) if each.kind != "skip"), 0)

    def action(self, number: int) -> list[Entry]:
        """Its entries; none if there is no such action."""
        latest = takewhile(lambda entry: entry.action >= number, reversed(self.entries))
        return [entry for entry in latest if entry.action == number][::-1]

    def is_undone(self, action: int) -> bool:
        return action in self._undone

    @cached_property
    def _undone(self) -> set[int | None]:
        return _undone_in(self.entries)

    @cached_property
    def topics(self) -> SavedTopics:
        texts, descriptions, is_removed = {}, {}, {}
        for entry in self.entries:
            if entry.kind == "topic":
                # Undoing a new topic removes it, so that its id is never given to another.
                texts[entry.topic] = entry.text or ""
                is_removed[entry.topic] = self.is_undone(entry.action)
            elif self.is_undone(entry.action):
                continue
            elif entry.kind == "edit":
                descriptions[entry.topic] = entry.description
                if entry.text is not None:
                    texts[entry.topic] = entry.text
            elif entry.kind in ("removal", "restoration"):
                is_removed[entry.topic] = entry.kind == "removal"
        return SavedTopics(
            {id: text for id, text in texts.items() if not is_removed[id]},
            {id: text for id, text in texts.items() if is_removed[id]},
            descriptions,
        )

    @cached_property
    def about_pairs(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.document]

    @cached_property
    def in_force(self) -> list[Entry]:
        """The grades, decisions and skips that are not undone, on topics that are not removed."""
        undone, removed = _undone_in(self.about_pairs), self.topics.removed
        return [
            entry
            for entry in self.about_pairs
            if entry.target is None and entry.action not in undone and entry.topic not in removed
        ]

    @cached_property
    def grades(self) -> list[Entry]:
        """Those grades and decisions in force that were not withdrawn, oldest first."""
        kept, withdrawn = [], set()
        for entry in reversed(self.in_force):
            if entry.kind == "skip":
                continue
            if entry.grade is None:
                withdrawn.add(_subject(entry))
            elif _subject(entry) not in withdrawn:
                kept.append(entry)
        return kept[::-1]

    def latest(self, kind: Kind, without: Collection[int] = ()) -> list[Judgment]:
        """Each assessor's last grade for each pair, or each pair's last decision, oldest first.

        The entries whose numbers are in `without` are passed over.
        """
        found: dict[tuple[str, ...], Judgment] = {}
        for entry in reversed(self.grades):
            if entry.kind == kind and entry.grade is not None and entry.number not in without:
                judgment = Judgment(entry.topic, entry.document, entry.assessor, entry.grade)
                found.setdefault(_subject(entry), judgment)
        return list(found.values())[::-1]

    def texts_when_judged(self) -> dict[str, str]:
        """For each of the files' topics, its text at its first grade."""
        firsts = {entry.topic: entry.text or "" for entry in reversed(self.grades)}
        return {id: text for id, text in firsts.items() if id not in self.topics.texts}

    @cached_property
    def assessors(self) -> list[str]:
        return list(dict.fromkeys(entry.assessor for entry in self.about_pairs))


def _subject(entry: Entry) -> tuple[str, ...]:
    """Equal for entries of which the later replaces the earlier. Anyone may change a decision."""
    if entry.kind == "decision":
        return entry.pair
    return entry.topic, entry.document, entry.assessor


def _undone_in(entries: Iterable[Entry]) -> set[int | None]:
    last_word = {entry.target: entry.kind for entry in entries if entry.target is not None}
    return {action for action, kind in last_word.items() if kind == "undo"}
