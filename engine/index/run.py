"""A run: the ranked documents of each topic, held as arrays."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from engine.support.arrays import Bools, Floats, Ints, among, owners, places, rows_of, starts_of
from engine.support.ids import normalised, trec_form
from engine.support.numbering import numbered, numbers_in
from engine.text.matching import matched_numbers


@dataclass(frozen=True)
class Passage:
    text: str
    field: str
    start: int
    end: int
    """With `start`, its place among the field's characters."""
    heading: str = ""
    anchor: str = ""
    page: int = 0
    """From 1; 0 if the document has no pages."""
    chunk: str = ""
    """Its own id, if it was indexed as a document."""


PassageOf = Callable[[str, str], Passage | None]
"""From a topic and a document's id."""


class Hit(NamedTuple):
    id: str
    score: float

    @property
    def passage(self) -> Passage | None:
        """The document's best passage, if the system ranks passages."""
        return None


_hit_of_pair = partial(tuple.__new__, Hit)
"""Twice as quick as calling the class."""


class _HitWithPassage(Hit):
    """It is still a pair, and finds its passage only when that is asked for."""

    find_passage: Callable[[], Passage | None]

    @property
    def passage(self) -> Passage | None:
        return self.find_passage()

    def __repr__(self) -> str:
        return repr(Hit(*self))

    def __reduce__(self) -> Any:
        return Hit, tuple(self)


@dataclass(frozen=True, eq=False, repr=False)
class Run(Mapping[str, list[Hit]]):
    """Maps each topic to its hits: highest score first, and the larger id first in a tie."""

    topics: Sequence[str]
    starts: Ints
    """Topic i has the rows from `starts[i]` up to `starts[i + 1]`."""
    documents: Ints
    """Each row's document, as a place in `ids`."""
    scores: Floats
    ids: pl.Series
    """A system's run has them in order, each once: the index's own, or those that it found."""
    from_index: bool = False
    """Whether `ids` lists the whole collection, once and in order."""
    matches: Callable[[int], Ints] | None = None
    """For an unranked system: all the documents that topic i matches, whatever the depth."""
    passage_of: PassageOf | None = None

    def __getitem__(self, topic: str) -> list[Hit]:
        documents, scores = self.rows_of(self.number_of[topic])
        # Gathering has a fixed cost that a page of results does not repay.
        is_few = len(documents) <= 50
        ids = map(self.ids.item, documents.tolist()) if is_few else self.ids.gather(documents)
        if self.passage_of is None:
            return list(map(_hit_of_pair, zip(ids, scores.tolist(), strict=True)))
        hits = list(map(_HitWithPassage, ids, scores.tolist(), strict=True))
        for hit in hits:
            hit.find_passage = partial(self.passage_of, topic, hit.id)
        return list(hits)

    def __iter__(self) -> Iterator[str]:
        return iter(self.topics)

    def __len__(self) -> int:
        return len(self.topics)

    def __repr__(self) -> str:
        return f"Run(topics={len(self)}, rows={len(self.scores)})"

    @cached_property
    def number_of(self) -> dict[str, int]:
        return {topic: number for number, topic in enumerate(self.topics)}

    def to_frame(self) -> pl.DataFrame:
        """A row per hit, with the columns topic, document, rank (from 1) and score."""
        return pl.DataFrame(
            {
                "topic": pl.Series(self.topics, dtype=pl.String).gather(owners(self.starts)),
                "document": self.ids.gather(self.documents),
                "rank": places(self.starts) + 1,
                "score": self.scores,
            }
        )

    def cut(self, depth: int) -> Self:
        """The first `depth` hits of each topic."""
        return self.keeping(places(self.starts) < depth)

    def keeping(self, rows: Bools) -> Self:
        starts = starts_of(rows)[self.starts]
        return replace(
            self, starts=starts, documents=self.documents[rows], scores=self.scores[rows]
        )

    @property
    def depth(self) -> int:
        """The length of the longest ranking."""
        return int(np.diff(self.starts).max(initial=0))

    def without(self, hidden: Run) -> Self:
        """Leaves out the documents that another run on the same topics has."""
        hidden = hidden.within(self.ids)

        def cells(run: Run) -> Ints:
            return owners(run.starts).astype(np.int64) * len(self.ids) + run.documents

        rest = self.keeping(~among(cells(self), np.sort(cells(hidden))))
        if (matches := self.matches) is None:
            return rest

        def other_matches(topic: int) -> Ints:
            return np.setdiff1d(matches(topic), hidden.rows_of(topic)[0], assume_unique=True)

        return replace(rest, matches=other_matches)

    def followed_by(self, other: Run) -> Run:
        """Each topic's hits, and then those that only the other run has, with scores 1 apart."""
        first, other = Run.with_common_ids([self, other])
        rest, rankings = other.without(first), []
        for topic in range(len(first)):
            (documents, scores), (more, _) = first.rows_of(topic), rest.rows_of(topic)
            lower = scores.min(initial=0) - np.arange(1, len(more) + 1)
            rankings.append((np.concatenate([documents, more]), np.concatenate([scores, lower])))
        whole = Run.of_lists(first.topics, rankings, first.ids)
        passage_of = first_passage_of([first, other])
        return replace(whole, from_index=first.from_index, passage_of=passage_of)

    def is_among(self, ids: pl.Series) -> Bools:
        """For each row, whether its document has one of these ids."""
        if ids is self.ids:
            return np.ones(len(self.documents), dtype=bool)
        return self.ids.is_in(ids.implode()).to_numpy()[self.documents]

    def within(self, ids: pl.Series) -> Self:
        """Only the documents that have one of these distinct ids, and numbered by them."""
        if ids is self.ids:
            return self
        numbers = numbers_in(ids, self.ids.gather(self.documents))
        run = replace(self, documents=numbers, ids=ids, from_index=False, matches=None)
        return run.keeping(numbers >= 0)

    def spelt_as(self, collection: pl.Series) -> Self:
        """Another engine's run, with each id that the collection has spelt as it is there."""
        ids = normalised(self.ids.gather(self.documents))
        known = matched_numbers(trec_form(collection), ids)
        if len(collection) and (known >= 0).all():
            return replace(self, documents=known, ids=collection, from_index=True)
        if len(matched := np.flatnonzero(known >= 0)):
            ids = ids.clone().scatter(matched, collection.gather(known[matched]))
        distinct, numbers = numbered(ids)
        return replace(self, documents=numbers, ids=distinct, from_index=False)

    @staticmethod
    def with_common_ids(runs: Sequence[Run]) -> Sequence[Run]:
        """The runs, numbered by one table of ids in order."""
        if all(run.ids is runs[0].ids for run in runs):
            return runs
        ids = pl.concat([run.ids.gather(run.documents) for run in runs]).unique().sort()
        return [run.within(ids) for run in runs]

    def rows_of(self, topic: int) -> tuple[Ints, Floats]:
        rows = slice(self.starts[topic], self.starts[topic + 1])
        return self.documents[rows], self.scores[rows]

    def of_topics(self, numbers: Sequence[int]) -> Self:
        starts, rows = rows_of(self.starts, np.array(numbers, dtype=np.int64))
        matches = self.matches
        return replace(
            self,
            topics=[self.topics[number] for number in numbers],
            starts=starts,
            documents=self.documents[rows],
            scores=self.scores[rows],
            matches=matches and (lambda topic: matches(numbers[topic])),
        )

    @classmethod
    def joined(cls, runs: Sequence[Run], topics: Sequence[str]) -> Run:
        """Takes each topic from the run that has it. The runs come from one index and ranker."""
        source_of = {topic: (run, number) for run in runs for number, topic in enumerate(run)}
        sources = [source_of[topic] for topic in topics]
        whole = cls.of_lists(topics, [run.rows_of(number) for run, number in sources], runs[0].ids)

        def matches(topic: int) -> Ints:
            run, number = sources[topic]
            assert run.matches is not None
            return run.matches(number)

        whole = replace(whole, passage_of=first_passage_of(runs))
        return replace(whole, matches=matches) if runs[0].matches else whole

    @classmethod
    def spliced(cls, runs: Sequence[Run]) -> Run:
        """Takes topic i from run i. The runs have the same topics."""
        distinct = {id(run): run for run in runs}
        renumbered = dict(zip(distinct, cls.with_common_ids(list(distinct.values())), strict=True))
        runs = [renumbered[id(run)] for run in runs]
        lists = [run.rows_of(topic) for topic, run in enumerate(runs)]
        whole = cls.of_lists(runs[0].topics, lists, runs[0].ids)
        whole = replace(whole, from_index=runs[0].from_index)
        if not any(run.matches for run in runs):
            return whole

        def matches(topic: int) -> Ints:
            own = runs[topic].matches
            return own(topic) if own else np.sort(lists[topic][0])

        return replace(whole, matches=matches)

    @classmethod
    def of_lists(
        cls, topics: Sequence[str], rankings: Sequence[tuple[Ints, Floats]], ids: pl.Series
    ) -> Self:
        """The run of an index, from each topic's ordered documents and their scores."""
        return cls(
            topics,
            starts_of([len(documents) for documents, _ in rankings]),
            np.concatenate([np.empty(0, np.int32), *(documents for documents, _ in rankings)]),
            np.concatenate([np.empty(0), *(scores for _, scores in rankings)]),
            ids,
            from_index=True,
        )


def first_passage_of(runs: Sequence[Run]) -> PassageOf | None:
    """Takes a hit's passage from the first of the runs that has one."""
    finders = [(run.number_of, run.passage_of) for run in runs if run.passage_of]

    def passage_of(topic: str, id: str) -> Passage | None:
        found = (find(topic, id) for topics, find in finders if topic in topics)
        return next(filter(None, found), None)

    return passage_of if finders else None
