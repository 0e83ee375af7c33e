"""Systems on an index, as the pages and the API search them. It knows nothing of judgments."""

import math
import time
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from engine.index.corpus import DEFAULT_ANALYSIS
from engine.index.query_words import UNKNOWN
from engine.search import display
from engine.search.display import Document, Result, marker_for
from engine.search.index import Index
from engine.search.snippets import telling_words
from engine.search.typed import Reading, TypedQuery
from engine.stages.batch import Batch
from engine.stages.contract import System
from engine.stages.retriever import Retriever
from engine.support.compiling import compile_from_now_on
from engine.support.errors import InputError, suggestion
from engine.syntax.vocabulary import did_you_mean
from engine.text.analysis import Analysis
from engine.text.matching import topic_with
from evaluation.experiment.loading import Searcher

PAGE_SIZE = 10
MOST_RESULTS = 1000


@dataclass(frozen=True)
class Page:
    results: list[Result]
    count: int
    number: int
    last: int
    """The number of the last page."""
    milliseconds: float
    suggestion: str | None
    reading: Reading
    reads_as_a_topic: bool
    """Whether an experiment would read the query in the same way."""


class SearchEngine:
    """Threads take turns under `lock`, since a model or a user's code may not bear two at once."""

    def __init__(
        self,
        index: Index,
        systems: Mapping[str, System],
        default: str,
        topics: Mapping[str, str],
        lock: AbstractContextManager[Any],
    ) -> None:
        self.index = index
        self.systems = systems
        self.default = default
        self._topics = topics
        self._lock = lock

    @property
    def topics(self) -> Mapping[str, str]:
        return self._topics

    def _topics_known_to(self, system: System) -> Mapping[str, str]:
        return self.topics if system.any_method("needs_known_topics") else {}

    def warm_up(self) -> None:
        """Spares the first visitor the wait for a view or a model."""
        compile_from_now_on()
        known = self._topics_known_to(self.systems[self.default])
        self.search(self.default, next(iter(known.values()), "warm up"), plain=True)

    def answer(self, name: str, query: str, depth: int, filters: Sequence[str]) -> list[Result]:
        """The query is read as a topic is, so that it is ranked as in an experiment."""
        if (system := self.systems.get(name)) is None:
            raise InputError(f"'{name}' is not a system. {suggestion(name, self.systems)}")
        searcher = Searcher(system, self.index, self._topics_known_to(system))
        with self._lock:
            batch = searcher.batch(query, filter=filters)
            hits = searcher.hits(batch, depth)
            marker = marker_for(TypedQuery(batch).reading(system).query)
            return display.results(self.index, hits, marker)

    def search(
        self, name: str, query: str, page: int = 1, like: str | None = None, plain: bool = False
    ) -> Page:
        """For a query that a person typed or, with `like`, documents that resemble that one."""
        system, start = self.systems[name].with_depth(MOST_RESULTS), time.perf_counter()
        with self._lock:
            view = self.index.view(analysis_of(system))
            if like is not None:
                query, plain = telling_words(view, self.index.text(like)), True
            topic = topic_with(query, self._topics_known_to(system))
            typed = TypedQuery.of(self.index, query, plain, topic)
            run, reading = system.answer(typed.batch), typed.reading(system)
            if like is not None:
                run = run.keeping((run.ids.gather(run.documents) != like).to_numpy())
            last = max(1, math.ceil(len(run.scores) / PAGE_SIZE))
            page = min(max(page, 1), last)
            first = (page - 1) * PAGE_SIZE
            hits = run.cut(first + PAGE_SIZE)[topic][first:]
            results = display.results(self.index, hits, marker_for(reading.query), first + 1)
            has_unknown = like is None and UNKNOWN in reading.query.wordings[0]
            respelt = did_you_mean(view, query) if has_unknown else None
            reads_as_a_topic = _reads_as_a_topic(system, typed, plain)
        milliseconds = 1000 * (time.perf_counter() - start)
        return Page(
            results, len(run.scores), page, last, milliseconds, respelt, reading, reads_as_a_topic
        )

    def document(
        self,
        id: str,
        query: str,
        name: str | None = None,
        plain: bool | None = None,
        passage_start: int | None = None,
    ) -> Document:
        """Marked as the system reads the query: as a topic, unless `plain` says how."""
        system = self.systems.get(name or "", self.systems[self.default])
        with self._lock:
            topic = topic_with(query, self._topics_known_to(system))
            if plain is None:
                typed = TypedQuery(Batch(self.index, {topic: query}))
            else:
                typed = TypedQuery.of(self.index, query, plain, topic)
            if system.any_method("needs_known_topics") and not topic:
                system = Retriever(analysis=analysis_of(system))
            marker = marker_for(typed.reading(system).query)
            return display.document(self.index, id, marker, passage_start)


def _reads_as_a_topic(system: System, typed: TypedQuery, plain: bool) -> bool:
    retrievers = (each for each in system.all_systems() if isinstance(each, Retriever))
    if any(each.syntax for each in retrievers):
        return not plain and not typed.fault
    return not typed.batch.syntax


def analysis_of(system: System) -> Analysis:
    return next(iter(system.analyses()), DEFAULT_ANALYSIS)
