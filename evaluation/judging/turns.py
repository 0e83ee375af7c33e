"""Which pair each assessor sees next, and how much is left.

A turn's work in Python follows the number of grades. Only NumPy passes over the whole pool.
"""

import threading
import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.support.arrays import Bools, Floats
from engine.support.errors import counted
from evaluation.collection.collection import Collection
from evaluation.collection.history import Pair
from evaluation.config.config import Config
from evaluation.experiment.pool import Pool
from evaluation.experiment.pooling import known_grades, pool_of
from evaluation.experiment.sampling import Sample
from evaluation.judging.assessment import Assessment

_CLAIM_SECONDS = 120


class Progress(NamedTuple):
    judged: int
    """How many pairs anyone has judged."""
    size: int

    @property
    def left(self) -> int:
        return self.size - self.judged


@dataclass(frozen=True)
class Turn:
    pair: Pair | None
    progress: Progress
    """On the one topic that was asked for, or else on those that the report waits for."""
    optional: int
    """The unjudged pairs of topics that only the files judge. The report does not wait for them."""
    is_optional: bool = False
    is_second_opinion: bool = False
    is_outdated: bool = False
    """Whether the pair's only grades are for a text that its document no longer has."""
    was_skipped: bool = False
    sample: Sample | None = None
    """If people are checking a model. `progress` is then on the pair's topic."""


class Overview(NamedTuple):
    by_topic: dict[str, Progress]
    judged_topics: int
    """How many have a grade, in the pool or not."""
    left: int
    """The pairs that the report waits for."""
    sample: Sample | None


class _Claim(NamedTuple):
    """A pair that an assessor is reading, and which others are therefore not given."""

    pair: Pair
    since: float


class _Pooled(NamedTuple):
    topics: dict[str, str]
    pool: Pool
    in_files: Floats
    """For each pair, the grade that the collection's own files give it, or NaN."""


class Turns:
    def __init__(self, assessment: Assessment) -> None:
        self._assessment = assessment
        self._pooled: _Pooled | None = None
        self._claims: dict[str, _Claim] = {}
        self._lock = threading.Lock()

    def next(self, assessor: str, only_topic: str | None = None, pair: Pair | None = None) -> Turn:
        """The turn for `pair`, in the pool or not, or else for the most useful pair."""
        with self._lock:
            config = self._assessment.config
            _, pool, in_files = self._pool_of(config)
            collection = config.collection
            own = self._assessment.grades_by(assessor)
            skipped = _skipped(collection, assessor)

            # These arrays have an entry for each pair in the pool.
            grades = _with_browsers(in_files, pool, collection)
            is_new = np.isnan(grades)
            is_needed = pool.is_on(collection.topics_under_way)
            is_open = np.isnan(in_files) & ~pool.is_among(own)
            in_scope = is_needed
            if only_topic is not None:
                in_scope = pool.is_on([only_topic])
                is_open &= in_scope

            sample = self._sample(config, pool, ~is_new)
            if sample:
                is_needed = pool.is_on(set(sample.unfinished)) | is_needed
            if sample and pair is None and only_topic is None:
                pair = self._next_in_sample(assessor, pool, sample, is_new, skipped)
            if pair is None:
                last_topic = next(reversed(own))[0] if own else None
                for tier in (is_open & is_new & is_needed, is_open & is_new, is_open):
                    if tier.any():
                        pair = self._best(assessor, pool, grades, tier, skipped, last_topic)
                        break
            if pair is not None:
                self._claims[assessor] = _Claim(pair, time.monotonic())
                if sample:
                    in_scope = pool.is_on([pair[0]])

        progress = Progress(_count(in_scope & ~is_new), _count(in_scope))
        optional = _count(is_new & ~is_needed)
        if pair is None or (place := pool.place_of.get(pair)) is None:
            return Turn(pair, progress, optional, sample=sample)
        return Turn(
            pair,
            progress,
            optional,
            is_optional=not is_needed[place],
            is_second_opinion=not is_new[place] and pair not in own,
            is_outdated=bool(is_new[place] and pool.is_outdated[place]),
            was_skipped=pair in skipped and pair not in own,
            sample=sample,
        )

    def overview(self) -> Overview:
        with self._lock:
            config = self._assessment.config
            _, pool, in_files = self._pool_of(config)
        collection = config.collection
        is_judged = ~np.isnan(_with_browsers(in_files, pool, collection))
        judged = np.bincount(pool.topic[is_judged], minlength=len(pool.topics)).tolist()
        sizes = np.bincount(pool.topic, minlength=len(pool.topics)).tolist()
        return Overview(
            dict(zip(pool.topics, map(Progress, judged, sizes, strict=True), strict=True)),
            len(collection.judged_topics) if collection.judgments_so_far else 0,
            _count(pool.is_on(collection.topics_under_way) & ~is_judged),
            self._sample(config, pool, is_judged),
        )

    def _sample(self, config: Config, pool: Pool, is_judged: Bools) -> Sample | None:
        replies = next(iter(self._assessment.model_replies().values()), None)
        return Sample.of(config, replies, pool, is_judged) if replies else None

    def _next_in_sample(
        self, assessor: str, pool: Pool, sample: Sample, is_new: Bools, skipped: list[Pair]
    ) -> Pair | None:
        """From the first unfinished topic that has a pair for this assessor.

        No grade has a say in the order, so it tells nothing of the model's.
        """
        is_free = is_new & ~pool.is_among([*skipped, *self._being_read(assessor)])
        for topic in sample.unfinished:
            if len(places := np.flatnonzero(is_free & pool.is_on([topic]))):
                return pool.pairs[int(places[pool.shuffle[places].argmin()])]
        return None

    def _being_read(self, assessor: str) -> list[Pair]:
        """By others."""
        recent = time.monotonic() - _CLAIM_SECONDS
        self._claims = {name: claim for name, claim in self._claims.items() if claim.since > recent}
        return [claim.pair for name, claim in self._claims.items() if name != assessor]

    def _pool_of(self, config: Config) -> _Pooled:
        topics = config.collection.topics_to_judge
        if self._pooled is None or self._pooled.topics != topics:
            task = f"Pooling the results for {counted(len(topics), 'topic')}"
            with self._assessment.activity.doing(task), self._assessment.lock:
                pool = pool_of(config, topics)
            in_files = pool.grades(known_grades(pool.pairs, config.collection.judgments_in_files))
            self._pooled = _Pooled(topics, pool, in_files)
        return self._pooled

    def _best(
        self,
        assessor: str,
        pool: Pool,
        grades: Floats,
        is_open: Bools,
        skipped: list[Pair],
        last_topic: str | None,
    ) -> Pair:
        """If possible, a pair that nobody else is reading and that the assessor has not skipped."""
        being_read = self._being_read(assessor)
        unskipped = is_open & ~pool.is_among(skipped)
        for preferred in (unskipped & ~pool.is_among(being_read), unskipped):
            if (place := pool.next_pair(grades, preferred, last_topic)) is not None:
                return pool.pairs[place]
        in_pool = (pair for pair in skipped if pair in pool.place_of)
        return next(pair for pair in in_pool if is_open[pool.place_of[pair]])


def _with_browsers(in_files: Floats, pool: Pool, collection: Collection) -> Floats:
    """The files' grades, and over them the latest from the browser."""
    grades = in_files.copy()
    for topic, document, _, grade in [*collection.browser_judgments, *collection.decisions]:
        if (place := pool.place_of.get((topic, document))) is not None:
            grades[place] = grade
    return grades


def _skipped(collection: Collection, assessor: str) -> list[Pair]:
    """The pair that was skipped longest ago comes first."""
    entries = reversed(collection.history.in_force)
    pairs = (each.pair for each in entries if each.kind == "skip" and each.assessor == assessor)
    return list(dict.fromkeys(pairs))[::-1]


def _count(is_counted: Bools) -> int:
    return int(np.count_nonzero(is_counted))
