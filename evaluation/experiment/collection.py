"""A collection: documents, topics and judgments, and the checks that they fit together."""

import json
import time
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

import polars as pl
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from engine.cache import cached, engine_hash
from engine.errors import InputError, counted, some, suggestion
from engine.formats.documents import read_table
from engine.formats.source import Source
from engine.hashes import file_hashes, value_hash
from engine.index import Index
from evaluation.data.ids import padding_matches, trec_list
from evaluation.data.judgments import Judgments
from evaluation.experiment.archives import Archive
from evaluation.experiment.bundled import collection_files
from evaluation.experiment.sections import Section
from evaluation.judge import Judge

OneOrMore = Annotated[
    list[str],
    Field(min_length=1),
    BeforeValidator(
        lambda value: [str(v) for v in value] if isinstance(value, list | tuple) else [str(value)]
    ),
]


class _Keys(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class DocumentFiles(_Keys):
    path: OneOrMore
    format: str | None = None
    id: str | None = None
    fields: OneOrMore | None = None
    encoding: str = "utf-8"

    def source(self, folder: Path) -> Source:
        paths = [folder / Path(path).expanduser() for path in self.path]
        return Source(paths, self.format, self.id, self.fields, self.encoding)


class TopicFiles(DocumentFiles):
    numbering: Literal["id", "position"] | None = None


class JudgmentFile(_Keys):
    path: Annotated[
        str, BeforeValidator(lambda path: str(path) if isinstance(path, Path) else path)
    ]
    format: str | None = None
    grades: dict[str, float] | None = None
    encoding: str = "utf-8"


class About(_Keys):
    description: str = ""
    notice: str = ""
    exclude_self: bool = False


@dataclass(frozen=True)
class Collection:
    """Nothing is downloaded, read or indexed until it is asked for."""

    name: str
    about: About
    section: Section
    archive: Archive | None
    document_files: DocumentFiles
    topic_files: TopicFiles | None
    judgment_file: JudgmentFile | None
    origin: str | None = None
    """Its name among the known collections, or its file; None if a config describes it."""

    @classmethod
    def parse(cls, section: Section, name: str) -> "Collection":
        about = section.parse(About, ["documents", "topics", "judgments", "archive"])
        if section.get("documents") is None:
            raise section.error(None, "a collection needs the key 'documents'.")

        def part(key: str, model: type[BaseModel]) -> Any:
            return section.child(key, "path").parse(model) if section.get(key) else None

        return cls(
            name,
            about,
            section,
            part("archive", Archive),
            part("documents", DocumentFiles),
            part("topics", TopicFiles),
            part("judgments", JudgmentFile),
        )

    def reference(self) -> Any:
        """The value of `collection` that gives this one, from any folder."""
        if self.origin:
            return self.origin
        keys = self.about.model_dump(exclude_defaults=True)
        parts = {
            "documents": self.document_files,
            "topics": self.topic_files,
            "judgments": self.judgment_file,
        }
        for key, files in parts.items():
            if files:
                paths = [files.path] if isinstance(files.path, str) else files.path
                whole = [str((self.folder / Path(path).expanduser()).resolve()) for path in paths]
                keys[key] = files.model_dump(exclude_defaults=True) | {
                    "path": whole if whole[1:] else whole[0]
                }
        return keys

    @cached_property
    def folder(self) -> Path:
        return self.archive.unpacked() if self.archive else self.section.folder

    @cached_property
    def hashes(self) -> dict[str, list[dict[str, str]]]:
        """The hash of every file. A missing one is reported here, before any slow work."""
        parts = {"documents": self.document_files, "topics": self.topic_files}
        sources = {key: files.source(self.folder) for key, files in parts.items() if files}
        if self.judgment_file:
            sources["judgments"] = Source(self.folder / Path(self.judgment_file.path).expanduser())
        hashes = {}
        for key, source in sources.items():
            with self.section.blamed(key):
                hashes[key] = file_hashes(source.files())
        return hashes

    @cached_property
    def index_key(self) -> str:
        settings = self.document_files.model_dump(exclude={"path"})
        return value_hash(self.hashes["documents"], settings, engine_hash(with_rankers=False))

    @cached_property
    def _built(self) -> tuple[Index, float]:
        def build(folder: Path) -> None:
            start = time.perf_counter()
            Index.build(self.document_files.source(self.folder), folder / "index")
            (folder / "seconds.json").write_text(json.dumps(time.perf_counter() - start))

        def load(folder: Path) -> tuple[Index, float]:
            return Index.open(folder / "index"), json.loads((folder / "seconds.json").read_text())

        return cached("indexes", self.index_key, build, load)

    @property
    def index(self) -> Index:
        return self._built[0]

    @property
    def index_seconds(self) -> float:
        """How long the index took when it was built."""
        return self._built[1]

    @cached_property
    def judgments(self) -> Judgments:
        if (file := self.judgment_file) is None:
            raise self.section.error(None, "to score systems, the collection needs 'judgments'.")
        path = self.folder / Path(file.path).expanduser()
        return Judgments.read(path, file.format, file.grades, file.encoding)

    @cached_property
    def topics(self) -> dict[str, str]:
        """Each topic's text. Where the judgments pad an id otherwise, their spelling is used."""
        if (files := self.topic_files) is None:
            raise self.section.error(None, "to run systems, the collection needs 'topics'.")
        table = read_table(files.source(self.folder), "topic", files.numbering == "position")
        texts = table.select(pl.concat_str(pl.exclude("id"), separator=" ")).to_series()
        ids = table["id"].to_list()
        padded = padding_matches(ids, self.judgments.topics) if self.judgment_file else {}
        return {
            padded.get(id, id): " ".join(text.split()) for id, text in zip(ids, texts, strict=True)
        }

    @cached_property
    def judged_topics(self) -> dict[str, str]:
        judged, ids = self.judgments.topics, trec_list(self.topics)
        without_text = sorted(set(judged) - set(ids), key=judged.index)
        positions = {str(position) for position in range(1, len(ids) + 1)}
        unstated = self.topic_files is not None and self.topic_files.numbering is None
        if unstated and without_text and {id.lstrip("0") for id in judged} <= positions:
            raise self.section.error(
                "topics",
                f"the judgments seem to number topics by position (1 to {len(ids)}), since no "
                f"topic has the id {some(without_text)}. If so, write topics: {{path: ..., "
                "numbering: position}; if not, write numbering: id.",
            )
        if len(without_text) == len(judged):
            raise self.section.error(
                "topics",
                f"no topic is judged. The topics have {some(ids)}; the judgments, {some(judged)}.",
            )
        wanted = set(judged)
        pairs = zip(ids, self.topics.items(), strict=True)
        return dict(topic for id, topic in pairs if id in wanted)

    @cached_property
    def judge(self) -> Judge:
        ids = self.index.ids
        numeric = ids.filter(ids.str.contains(r"^\d+$")).to_list()
        return Judge(
            self.judgments.with_ids(padding_matches(self.judgments.ids.to_list(), numeric)), ids
        )

    def warnings(self) -> list[str]:
        """What does not fit together, short of making the figures meaningless."""
        self.hashes  # noqa: B018 (finds missing files first)
        unjudged = [id for id in self.topics if id not in self.judged_topics]
        left_out = (
            f"Left out {counted(len(unjudged), 'topic')} without judgments: {some(unjudged)}."
        )
        return [left_out] * bool(unjudged) + self.judge.warnings


def load_collection(name: str | PathLike[str], folder: Path = Path()) -> Collection:
    """A collection from `rankbench list collections`, or the one that a YAML file describes."""
    known = collection_files()
    path = folder / Path(name).expanduser()
    if not path.is_file() and str(name).lower() in known:
        path = known[str(name).lower()]
    elif path.is_dir():
        path /= "collection.yaml"
    if not path.is_file():
        raise InputError(
            f"'{name}' is not a known collection, and there is no file {path}. "
            f"{suggestion(str(name), known)}"
        )
    section = Section.read(path)
    if "collection" in section:  # an experiment's config
        return collection_in(section)
    title = path.resolve().parent.name if path.stem == "collection" else path.stem
    origin = path.stem if path in known.values() else str(path.resolve())
    return replace(Collection.parse(section, title), origin=origin)


def collection_in(config: Section) -> Collection:
    """The collection that a config names, or describes in place."""
    named = config.get("collection")
    if isinstance(named, Section):
        documents = named.child("documents", "path").get("path")
        return Collection.parse(
            named, Path(documents).name if isinstance(documents, str) else "collection"
        )
    if not isinstance(named, str | PathLike):
        raise config.error("collection", "name a collection, as in 'collection: cranfield'.")
    with config.blamed("collection"):
        return load_collection(named, config.folder)
