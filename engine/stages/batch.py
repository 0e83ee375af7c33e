"""A batch: some topics on an index. It keeps the work that systems have in common."""

import copy
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np
from cachetools import LRUCache

from engine.index.corpus import Corpus
from engine.index.filters import Filter
from engine.index.queries import Queries, Selection, check_length
from engine.index.run import Run
from engine.index.scope import EVERYTHING, Scope
from engine.index.view import View
from engine.stages.division import Division
from engine.support.arrays import Bools, rows_of
from engine.support.hashes import value_hash
from engine.support.numbering import numbers_in
from engine.support.workers import Workers
from engine.syntax.interpretation import selection
from engine.syntax.parsing import Node, QueryError, is_plain, parsed
from engine.text.analysis import Analysis

_ROWS_KEPT = 20_000_000
_THINGS_KEPT = 4


class Answerer(Protocol):
    """What a batch needs of a system."""

    @property
    def key(self) -> str: ...

    def answer(self, batch: Batch) -> Run: ...


@dataclass(frozen=True)
class Marked:
    """The results that a user has seen."""

    seen: Run
    """Its scores are 1 for a relevant document, and 0 for another."""
    hidden_before: Run | None
    """What was hidden before anything was seen."""


class _Kept:
    """The work of a batch, and of all the batches that steps make from it."""

    def __init__(self) -> None:
        self.large: LRUCache[Hashable, Any] = LRUCache(_THINGS_KEPT)
        self.small: dict[Hashable, Any] = {}

    @cached_property
    def runs(self) -> LRUCache[Hashable, Run]:
        return LRUCache(_ROWS_KEPT, lambda run: min(len(run.scores) + 1, _ROWS_KEPT))


class Batch:
    def __init__(
        self,
        index: Corpus,
        topics: Mapping[str, str],
        threads: int | None = None,
        hidden: Run | None = None,
        marked: Marked | None = None,
        syntax: bool | None = None,
        filters: Mapping[str, Filter] | None = None,
        chunks: Division | None = None,
        workers: Workers | None = None,
    ) -> None:
        """No system returns a topic's `hidden` documents, or those that fail its filter.

        `syntax` says whether the topics are in query syntax. By default, each system says.
        `chunks` is given if the documents are chunks, and systems return their parents.
        `workers` are those of a cluster, if they are to share the index's shards.
        """
        self.index = index
        self.topics = {str(topic): text for topic, text in topics.items()}
        self.threads, self.workers = threads, workers
        self.hidden = hidden
        self.marked = marked
        self.syntax = syntax
        self.filters = {topic: each for topic, each in (filters or {}).items() if each}
        self.chunks = chunks
        self.division: Division | None = None
        """Set if the index's documents are passages."""
        self._scope = EVERYTHING
        self._whole: Batch | None = None
        """The batch on whole documents, if the passages were cut from those."""
        self.changed_queries: Queries | None = None
        """What expansion or feedback has made of the topics, if anything."""
        self._kept = _Kept()
        self._origin: tuple[Hashable, ...] = ()
        """How it differs from the batch that first had `_kept`."""

    def _derived(self, difference: Hashable, **changes: Any) -> Self:
        batch = copy.copy(self)
        vars(batch).update(changes, _origin=(*self._origin, difference))
        return batch

    def with_topics(self, topics: Mapping[str, str]) -> Self:
        """The same topics, with other texts."""
        return self._derived(value_hash(topics), topics=dict(topics))

    def with_queries(self, queries: Queries, maker: Hashable) -> Self:
        """`maker` is equal wherever the queries are."""
        return self._derived(maker, changed_queries=queries)

    def before_marking(self) -> Self:
        """The topics as they were before a user had seen anything."""
        if self.marked is None:
            return self
        return self._derived("unseen", hidden=self.marked.hidden_before, marked=None)

    def unfiltered(self) -> Self:
        return self._derived("unfiltered", filters={}) if self.filters else self

    def divided(self, division: Division, adds_up: bool) -> Self:
        """The same topics, on passages. Rankers then return the best passage of each document."""
        hidden, marked = self.hidden and division.spread(self.hidden), self.marked
        if marked is not None:
            before = marked.hidden_before and division.spread(marked.hidden_before)
            marked = Marked(division.spread(marked.seen), before)
        return self._derived(
            (division, adds_up),
            index=division.passages,
            hidden=hidden,
            marked=marked,
            division=division,
            _scope=Scope(groups=division.parents, adds_up=adds_up),
            _whole=None if division.passages is self.index else self,
        )

    def scopes(self) -> Iterator[tuple[Scope, list[int]]]:
        """Each scope that the topics have, with the numbers of its topics."""
        numbers_with = defaultdict(list)
        for number, topic in enumerate(self.topics):
            numbers_with[self.filters.get(topic)].append(number)
        for filter, numbers in numbers_with.items():
            if filter is None:
                yield self._scope, numbers
            else:
                yield self._scope._replace(allowed=self._allowed(filter)), numbers

    def _allowed(self, filter: Filter) -> Bools:
        if self._whole is None:
            return filter.allowed(self.index)
        return filter.allowed(self._whole.index)[self._scope.groups]

    def passing(self, run: Run) -> Run:
        """Without the documents that fail their topic's filter, or that the index lacks.

        A parent passes if any of its chunks does.
        """
        if not self.filters:
            return run
        ids = self.chunks.ids if self.chunks else self.index.ids
        numbers = run.documents
        if run.ids is not ids:
            numbers = numbers_in(ids, run.ids.gather(run.documents))
        passes = np.ones(len(numbers), dtype=bool)
        for scope, topics in self.scopes():
            if len(allowed := scope.allowed):
                if self.chunks:
                    allowed = np.bincount(self.chunks.parents[allowed], minlength=len(ids)) > 0
                _, rows = rows_of(run.starts, np.array(topics))
                # The last entry is for a document that is not in the index.
                passes[rows] = np.append(allowed, False)[numbers[rows]]
        return run.keeping(passes)

    def run(self, system: Answerer, keep: bool = True) -> Run:
        """Without `keep`, the run is not held for other systems, as with one setting of a grid."""
        if (run := self._kept.runs.get((self._origin, system.key))) is None:
            run = system.answer(self)
            if keep:
                self.remember(system, run)
        return run

    def remember(self, system: Answerer, run: Run) -> None:
        self._kept.runs[self._origin, system.key] = run

    def shared[Work](self, key: Hashable, make: Callable[[], Work], is_small: bool = False) -> Work:
        """Keeps what is small, and the few large things that were used last."""
        kept = self._kept.small if is_small else self._kept.large
        if (self._origin, key) not in kept:
            kept[self._origin, key] = make()
        work: Work = kept[self._origin, key]
        return work

    def view(self, analysis: Analysis) -> View:
        return self.index.view(analysis, self.workers)

    def queries(self, analysis: Analysis) -> Queries:
        return self.shared(
            analysis, lambda: self._on_workers(Queries.analysed(self.topics, self.view(analysis)))
        )

    def _on_workers(self, queries: Queries) -> Queries:
        if self.workers is None or len(queries.view.shards) == 1:
            return queries
        return replace(queries, workers=self.workers)

    def parsed_queries(self, analysis: Analysis, needs_all_words: bool) -> Queries:
        """The topics read as query syntax. One that uses none is the same as in `queries`."""

        def interpreted() -> Queries:
            view = self.view(analysis)
            if self._whole is not None:
                of_documents = self._whole.parsed_queries(analysis, needs_all_words).selections
                return Queries.selecting(self.topics, self._spread(of_documents), view)
            trees = {topic: self._tree(topic) for topic in self.topics}
            selections = {
                topic: selection(tree, view, needs_all_words)
                for topic, tree in trees.items()
                if not is_plain(tree)
            }
            return Queries.selecting(self.topics, selections, view)

        return self.shared((analysis, needs_all_words), lambda: self._on_workers(interpreted()))

    def _spread(self, selections: Mapping[str, Selection]) -> dict[str, Selection]:
        """Syntax is about whole documents: `a NOT b` has no b in any of its passages."""
        assert self.division is not None
        return {
            topic: each._replace(documents=self.division.passages_of(each.documents)[1])
            for topic, each in selections.items()
        }

    def _tree(self, topic: str) -> Node:
        check_length(topic, self.topics[topic])
        try:
            return parsed(self.topics[topic], self.index.fields)
        except QueryError as error:
            place = f"Topic {topic}: " if topic else ""
            remedy = "Mend the query, or leave out `syntax` to search for plain words."
            raise QueryError(f"{place}{error} {remedy}") from None

    def visible(self, rank: Callable[[int], Run], depth: int) -> Run:
        """For an engine that knows nothing of filters: asks for more until enough pass."""
        asked = depth
        while True:
            run = self.unhidden(rank, asked)
            passing = self.passing(run)
            may_have_more = (np.diff(run.starts) == asked) & (np.diff(passing.starts) < depth)
            if passing is run or not may_have_more.any() or asked >= len(self.index):
                return run if passing is run else passing.cut(depth)
            asked *= 4

    def unhidden(self, rank: Callable[[int], Run], depth: int) -> Run:
        """Ranks deep enough that `depth` documents are left without the hidden ones."""
        if self.hidden is None:
            return rank(depth)
        return rank(depth + self.hidden.depth).without(self.hidden).cut(depth)
