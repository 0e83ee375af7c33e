"""Attaches judgments to runs. Missing and unjudged topics are settled here, for every measure."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial

import numpy as np
import polars as pl

from engine.index.run import Run
from engine.support.arrays import Floats, Ints, among, owners, sorted_set
from engine.support.errors import InputError, counted, some
from engine.support.numbering import numbers_in
from engine.text.matching import matched_numbers, padding_matches, trec_list
from evaluation.data.judgments import Judgments
from evaluation.measures.rankings import Rankings


class Grader:
    """Judges any number of runs on one collection: its ids if they are known, or else its size."""

    def __init__(self, judgments: Judgments, collection: pl.Series | int | None = None) -> None:
        self.judgments = judgments
        self._ids, self._size, self._absent = None, None, None
        self._topic_numbers = lru_cache(1)(self._match_topics)
        self.warnings = list(judgments.remarks)
        if not isinstance(collection, pl.Series):
            self._size = collection
            return
        self._ids, self._size = collection, len(collection)
        self._judged_as = matched_numbers(self.judgments.ids, collection)
        self._refuse_twins(self._judged_as, collection, "The collection")
        self._absent = ~np.isin(judgments.document, self._judged_as)
        if self._absent.all():
            raise InputError(
                "None of the judged documents is in the collection. The judgments have ids such as "
                f"{_examples(judgments.ids)}; the documents, {_examples(collection)}."
            )
        lost = sorted_set(judgments.document[self._absent & (judgments.grade > 0)])
        if len(lost):
            self.warnings.append(
                f"The collection lacks {counted(len(lost), 'relevant document')}, which no system "
                f"can then find: {some(judgments.ids.gather(lost).to_list())}."
            )

    def rankings(self, run: Run, name: str = "The run") -> tuple[Rankings, list[str]]:
        """The run's rankings for every judged topic, and warnings about what did not fit."""
        topic_of, unjudged = self._topic_numbers(tuple(run.topics))
        warnings = self._misfits(run, name, topic_of, unjudged)
        same_ids = run.ids is self._ids
        judged_as = self._judged_as if same_ids else matched_numbers(self.judgments.ids, run.ids)
        document = judged_as.take(run.documents)
        rows = np.flatnonzero(document >= 0)
        owner = owners(rows.searchsorted(run.starts))
        judgment = self.judgments.rows_of(topic_of.take(owner), document.take(rows))
        kept = np.flatnonzero(judgment >= 0)
        kept = kept[np.argsort(topic_of[owner[kept]], kind="stable")]
        if not same_ids:
            self._refuse_twins(judgment, run.ids.gather(run.documents[rows]), name)
            warnings += self._strange_ids(run, name, finds_judged=bool(len(rows)))
        retrieved = np.zeros(len(self.judgments.topics))
        retrieved[topic_of[topic_of >= 0]] = np.diff(run.starts)[topic_of >= 0]
        sets = run.matches and cache(partial(self._whole_sets, run.matches, topic_of, judged_as))
        topic_start = run.starts[owner[kept]]
        rankings = Rankings(
            self.judgments,
            row=judgment[kept],
            rank=rows[kept] - topic_start + 1,
            retrieved=retrieved,
            collection_size=self._size,
            absent=self._absent,
            whole_sets=sets,
            tie_spans=None if sets else cache(partial(_tie_spans, run, rows[kept], topic_start)),
        )
        return rankings, warnings

    def _refuse_twins(self, matched: Ints, ids: pl.Series, owner: str) -> None:
        """Two ids that match one judgment would have it count twice."""
        counts = np.bincount(matched[matched >= 0], minlength=1)
        if counts.max() > 1:
            first, second = ids.filter(matched == counts.argmax())[:2]
            raise InputError(
                f"{owner} has the ids '{first}' and '{second}', which are one id in the judgments. "
                "Give each document its own."
            )

    def _strange_ids(self, run: Run, name: str, finds_judged: bool) -> list[str]:
        """Warnings of retrieved documents that the collection, or else the judgments, lack."""
        if self._ids is None:
            if finds_judged or not len(run.scores):
                return []
            return [
                f"{name} retrieves no judged document. It has ids such as "
                f"{_examples(run.ids.gather(run.documents[:1000]))}; the judgments, "
                f"{_examples(self.judgments.ids)}."
            ]
        retrieved = run.ids.gather(sorted_set(run.documents))
        strangers = retrieved.filter(numbers_in(self._ids, retrieved) < 0)
        if strangers.is_empty():
            return []
        return [
            f"{name} retrieves {counted(strangers.n_unique(), 'document')} that the collection "
            f"lacks, of {retrieved.n_unique():,}: {_examples(strangers)}. The collection has ids "
            f"such as {_examples(self._ids)}."
        ]

    def grades_of(self, topic: str) -> dict[str, float]:
        """The grades of the collection's documents that are judged for a topic."""
        assert self._ids is not None
        documents = np.flatnonzero(self._judged_as >= 0)
        number = self.judgments.topics.index(topic) if topic in self.judgments.topics else -1
        rows = self.judgments.rows_of(np.full(len(documents), number), self._judged_as[documents])
        ids, grades = self._ids.gather(documents[rows >= 0]), self.judgments.grade[rows[rows >= 0]]
        return dict(zip(ids, grades.tolist(), strict=True))

    def grades(self, topics: Sequence[str], topic: Ints, ids: pl.Series) -> Floats:
        """The grade of each id for `topics[topic]`; 0 if it is unjudged."""
        judged_topic = numbers_in(pl.Series(self.judgments.topics), pl.Series(trec_list(topics)))
        document = matched_numbers(self.judgments.ids, ids)
        rows = self.judgments.rows_of(judged_topic[topic], document)
        return np.where((rows >= 0) & (document >= 0), self.judgments.grade[rows], 0)

    def _match_topics(self, run_topics: tuple[str, ...]) -> tuple[Ints, list[str]]:
        """For each topic its number among the judged ones, or -1; and those with -1."""
        topics = trec_list(run_topics)
        padded = padding_matches(topics, self.judgments.topics)
        number_of = {topic: number for number, topic in enumerate(self.judgments.topics)}
        numbers = [number_of.get(padded.get(topic, topic), -1) for topic in topics]
        unjudged = [topic for topic, number in zip(topics, numbers, strict=True) if number < 0]
        return np.array(numbers, dtype=np.int64), unjudged

    def _misfits(self, run: Run, name: str, topic_of: Ints, unjudged: list[str]) -> list[str]:
        judged = self.judgments.topics
        if not len(run):
            return [f"{name} is empty, so every topic scores as if nothing was found."]
        if len(unjudged) == len(run):
            raise InputError(
                f"{name} and the judgments have no topic in common. The run has {some(unjudged)}; "
                f"the judgments have {some(judged)}."
            )
        warnings = []
        answered = topic_of[(np.diff(run.starts) > 0) & (topic_of >= 0)]
        missing = np.flatnonzero(np.bincount(answered, minlength=len(judged)) == 0)
        if len(missing) and not run.matches:
            warnings.append(
                f"{name} has no results for {counted(len(missing), 'judged topic')}, scored as "
                f"finding nothing: {some([judged[topic] for topic in missing])}."
            )
        if unjudged:
            warnings.append(
                f"{name} has {counted(len(unjudged), 'unjudged topic')}, left out: "
                f"{some(unjudged)}."
            )
        return warnings

    def _whole_sets(
        self, matches: Callable[[int], Ints], topic_of: Ints, judged_as: Ints
    ) -> tuple[Floats, Ints]:
        """Looks the judged documents up in each set, so that its size does not matter."""
        judgments = self.judgments
        in_collection = np.full(len(judgments.ids), -1)
        in_collection[judged_as[judged_as >= 0]] = np.flatnonzero(judged_as >= 0)
        starts = np.searchsorted(judgments.topic, np.arange(len(judgments.topics) + 1))
        sizes = np.zeros(len(judgments.topics))
        matched = np.zeros(len(judgments.topic), dtype=bool)
        for number, topic in enumerate(topic_of):
            if topic >= 0 and len(members := matches(number)):
                rows = slice(starts[topic], starts[topic + 1])
                matched[rows] = among(in_collection[judgments.document[rows]], members)
                sizes[topic] = len(members)
        return sizes, np.flatnonzero(matched)


def _examples(ids: pl.Series) -> str:
    return ", ".join(ids[:1000].unique(maintain_order=True)[:3])


def _tie_spans(run: Run, rows: Ints, topic_start: Ints) -> tuple[Ints, Ints]:
    begins_tie = np.ones(len(run.scores) + 1, dtype=bool)
    begins_tie[1:-1] = run.scores[1:] != run.scores[:-1]
    begins_tie[run.starts] = True
    starts = np.flatnonzero(begins_tie)
    following = np.searchsorted(starts, rows, side="right")
    return starts[following - 1] - topic_start + 1, starts[following] - topic_start
