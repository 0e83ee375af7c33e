"""What a model has graded, and the random sample of those topics by which people check it."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from engine.support.arrays import Bools
from engine.support.hashes import value_hash
from engine.text.matching import trec_list
from evaluation.collection.fingerprints import differ
from evaluation.collection.history import Pair
from evaluation.config.config import Config
from evaluation.data.judgments import Judgments
from evaluation.experiment.pool import Pool

Replies = dict[Pair, int | None]
"""A model's grade for each pair that it was asked about; None where it gave none."""


def replies_of(config: Config, name: str) -> Replies:
    """An assessor's stored replies, to its present prompt and on the texts as they now read."""
    collection, assessor = config.collection, config.assessors[name]
    if collection.store is None:
        return {}
    stored = collection.store.model_grades.read(
        assessor.model_name, assessor.prompt_hash(config.pool.grades)
    )
    descriptions = collection.history.topics.descriptions
    replies: Replies = {}
    for each in stored:
        need = collection.topics.get(each.topic), descriptions.get(each.topic, "")
        now = collection.fingerprint(each.document)
        if need == (each.query, each.description) and now and not differ(each.fingerprint, now):
            replies[each.topic, each.document] = each.grade
    return replies


def first_replies(config: Config) -> Replies:
    """Those of the first assessor, which is the one that systems are scored by."""
    return replies_of(config, next(iter(config.assessors))) if config.assessors else {}


def as_judgments(replies: Mapping[Pair, int | None]) -> Judgments:
    """A pair without a grade is pooled and unjudged."""
    grades: dict[str, dict[str, int]] = {}
    for (topic, document), grade in replies.items():
        grades.setdefault(topic, {})[document] = -1 if grade is None else grade
    return Judgments.of(grades)


def in_random_order(topics: Mapping[str, str], seed: int) -> dict[str, str]:
    """It follows from the ids and the seed alone, and a new topic moves no other."""
    return {id: topics[id] for id in sorted(topics, key=lambda id: value_hash("sample", seed, id))}


@dataclass(frozen=True)
class Sample:
    order: list[str]
    """The topics that the model has graded, in the random order."""
    finished: set[str]
    """Those of them that people have judged in full."""

    @classmethod
    def of(cls, config: Config, replies: Replies, pool: Pool, is_judged: Bools) -> Sample | None:
        """`is_judged` says which of the pool's pairs people have graded.

        There is no sample if the model has graded nothing, or people have judged every topic.
        """
        collection = config.collection
        if collection.has_model_written_files:  # one model's grades cannot check another's
            return None
        asked = {topic for topic, _ in replies}
        pooled = [pool.topics[number] for number in np.unique(pool.topic)]
        topics = {id: collection.topics[id] for id in pooled if id in asked}
        with_gaps = {pool.topics[number] for number in np.unique(pool.topic[~is_judged])}
        # As in any report, a file's judgments of a topic are whole unless someone adds to them.
        # A sheet's are not: a new system's pairs were never on it.
        in_files = set(
            collection.judgments_in_files.topics if collection.judgments_in_files else ()
        )
        in_files -= collection.topics_in_sheets
        finished = {
            id
            for id, form in zip(topics, trec_list(topics), strict=True)
            if id not in with_gaps or (form in in_files and id not in collection.topics_under_way)
        }
        if len(finished) == len(topics):
            return None
        return cls(list(in_random_order(topics, config.protocol.seed)), finished)

    @property
    def topics(self) -> list[str]:
        """The finished topics up to the first gap.

        One beyond a gap was chosen by someone, or was quicker to judge, so it is not random.
        """
        return list(takewhile(self.finished.__contains__, self.order))

    @property
    def unfinished(self) -> list[str]:
        return [id for id in self.order if id not in self.finished]
