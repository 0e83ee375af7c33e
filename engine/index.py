"""The index: build it once, then search it with any ranker and any analysis."""

from collections.abc import Collection, Mapping
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Self

import polars as pl

from engine.analysis import Analysis
from engine.errors import InputError
from engine.formats.documents import Documents, read_documents
from engine.queries import Queries
from engine.rankers.bm25 import BM25
from engine.rankers.contract import Ranker
from engine.run import Hit, Run
from engine.snapshot import Snapshot
from engine.store import commits
from engine.view import View

DEFAULT_RANKER = BM25()
DEFAULT_ANALYSIS = Analysis()
_VIEWS_KEPT = 4
_CAPTION_LENGTH = 90


class Index:
    """An index as it stood when it was opened."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._snapshot = snapshot = Snapshot(commits.open_segments(folder))
        self._view = lru_cache(_VIEWS_KEPT)(lambda analysis: View(snapshot, analysis))

    @classmethod
    def open(cls, folder: str | PathLike[str]) -> Self:
        return cls(Path(folder))

    @classmethod
    def build(cls, documents: Documents, folder: str | PathLike[str]) -> Self:
        """Makes `folder` an index of these documents and no others."""
        commits.commit(Path(folder), read_documents(documents), clear=True)
        return cls.open(folder)

    @classmethod
    def update(
        cls,
        folder: str | PathLike[str],
        add: Documents | None = None,
        delete: Collection[str] = (),
    ) -> Self:
        """Deletes by id, then adds. An added document replaces the one with its id."""
        ids = [delete] if isinstance(delete, str) else delete
        commits.commit(Path(folder), None if add is None else read_documents(add), ids)
        return cls.open(folder)

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def ids(self) -> pl.Series:
        """The documents' ids, in order."""
        return self._snapshot.ids

    @property
    def fields(self) -> list[str]:
        return self._snapshot.fields

    @property
    def size_in_bytes(self) -> int:
        return sum(file.stat().st_size for file in self.folder.iterdir())

    def document(self, id: str) -> dict[str, str]:
        """The stored fields of a document."""
        return self._snapshot.stored(id)

    def text(self, id: str) -> str:
        """A document's fields as one text, the title first."""
        return self._snapshot.text(id)

    def caption(self, id: str) -> str:
        """One short line for a document: its title, or how its text begins."""
        line = " ".join(self.document(id).get("title", "").split()) or self.text(id)
        return line if len(line) <= _CAPTION_LENGTH else f"{line[: _CAPTION_LENGTH - 3]}..."

    def view(self, analysis: Analysis = DEFAULT_ANALYSIS) -> View:
        return self._view(analysis)

    def search(
        self,
        query: str,
        ranker: Ranker = DEFAULT_RANKER,
        depth: int = 10,
        analysis: Analysis = DEFAULT_ANALYSIS,
    ) -> list[Hit]:
        """The best documents for a query in plain words."""
        return self.run({"": query}, ranker, depth, analysis)[""]

    def run(
        self,
        topics: Mapping[str, str],
        ranker: Ranker = DEFAULT_RANKER,
        depth: int = 1000,
        analysis: Analysis = DEFAULT_ANALYSIS,
        threads: int | None = None,
    ) -> Run:
        """The best documents for each topic. By default all cores share the topics."""
        if depth < 1:
            raise InputError(f"The depth must be 1 or more, not {depth}.")
        texts = {str(topic): text for topic, text in topics.items()}
        return ranker.rank(Queries.analysed(texts, self.view(analysis)), depth, threads)
