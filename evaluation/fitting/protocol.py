"""For all systems alike: which topics train, which are scored, and which documents are hidden."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from engine.index.run import Run
from engine.stages.batch import Batch, Marked
from engine.stages.contract import System
from engine.stages.passages import Passages
from engine.support.arrays import owners
from engine.support.errors import InputError, some
from engine.support.ids import trec_form
from engine.support.workers import Workers
from engine.text.matching import matched_numbers, padding_matches, trec_list
from evaluation.collection.collection import Collection
from evaluation.data.judgments import Judgments


@dataclass(frozen=True)
class Residual:
    """A user has seen a system's top documents, so no system is scored on those."""

    system: System
    documents: int


@dataclass(frozen=True)
class Protocol:
    folds: int = 5
    train_topics: Sequence[str] = ()
    residual: Residual | None = None
    seed: int = 0

    def unseen(
        self,
        collection: Collection,
        topics: Mapping[str, str],
        threads: int | None,
        workers: Workers | None = None,
    ) -> Batch:
        """The topics as they are before a user has seen anything."""
        index, hidden = collection.index, None
        if collection.about.exclude_self:
            own_ids, rows = pl.Series(list(topics), dtype=pl.String), np.arange(len(topics) + 1)
            hidden = Run(list(topics), rows, rows[:-1], np.zeros(len(topics)), own_ids)
            hidden = hidden.spelt_as(index.ids)
        if collection.excluded.height:
            hidden = _together(hidden, collection.as_run(topics, collection.excluded))
        filters = {id: collection.filters[id] for id in topics if id in collection.filters}
        chunks = None
        if collection.parent_column:
            chunks = Passages(parent=collection.parent_column).division(index)
        return Batch(
            index, topics, threads, hidden, filters=filters, chunks=chunks, workers=workers
        )

    def batch(
        self, collection: Collection, threads: int | None, workers: Workers | None = None
    ) -> Batch:
        index, topics = collection.index, collection.judged_topics
        batch = self.unseen(collection, topics, threads, workers)
        if self.residual is None:
            return batch
        seen = batch.run(self.residual.system.with_depth(self.residual.documents))
        ids = seen.ids.gather(seen.documents)
        grades = collection.grader.grades(seen.topics, owners(seen.starts), ids)
        seen = replace(seen, scores=(grades > 0).astype(np.float64), matches=None)
        hidden = _together(batch.hidden, seen)
        marked = Marked(seen, batch.hidden)
        return Batch(
            index,
            topics,
            threads,
            hidden,
            marked,
            filters=batch.filters,
            chunks=batch.chunks,
            workers=workers,
        )

    def judgments(self, collection: Collection, batch: Batch) -> Judgments:
        """Without any seen documents, or topics that then have nothing left to find."""
        if batch.marked is None:
            return collection.grader.judgments
        seen = batch.marked.seen.to_frame()
        judgments = collection.judgments
        numbers = pl.Series(matched_numbers(judgments.ids, seen["document"])).replace(-1, None)
        pairs = pl.DataFrame(
            {"topic": trec_form(seen["topic"]), "document": judgments.ids.gather(numbers)}
        )
        rest = judgments.to_frame().join(pairs, pairs.columns, how="anti")
        rest = rest.filter(pl.col("grade").max().over("topic") > 0)
        if rest.is_empty():
            raise InputError("Every relevant document has been seen. Lower `residual`.")
        return Judgments.of(rest)

    def named_topics(self, judged: Sequence[str]) -> dict[str, set[str]]:
        """What each of `train_topics` names; "1-50" is a range, and "50%" a seeded share."""
        names = trec_list(self.train_topics)
        padded, known = padding_matches(names, judged), set(judged)

        def named(name: str) -> set[str]:
            if name not in known and (ends := re.fullmatch(r"(\d+)-(\d+)", name)):
                numbers = range(int(ends[1]), int(ends[2]) + 1)
                return {topic for topic in judged if topic.isdecimal() and int(topic) in numbers}
            if name not in known and (share := re.fullmatch(r"(\d{1,2})%", name)):
                return set(self._shuffled(judged)[: round(len(judged) * int(share[1]) / 100)])
            return {name} & known

        return {name: named(padded.get(name, name)) for name in names}

    def training_topics(self, judged: Sequence[str]) -> list[str]:
        named = self.named_topics(judged)
        chosen = {topic for topics in named.values() for topic in topics}
        if named and not chosen:
            raise InputError(
                f"No training topic is judged. They are {some(list(named))}; the judged, "
                f"{some(judged)}."
            )
        if len(chosen) == len(judged):
            raise InputError("Every judged topic is a training topic, so none is left to score.")
        return [topic for topic in judged if topic in chosen]

    def split(self, topics: Sequence[str]) -> list[list[str]]:
        """Folds of nearly equal size. They follow from the ids and the seed, never from grades."""
        fold_of = {topic: place % self.folds for place, topic in enumerate(self._shuffled(topics))}
        folds = range(min(self.folds, len(topics)))
        return [[topic for topic in topics if fold_of[topic] == fold] for fold in folds]

    def _shuffled(self, topics: Sequence[str]) -> list[str]:
        return sorted(topics, key=lambda id: hashlib.sha256(f"{self.seed} {id}".encode()).digest())


def shared_topics(scored: Collection, training: Collection) -> list[str]:
    """The topics that a training collection has too: the same text, and a relevant document."""

    def relevant(collection: Collection) -> list[tuple[str, str, str]]:
        topics = collection.judged_topics
        text_of = dict(zip(trec_list(topics), topics.values(), strict=True))
        rows = collection.judgments.to_frame().filter(pl.col("grade") > 0).rows()
        return [
            (topic, text_of[topic], document) for topic, document, _ in rows if topic in text_of
        ]

    trained = {(text, document) for _, text, document in relevant(training)}
    seen = (topic for topic, text, document in relevant(scored) if (text, document) in trained)
    return list(dict.fromkeys(seen))


def _together(first: Run | None, second: Run) -> Run:
    if first is None:
        return second
    first, second = Run.with_common_ids([first, second])
    lists = [np.union1d(first.rows_of(n)[0], second.rows_of(n)[0]) for n in range(len(first))]
    both = Run.of_lists(first.topics, [(each, np.zeros(len(each))) for each in lists], first.ids)
    return replace(both, from_index=first.from_index)
