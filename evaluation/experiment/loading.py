"""Loads one of a config's systems, such as an experiment's winner, to search with."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

from engine.index.filters import Filter
from engine.index.run import Hit
from engine.search.index import Index
from engine.stages.batch import Batch
from engine.stages.contract import Explanation, System
from engine.support.errors import InputError
from engine.text.matching import topic_with
from evaluation.config.config import Config, ConfigSource
from evaluation.experiment.experiment import Experiment
from evaluation.fitting.definitions import Fixed
from evaluation.fitting.training import Definition
from evaluation.results import saved
from evaluation.results.saved import Origin


@dataclass(frozen=True)
class Searcher:
    """A system with its index. As in an experiment, it returns at most the system's `depth`."""

    system: System
    index: Index
    topics: Mapping[str, str] = field(default_factory=dict)
    """For a system that looks topics up by their ids: the texts that it can answer."""
    origin: Origin = field(default_factory=Origin)

    def search(
        self, query: str, depth: int = 10, syntax: bool | None = None, filter: Any = None
    ) -> list[Hit]:
        """The query is read as a topic would be, unless `syntax` says how to read it."""
        return self.hits(self.batch(query, syntax, filter), depth)

    def explain(
        self, query: str, depth: int = 10, syntax: bool | None = None, filter: Any = None
    ) -> Explanation:
        batch = self.batch(query, syntax, filter)
        return self.system.explain_in(batch, min(depth, self.system.depth))

    def batch(self, query: str, syntax: bool | None = None, filter: Any = None) -> Batch:
        topic = topic_with(query, self.topics)
        filters = {topic: Filter.of(filter)} if filter else {}
        return Batch(self.index, {topic: query}, syntax=syntax, filters=filters)

    def hits(self, batch: Batch, depth: int) -> list[Hit]:
        """For a batch of one query."""
        run = self.system.with_depth(min(depth, self.system.depth)).answer(batch)
        return run[run.topics[0]]

    def current(self) -> Searcher:
        """Itself, since it keeps to the index as that was opened."""
        return self

    def save(self, folder: str | PathLike[str], replace_documents: bool = False) -> None:
        """As one folder, with the index and every file that the system names.

        An earlier save is replaced. If its index was updated since, and has other documents than
        this one, that needs `replace_documents`.
        """
        saved.save(
            Path(folder),
            self.system,
            self.index,
            self.topics,
            self.origin,
            lambda draft: _load_saved(draft).system,
            replace_documents,
        )


class SavedSearcher:
    """A `Searcher` that follows a saved folder: each commit to its index, and each later save."""

    def __init__(self, folder: Path, name: str | None = None) -> None:
        self.folder = folder.absolute()
        self._lock = threading.Lock()
        self._version: saved.Version | None = None
        self._searcher: Searcher
        saved.read_one_save(self.folder, lambda version: self._catch_up(version, name))

    def current(self) -> Searcher:
        """As the folder is now. What this returns never changes."""
        with self._lock:
            return saved.read_one_save(self.folder, self._catch_up)

    def _catch_up(self, version: saved.Version, name: str | None = None) -> Searcher:
        if version != self._version:
            self._searcher = _load_saved(self.folder, name)
            self._version = version
        elif not self._searcher.index.is_current():
            self._searcher = replace(self._searcher, index=Index.open(self.folder / saved.INDEX))
        return self._searcher

    @property
    def system(self) -> System:
        return self.current().system

    @property
    def index(self) -> Index:
        return self.current().index

    def search(
        self, query: str, depth: int = 10, syntax: bool | None = None, filter: Any = None
    ) -> list[Hit]:
        return self.current().search(query, depth, syntax, filter)

    def explain(
        self, query: str, depth: int = 10, syntax: bool | None = None, filter: Any = None
    ) -> Explanation:
        return self.current().explain(query, depth, syntax, filter)

    def save(self, folder: str | PathLike[str], replace_documents: bool = False) -> None:
        self.current().save(folder, replace_documents)


def load_system(
    config: ConfigSource,
    name: str | None = None,
    index: Index | str | PathLike[str] | None = None,
    collection: Any = None,
) -> Searcher | SavedSearcher:
    """From a saved folder, or a config: by default its baseline, on its collection.

    A system that learns is fitted first.
    """
    if not isinstance(config, Mapping) and (folder := saved.saved_folder(Path(config))):
        if index is None and collection is None:
            return SavedSearcher(folder, name)
        config = folder / saved.CONFIG
    return searcher_of(Config.load(config, collection), name, index)


def searcher_of(
    config: Config, name: str | None = None, index: Index | str | PathLike[str] | None = None
) -> Searcher:
    name, collection = name or config.baseline, config.collection
    definition = config.definition(name)
    if index is None:
        config.require_documents([name])
        index = collection.index
    elif not isinstance(index, Index):
        index = Index.open(index)
    system = _fitted_system(config, name, definition, index)
    topics = collection.topics if system.any_method("needs_known_topics") else {}
    return Searcher(system, index, topics, Origin(name, collection.name, collection.about.notice))


def _load_saved(folder: Path, name: str | None = None) -> Searcher:
    config = Config.load(folder / saved.CONFIG)
    searcher = searcher_of(config, name, folder / saved.INDEX)
    origin = replace(searcher.origin, collection=config.collection.about.description)
    return replace(searcher, origin=origin)


def _fitted_system(config: Config, name: str, definition: Definition, index: Index) -> System:
    if isinstance(definition, Fixed):
        system = definition.system
    elif definition.works_untrained and not config.has_judgments:
        system = definition.untrained(index)
    else:
        system = Experiment(config).refitted(definition)
    if not system.can_search:
        raise InputError(
            f"'{name}' rests on a finished run or on judged results, so it cannot answer a new "
            "query. Use another --system."
        )
    return system
