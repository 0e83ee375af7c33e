"""The topics and judgments made in the browser: one SQLite file, beside the config.

Nothing is ever deleted from it. A new grade is a new row, and undoing only marks a row.
"""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from engine.errors import InputError

FORMAT_VERSION = 1
_SCHEMA = [
    "CREATE TABLE about (collection TEXT NOT NULL)",
    "CREATE TABLE topics (id TEXT PRIMARY KEY, text TEXT NOT NULL, is_saved INTEGER NOT NULL)",
    """CREATE TABLE judgments (
        number INTEGER PRIMARY KEY, topic TEXT NOT NULL, document TEXT NOT NULL,
        assessor TEXT NOT NULL, grade REAL NOT NULL,
        made TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP, is_undone INTEGER NOT NULL DEFAULT 0
    )""",
    f"PRAGMA user_version = {FORMAT_VERSION}",
]


class Judgment(NamedTuple):
    topic: str
    document: str
    assessor: str
    grade: float


@dataclass(frozen=True)
class Store:
    path: Path
    collection: str = ""
    """The name of a public collection, so that its judgments never land on another's ids."""

    @contextmanager
    def _transaction(self, writes: bool) -> Iterator[sqlite3.Connection]:
        """When this returns, what was written is on disk."""
        try:
            with closing(sqlite3.connect(self.path, timeout=60, isolation_level=None)) as database:
                database.execute("PRAGMA synchronous = EXTRA")
                database.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                self._check(database)
                yield database
                database.execute("COMMIT")
        except sqlite3.Error as error:
            raise InputError(f"Cannot use the judgments in {self.path}: {error}.") from None

    def _check(self, database: sqlite3.Connection) -> None:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise InputError(
                f"{self.path} has format {version}, which is newer than this rankbench. Upgrade it."
            )
        if version == 0:
            for statement in _SCHEMA:
                database.execute(statement)
            database.execute("INSERT INTO about VALUES (?)", [self.collection])
        (collection,) = database.execute("SELECT collection FROM about").fetchone()
        if collection and self.collection and collection != self.collection:
            raise InputError(
                f"{self.path} holds judgments on {collection}, not {self.collection}. Move it "
                "aside, or use --collection and leave the config as it was."
            )

    def _read(self, statement: str) -> list[Any]:
        if not self.path.exists() or not self.path.stat().st_size:
            return []
        with self._transaction(writes=False) as database:
            return database.execute(statement).fetchall()

    def saved_topics(self) -> dict[str, str]:
        return dict(self._read("SELECT id, text FROM topics WHERE is_saved ORDER BY rowid"))

    def texts_when_judged(self) -> dict[str, str]:
        return dict(self._read("SELECT id, text FROM topics"))

    def judgments(self) -> list[Judgment]:
        """Each assessor's latest grade for each pair, oldest first."""
        rows = self._read(
            "SELECT topic, document, assessor, grade, max(number) AS latest FROM judgments "
            "WHERE NOT is_undone GROUP BY topic, document, assessor ORDER BY latest"
        )
        return [Judgment(*row[:4]) for row in rows]

    def version(self) -> str:
        """Changes whenever anything does."""
        counts = "SELECT count(*), total(is_undone), (SELECT count(*) FROM topics) FROM judgments"
        return str(self._read(counts))

    def save_topic(self, text: str, taken: Collection[str]) -> str:
        with self._transaction(writes=True) as database:
            saved = dict(database.execute("SELECT text, id FROM topics WHERE is_saved"))
            if text in saved:
                return str(saved[text])
            number = len(saved) + 1
            while (id := f"saved-{number}") in taken or id in saved.values():
                number += 1
            database.execute("INSERT INTO topics VALUES (?, ?, 1)", [id, text])
            return id

    def add(self, judgment: Judgment, topic_text: str) -> None:
        with self._transaction(writes=True) as database:
            database.execute(
                "INSERT OR IGNORE INTO topics VALUES (?, ?, 0)", [judgment.topic, topic_text]
            )
            database.execute(
                "INSERT INTO judgments (topic, document, assessor, grade) VALUES (?, ?, ?, ?)",
                judgment,
            )

    def undo(self, assessor: str) -> Judgment | None:
        """Takes back the assessor's last grade, and returns it."""
        with self._transaction(writes=True) as database:
            last = database.execute(
                "SELECT number, topic, document, assessor, grade FROM judgments "
                "WHERE assessor = ? AND NOT is_undone ORDER BY number DESC LIMIT 1",
                [assessor],
            ).fetchone()
            if last is None:
                return None
            database.execute("UPDATE judgments SET is_undone = 1 WHERE number = ?", last[:1])
            return Judgment(*last[1:])
