"""Models' grades. They have an SQLite file of their own, so that none can pass for a person's."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

lazy from filelock import FileLock, Timeout

from engine.support.errors import InputError

_FORMAT_VERSION = 1
_TABLE = """CREATE TABLE IF NOT EXISTS grades (
    number INTEGER PRIMARY KEY, model TEXT NOT NULL, prompt_hash TEXT NOT NULL,
    topic TEXT NOT NULL, query TEXT NOT NULL, description TEXT NOT NULL, document TEXT NOT NULL,
    fingerprint TEXT, grade INTEGER, made TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
)"""


class ModelGrade(NamedTuple):
    topic: str
    query: str
    description: str
    document: str
    fingerprint: str | None
    """Of the document's text."""
    grade: int | None
    """None if the reply was not a grade."""


_COLUMNS = ", ".join(ModelGrade._fields)


@dataclass(frozen=True)
class ModelGrades:
    path: Path

    def read(self, model: str, prompt_hash: str) -> list[ModelGrade]:
        """Oldest first."""
        query = f"SELECT {_COLUMNS} FROM grades WHERE model = ? AND prompt_hash = ? ORDER BY number"
        return list(map(ModelGrade._make, self._rows(query, model, prompt_hash)))

    def count(self) -> int:
        """Of all models and prompts. No row is ever changed or deleted."""
        rows = self._rows("SELECT max(number) FROM grades")
        return int(rows[0][0] or 0) if rows else 0

    def add(self, model: str, prompt_hash: str, grades: Iterable[ModelGrade]) -> None:
        """Returns once they are on disk."""
        blanks = ", ".join("?" for _ in ModelGrade._fields)
        with self._connection() as database:
            database.execute("BEGIN IMMEDIATE")
            self._has_table(database)
            database.execute(_TABLE)
            database.execute(f"PRAGMA user_version = {_FORMAT_VERSION}")
            database.executemany(
                f"INSERT INTO grades (model, prompt_hash, {_COLUMNS}) VALUES (?, ?, {blanks})",
                [(model, prompt_hash, *each) for each in grades],
            )
            database.execute("COMMIT")

    @contextmanager
    def reserved(self) -> Iterator[None]:
        """Refuses a second asker, who would pay for the same pairs. Readers are not held up."""
        with ExitStack() as held:
            try:
                held.enter_context(FileLock(self.path.with_name(f".{self.path.name}.lock"), 0))
            except Timeout:
                raise InputError(
                    f"Another `rankbench assess` is adding to {self.path}. Let it finish, or stop "
                    "it. For more calls at a time, set `concurrent`."
                ) from None
            yield

    def _rows(self, query: str, *values: str) -> list[sqlite3.Row]:
        if not self.path.exists():
            return []
        with self._connection() as database:
            return database.execute(query, values).fetchall() if self._has_table(database) else []

    def _has_table(self, database: sqlite3.Connection) -> bool:
        """Refuses a file that a later rankbench wrote."""
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > _FORMAT_VERSION:
            raise InputError(f"{self.path} is newer than this rankbench. Upgrade it.")
        return bool(version)

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=60, isolation_level=None)) as database:
                yield database
        except sqlite3.Error as error:
            raise InputError(f"Cannot use the model's grades in {self.path}: {error}.") from None
