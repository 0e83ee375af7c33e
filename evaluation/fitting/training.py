"""The only way in which a system gets to see judgments: a set of folds at a time."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from statistics import fmean

import numpy as np
import polars as pl

from engine.index.corpus import Corpus
from engine.methods.method import Method
from engine.stages.batch import Batch
from engine.stages.contract import Examples, System
from engine.support.arrays import Bools, Floats, Ints
from engine.support.errors import InputError
from engine.support.hashes import value_hash
from engine.text.matching import trec_list
from evaluation.fitting.reuse import is_reusable, lasting_key
from evaluation.measures.contract import Measure
from evaluation.scoring.grader import Grader
from evaluation.scoring.scores import Scores

Folds = frozenset[int]


class Definition(ABC):
    """A system as a config gives it. It may still have settings to learn from judgments."""

    learns = True

    @abstractmethod
    def fit(self, training: Training, folds: Folds) -> System:
        """Call `training.fitted` and not this, so that work is shared."""

    @abstractmethod
    def examples(self) -> list[System]:
        """Systems that between them have every setting that the definition could end up with."""

    def key(self) -> str:
        """Equal for definitions that learn the same from the same judgments."""
        return value_hash(type(self).__name__, list(map(lasting_key, self.examples())))

    @cached_property
    def is_reusable(self) -> bool:
        return all(map(is_reusable, self.examples()))

    @cached_property
    def parts(self) -> int:
        return sum(example.size for example in self.examples())

    @property
    def works_untrained(self) -> bool:
        """Whether its first example is the system to use when there is nothing to learn from."""
        return not self.learns

    def untrained(self, index: Corpus) -> System:
        """For one that `works_untrained`: that system, with all its settings spelt out."""

        def no_grades(topic: Ints, ids: pl.Series) -> Floats:
            return np.zeros(len(topic))

        nothing = Examples(Batch(index, {}), np.zeros(0, bool), no_grades, seed=0)
        return self.examples()[0].fitted([nothing])

    def methods(self) -> list[Method]:
        return [method for system in self.examples() for method in system.methods()]


Plan = list[tuple[System, Folds]]
"""Systems, each with the folds on which to score it. Together they give one figure."""


class Training:
    """On one collection or several. Fold n is then the nth fold of each."""

    def __init__(self, sets: Sequence[TrainingSet]) -> None:
        self.sets, self.measure = sets, sets[0].measure
        self.all_folds = frozenset(range(max(len(each.folds) for each in sets)))
        self._fitted: dict[tuple[Definition, Folds], System] = {}

    def fitted(self, definition: Definition, folds: Folds) -> System:
        """The system that a definition gives when it knows the judgments of these folds alone."""
        if len(self.all_folds) < 2 and not definition.works_untrained:
            raise InputError("Tuning and learning need at least two judged topics.")
        key = (definition, folds if definition.learns else self.all_folds)
        if key not in self._fitted:
            self._fitted[key] = definition.fit(self, folds)
        return self._fitted[key]

    def examples(self, folds: Folds) -> list[Examples]:
        return [each.examples(folds) for each in self._sets_with(folds)]

    def figures(self, definitions: Sequence[Definition], folds: Folds) -> list[float]:
        """How well each definition does on these folds. Each collection counts equally.

        One that itself learns is scored on each fold as fitted on the others. On its own training
        topics it would look better than it is, and be chosen for that.
        """
        plans = [
            [(self.fitted(definition, folds - {fold}), frozenset([fold])) for fold in sorted(folds)]
            if definition.learns and len(folds) > 1
            else [(self.fitted(definition, folds), folds)]
            for definition in definitions
        ]
        by_collection = [each.figures(plans) for each in self._sets_with(folds)]
        return list(map(fmean, zip(*by_collection, strict=True)))

    def _sets_with(self, folds: Folds) -> list[TrainingSet]:
        """A collection with very few topics has none in the later folds."""
        return [each for each in self.sets if min(folds, default=0) < len(each.folds)]


class TrainingSet:
    """One collection's judged topics, dealt into folds."""

    def __init__(
        self,
        batch: Batch,
        grader: Grader,
        measure: Measure,
        folds: Sequence[Sequence[str]],
        seed: int,
    ) -> None:
        self.batch, self.grader, self.measure, self.seed = batch, grader, measure, seed
        self.folds = folds
        fold_of = {topic: number for number, fold in enumerate(folds) for topic in fold}
        self._fold_of_judged = np.array([fold_of.get(id, -1) for id in grader.judgments.topics])
        self.fold_of_topic = np.array([fold_of.get(id, -1) for id in trec_list(batch.topics)])
        """For each of the batch's topics; -1 for one that never trains."""
        self.hand_out: Callable[[Sequence[System]], dict[str, Floats]] | None = None
        """Has workers score those of the systems that suit them. It gives their parts by key."""
        self._parts: dict[str, Floats] = {}

    def examples(self, folds: Folds) -> Examples:
        """No grade of a topic outside these folds can be read through them."""
        is_training = np.isin(self.fold_of_topic, list(folds))

        def grades(topic: Ints, ids: pl.Series) -> Floats:
            return self.grader.grades(list(self.batch.topics), topic, ids) * is_training[topic]

        return Examples(self.batch, is_training, grades, self.seed)

    def figures(self, plans: Sequence[Plan]) -> list[float]:
        self._score(system for plan in plans for system, _ in plan)
        in_folds = {some: self._in(some) for some in {some for plan in plans for _, some in plan}}
        parts = (
            np.hstack([self._parts[s.key][:, in_folds[some]] for s, some in plan]) for plan in plans
        )
        return [
            math.fsum(self.measure.contributions(each).tolist()) / each.shape[1] for each in parts
        ]

    def _in(self, folds: Folds) -> Bools:
        return np.isin(self._fold_of_judged, list(folds))

    def _score(self, systems: Iterable[System]) -> None:
        """Each system runs once, on all topics; only its numbers per topic are kept."""
        new = {system.key: system for system in systems if system.key not in self._parts}
        # Settings with one analysis go together, so that each view is made once.
        order = sorted(new.values(), key=lambda each: str(getattr(each, "analysis", "")))
        if self.hand_out and len(order) > 1:
            self._parts |= self.hand_out(order)
        here = [each for each in order if each.key not in self._parts]
        self._parts.update(zip((each.key for each in here), self.parts_of(here), strict=True))

    def parts_of(self, systems: Sequence[System]) -> list[Floats]:
        """For each system, the numbers per topic from which the measure's figure is made."""
        runs = (self.batch.run(system, keep=False) for system in systems)
        scores = (Scores(self.grader.rankings(run)[0], [self.measure]) for run in runs)
        return [each.parts[str(self.measure)] for each in scores]
