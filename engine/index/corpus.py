"""The documents of an index as they stood when it was opened, and views of their terms."""

from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any

import polars as pl

from engine.formats.outline import Block
from engine.index.sharding import view_of
from engine.index.snapshot import Snapshot
from engine.index.view import View
from engine.store import commits, contents
from engine.support.arrays import Floats
from engine.support.errors import shortened
from engine.support.keeping import Keeper
from engine.support.workers import Workers
from engine.text.analysis import Analysis

DEFAULT_ANALYSIS = Analysis()
_VIEWS_KEPT = 4
_CAPTION_LENGTH = 90


class Corpus:
    def __init__(
        self, folder: Path | None, in_memory: Snapshot | None = None, keeps_views: bool = True
    ) -> None:
        """With no folder or snapshot, it has no documents, as suits a live engine."""
        self.folder = folder
        # Noted first, so that a commit in between makes it seem older than it is, and not newer.
        self._commit_stamp = contents.last_commit(folder) if folder else None
        snapshot = in_memory or Snapshot(commits.open_segments(folder) if folder else [])
        self.snapshot = snapshot
        self._derived: dict[str, Keeper] = {}
        self.keeps_views = keeps_views
        self._views = Keeper(_VIEWS_KEPT)

    def __len__(self) -> int:
        return self.snapshot.size

    def __contains__(self, id: str) -> bool:
        return self.snapshot.find(id) is not None

    @property
    def key(self) -> str:
        """Changes with every commit that changes anything."""
        return self.snapshot.key

    def is_current(self) -> bool:
        """Whether there has been no commit since it was opened. It only lists the folder."""
        if self.folder is None:
            return True
        stamp = contents.last_commit(self.folder)
        return stamp is not None and stamp == self._commit_stamp

    def word_counts(self) -> Floats:
        return self.snapshot.words(self.fields)

    def duplicates(self) -> list[list[str]]:
        """The ids of each group of documents that have the same text."""
        return self.snapshot.duplicates()

    @property
    def ids(self) -> pl.Series:
        """The documents' ids, in order."""
        return self.snapshot.ids

    @property
    def fields(self) -> list[str]:
        return self.snapshot.fields

    @property
    def columns(self) -> list[str]:
        """The names of the columns that are stored and not searched."""
        return self.snapshot.columns

    def column(self, name: str) -> pl.Series:
        """Each document's value, in the order of `ids`: strings, or lists of them, or null."""
        return self.snapshot.column(name)

    @property
    def size_in_bytes(self) -> int:
        return sum(file.stat().st_size for file in self.folder.iterdir()) if self.folder else 0

    def document(self, id: str) -> dict[str, Any]:
        """A document's id, searched fields and stored columns: strings, or lists of them."""
        return self.snapshot.stored(id)

    def searched_fields(self, id: str) -> dict[str, str]:
        """A document's text in each of `fields`."""
        return self.snapshot.searched(id)

    def outline(self, id: str) -> list[Block]:
        """The headings, paragraphs and other blocks of a page. Other documents have none."""
        return self.snapshot.outline(id)

    def file_hash(self, id: str) -> str | None:
        """For a page, a hash of the file that it was read from."""
        return self.snapshot.file_hash(id)

    def document_or_blank(self, id: str) -> dict[str, Any]:
        """Another engine may find a document that this index lacks."""
        return self.document(id) if id in self else {"id": id} | dict.fromkeys(self.fields, "")

    def text(self, id: str) -> str:
        """A document's fields as one text, the title first."""
        return self.snapshot.text(id)

    def title_and_body(self, id: str) -> tuple[str, str]:
        """The body is all the other searched fields."""
        document = self.searched_fields(id) if id in self else {}
        others = (document[field] for field in sorted(document.keys() - {"title"}))
        return " ".join(document.get("title", "").split()), "\n\n".join(filter(None, others))

    def caption(self, id: str) -> str:
        """One short line for a document: its title, or how its text begins."""
        title, body = self.title_and_body(id)
        return shortened(title or " ".join(body.split()), _CAPTION_LENGTH)

    def view(self, analysis: Analysis = DEFAULT_ANALYSIS, workers: Workers | None = None) -> View:
        """If it must be made, the `workers` of a cluster each make their own shards."""
        return self._views(
            analysis, lambda: view_of(self.snapshot, analysis, self.keeps_views, workers)
        )

    def derived[Derived](
        self, kind: str, key: Hashable, make: Callable[[], Derived], most: int
    ) -> Derived:
        """Keeps the `most` latest of each kind of thing that is worked out from the documents."""
        if kind not in self._derived:
            self._derived.setdefault(kind, Keeper(most))
        return self._derived[kind](key, make)
