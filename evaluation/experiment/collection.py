"""A collection: documents, topics and judgments."""

import json
import time
import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import BaseModel

from engine.cache import cached, engine_hash
from engine.errors import InputWarning
from engine.formats.documents import read_topics
from engine.formats.source import Source
from engine.hashes import file_hash, value_hash
from engine.index import Index
from engine.workers import Workers
from evaluation.data.ids import padding_matches, trec_list
from evaluation.data.judgments import Judgments, graded, read_graded
from evaluation.experiment.archives import Archive
from evaluation.experiment.bundled import DEFAULT_CONFIG
from evaluation.experiment.collection_keys import About, DocumentFiles, JudgmentFiles, TopicFiles
from evaluation.experiment.ir_datasets_export import IrDataset
from evaluation.experiment.sections import Section
from evaluation.judge import Judge
from evaluation.judging.store import Judgment, Store

_MOST_TOPICS_POOLED = 1000


@dataclass(frozen=True)
class Built:
    index: Index
    seconds: float
    """How long it took when it was built."""
    skipped: list[str]
    duplicates: list[list[str]]


@dataclass(frozen=True)
class Collection:
    """Nothing is downloaded, read or indexed until it is asked for."""

    name: str
    about: About
    section: Section
    archive: Archive | IrDataset | None
    document_files: DocumentFiles
    topic_files: TopicFiles | None
    judgment_files: JudgmentFiles | None
    origin: str | None = None
    """Its name among the known collections, or its file; None if a config describes it."""
    store: Store | None = None
    merge: str | None = None
    pending: tuple[tuple[str, str], ...] = ()
    """The pairs of topic and document that are in the pool and not yet judged."""

    @classmethod
    def parse(cls, section: Section, name: str) -> "Collection":
        about = section.parse(About, ["documents", "topics", "judgments", "archive"])
        if not section.get("documents"):
            raise section.error(None, "a collection needs the key 'documents'.")

        def part(key: str, model: type[BaseModel]) -> Any:
            return section.child(key, "path").parse(model) if section.get(key) else None

        files = (
            part("documents", DocumentFiles),
            part("topics", TopicFiles),
            part("judgments", JudgmentFiles),
        )
        return cls(
            name,
            about,
            section,
            part("archive", Archive),
            *files,
            merge=files[2] and files[2].merge,
        )

    @property
    def _parts(self) -> dict[str, DocumentFiles | JudgmentFiles]:
        parts = {
            "documents": self.document_files,
            "topics": self.topic_files,
            "judgments": self.judgment_files,
        }
        return {key: files for key, files in parts.items() if files}

    def reference(self) -> Any:
        """The value of `collection` that gives this one, from any folder."""
        if self.origin:
            return self.origin
        keys = self.about.model_dump(exclude_defaults=True)
        for key, files in self._parts.items():
            paths = [str(path.resolve()) for path in files.paths(self.folder)]
            keys[key] = files.model_dump(exclude_defaults=True) | {
                "path": paths if paths[1:] else paths[0]
            }
        return keys

    @cached_property
    def folder(self) -> Path:
        return self.archive.unpacked() if self.archive else self.section.folder

    @cached_property
    def documents(self) -> Source:
        """A folder of documents may also hold the topics, the judgments and the config."""
        others = (files for key, files in self._parts.items() if key != "documents")
        without = [
            self.folder / DEFAULT_CONFIG,
            *(path for files in others for path in files.paths(self.folder)),
        ]
        without += [self.store.path, Path(f"{self.store.path}-journal")] if self.store else []
        return self.document_files.source(
            self.folder, frozenset(path.resolve() for path in without)
        )

    @cached_property
    def hashes(self) -> dict[str, list[dict[str, str]]]:
        """The hash of every file. A missing one is reported here, before any slow work."""
        hashes = {}
        for key, files in self._parts.items():
            source = self.documents if key == "documents" else Source(files.paths(self.folder))
            with self.section.blamed(key):
                hashes[key] = [
                    {
                        "file": (file.within or Path(file.path.name)).as_posix(),
                        "sha256": file_hash(file.path),
                    }
                    for file in source.files_on_disk()
                ]
        return hashes

    @cached_property
    def index_key(self) -> str:
        settings = self.document_files.model_dump(exclude={"path"})
        members = [path.name if path.is_file() else str(path) for path in self.documents.paths]
        return value_hash(
            self.hashes["documents"], members, settings, engine_hash(with_rankers=False)
        )

    @cached_property
    def built(self) -> Built:
        return self.build()

    def build(self, workers: Workers | None = None) -> Built:
        """Indexes the documents, unless the cache has them."""

        def build(folder: Path) -> None:
            start = time.perf_counter()
            with warnings.catch_warnings(action="ignore", category=InputWarning):
                index = Index.build(self.documents, folder / "index", workers)
            facts = [time.perf_counter() - start, index.skipped, index.duplicates()]
            (folder / "facts.json").write_text(json.dumps(facts))

        def load(folder: Path) -> Built:
            return Built(
                Index.open(folder / "index"), *json.loads((folder / "facts.json").read_text())
            )

        return cached("indexes", self.index_key, build, load)

    @property
    def index(self) -> Index:
        return self.built.index

    def refreshed(self, **changes: Any) -> "Collection":
        """With the store read again, and the same index."""
        fresh = replace(self, **changes)
        kept = (
            "folder",
            "documents",
            "hashes",
            "index_key",
            "built",
            "_file_rows",
            "_file_topics",
            "judgments_in_files",
        )
        vars(fresh).update({key: vars(self)[key] for key in kept if key in vars(self)})
        return fresh

    @cached_property
    def _file_rows(self) -> list[pl.DataFrame]:
        if (files := self.judgment_files) is None:
            return []
        paths = [
            each
            for path in files.paths(self.folder)
            for each in (
                [file.path for file in Source(path).files_on_disk()]
                if path.is_dir() or "*" in path.name
                else [path]
            )
        ]
        return [read_graded(path, files.layout, files.encoding) for path in paths]

    @cached_property
    def _stored(self) -> list[Judgment]:
        return self.store.judgments() if self.store else []

    def _merged(self, sources: list[pl.DataFrame]) -> Judgments | None:
        has_grades = any(rows["grade"].count() for rows in sources)
        return Judgments.of_rows(sources, self.merge) if has_grades else None

    @cached_property
    def judgments_in_files(self) -> Judgments | None:
        return self._merged(self._file_rows)

    @cached_property
    def judgments_so_far(self) -> Judgments | None:
        """Those of the files and of the store, and a negative grade for each pair in `pending`."""
        made = [*self._stored, *(Judgment(*pair, "", -1) for pair in self.pending)]
        if not made:
            return self.judgments_in_files
        rows = pl.DataFrame(
            made, Judgment._fields, orient="row", schema_overrides={"grade": pl.Float64}
        )
        rows = rows.with_columns(pl.col("grade").cast(pl.String), line=0)
        return self._merged([*self._file_rows, graded(rows, "the judgments made in the browser")])

    @property
    def judgments(self) -> Judgments:
        if self.judgments_so_far is None:
            raise self.section.error(
                None, "there are no judgments yet. Name a file of them, or use `rankbench serve`."
            )
        return self.judgments_so_far

    @cached_property
    def topics_under_way(self) -> dict[str, str]:
        """Those whose pool people are working through, in the browser or in a sheet."""
        if not self.judgment_files:
            return self.topics
        blanks = (
            rows.filter(pl.col("grade").is_null().all().over("topic", "document"))
            for rows in self._file_rows
        )
        begun = {topic for rows in blanks for topic in rows["topic"]}
        begun |= {*trec_list(each.topic for each in self._stored), *self._saved_topics}
        return {
            id: text
            for (id, text), form in zip(self.topics.items(), trec_list(self.topics), strict=True)
            if form in begun
        }

    @property
    def topics_to_judge(self) -> dict[str, str]:
        """All topics, unless there are a great many of which the files judge only some."""
        if len(self.topics) <= _MOST_TOPICS_POOLED or self.judgments_so_far is None:
            return self.topics
        return self.judged_topics | self.topics_under_way

    @property
    def can_be_scored(self) -> bool:
        """False while judging has not yet found anything relevant."""
        has_relevant = self.judgments_so_far is not None and self.judgments_so_far.grade.max() > 0
        return bool(has_relevant or (self.judgment_files and not self.topics_under_way))

    @cached_property
    def _file_topics(self) -> dict[str, str]:
        """Where the judgments pad an id otherwise, their spelling is used."""
        if (files := self.topic_files) is None:
            return {}
        topics = read_topics(files.source(self.folder), files.numbering == "position")
        padded = (
            padding_matches(topics, self.judgments_in_files.topics)
            if self.judgments_in_files
            else {}
        )
        return {padded.get(id, id): text for id, text in topics.items()}

    @cached_property
    def _saved_topics(self) -> dict[str, str]:
        return self.store.saved_topics() if self.store else {}

    @cached_property
    def topics(self) -> dict[str, str]:
        """Each topic's text: those of the files, then those saved in the browser."""
        return self._file_topics | self._saved_topics

    @cached_property
    def judged_topics(self) -> dict[str, str]:
        judged, pairs = (
            set(self.judgments.topics),
            zip(trec_list(self.topics), self.topics.items(), strict=True),
        )
        return dict(topic for id, topic in pairs if id in judged)

    @cached_property
    def judge(self) -> Judge:
        return Judge(self.judgments, self.index.ids)
