"""How each system has changed since an earlier experiment."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple

import numpy as np

from engine.index.run import Run
from engine.support.arrays import Floats
from evaluation.measures.contract import Measure
from evaluation.scoring.grader import Grader
from evaluation.scoring.scores import Scores
from evaluation.scoring.standings import Standings
from evaluation.statistics.paired import DECIMALS, adjust, paired_tests
from evaluation.statistics.settings import Statistics
from evaluation.statistics.strata import equally_weighted


class TopicChange(NamedTuple):
    topic: str
    before: float
    now: float


class Paired(NamedTuple):
    """One system's scores on one collection. `before` and `now` are as tests take them."""

    before: Floats
    now: Floats
    by_topic: list[TopicChange]


@dataclass(frozen=True)
class Change:
    system: str
    collection: str | None
    """None for the mean over several."""
    topics: int
    before: float
    now: float
    p: float
    worse_topics: list[TopicChange]
    """From the largest loss down."""
    better_topics: int
    p_adjusted: float = 1
    outcome: str = ""
    """"better" or "worse" where the adjusted p is at most alpha."""


def paired(results: Standings, system: str, earlier: Run, topics: Collection[str]) -> Paired:
    """Both runs on the first measure, with today's judgments, and on these topics alone."""
    measure, today = results.measures[0], results.systems[system]
    grader = Grader(today.rankings.judgments, today.rankings.collection_size)
    shared = [place for place, topic in enumerate(results.topics) if topic in topics]

    def scored(run: Run) -> tuple[Floats, list[float]]:
        scores = Scores(grader.rankings(run)[0], [measure])
        parts, values = scores.parts[str(measure)], scores.by_topic[str(measure)]
        return measure.contributions(parts[:, shared]), values[shared].tolist()

    # A stored run has no sets beyond its depth, so today's must do without them too.
    (before, values_before), (now, values_now) = (
        scored(earlier),
        scored(replace(today.run, matches=None)),
    )
    ids = [results.topics[place] for place in shared]
    return Paired(before, now, list(map(TopicChange, ids, values_before, values_now, strict=True)))


def changes(
    by_system: Mapping[str, Mapping[str, Paired]], measure: Measure, statistics: Statistics
) -> list[Change]:
    """For each system, on each collection and on their mean. All the tests are one family."""
    found = []
    for system, by_collection in by_system.items():
        if len(by_collection) > 1:
            found.append(_change(system, None, _across(by_collection), measure, statistics))
        for name, scores in by_collection.items():
            found.append(_change(system, name, scores, measure, statistics))
    adjusted = adjust(np.array([change.p for change in found]), statistics.correction).tolist()

    def judged(change: Change, p_adjusted: float) -> Change:
        outcome = ""
        if p_adjusted <= statistics.alpha:
            outcome = "worse" if measure.sign * (change.now - change.before) < 0 else "better"
        return replace(change, p_adjusted=p_adjusted, outcome=outcome)

    return list(map(judged, found, adjusted, strict=True))


def _across(by_collection: Mapping[str, Paired]) -> Paired:
    return Paired(
        equally_weighted([each.before for each in by_collection.values()]),
        equally_weighted([each.now for each in by_collection.values()]),
        [
            topic._replace(topic=f"{name} {topic.topic}")
            for name, each in by_collection.items()
            for topic in each.by_topic
        ],
    )


def _change(
    system: str, collection: str | None, scores: Paired, measure: Measure, statistics: Statistics
) -> Change:
    def gain(topic: TopicChange) -> float:
        return round(measure.sign * (topic.now - topic.before), DECIMALS)

    both = {"now": scores.now, "before": scores.before}
    (test,) = paired_tests(both, [("now", "before")], statistics)
    return Change(
        system,
        collection,
        len(scores.by_topic),
        fmean(scores.before),
        fmean(scores.now),
        test.p,
        worse_topics=sorted((topic for topic in scores.by_topic if gain(topic) < 0), key=gain),
        better_topics=sum(gain(topic) > 0 for topic in scores.by_topic),
    )
