"""Puts one system through an experiment: its run, its cost, and what it learnt."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from engine.index.run import Run
from engine.methods.user_code import is_built_in
from engine.stages.contract import System
from engine.support.arrays import Ints
from engine.support.cache import cached, engine_hash
from engine.support.hashes import file_hash, value_hash
from engine.support.workers import Workers
from engine.text.matching import trec_list
from evaluation.config.config import Config
from evaluation.data.judgments import Judgments
from evaluation.experiment.costs import cost_of, update_seconds
from evaluation.experiment.run_cache import Outcome, load_outcome, save_outcome
from evaluation.fitting.definitions import Fixed
from evaluation.fitting.reuse import is_reusable, lasting_key
from evaluation.fitting.training import Definition, Training, TrainingSet
from evaluation.fitting.tuning import Split, tuning_records
from evaluation.scoring.grader import Grader
from evaluation.scoring.standings import Cost


class Experiment:
    """An experiment's collection, made ready under its protocol."""

    def __init__(
        self,
        config: Config,
        threads: int | None = None,
        trainers: Trainers | None = None,
        workers: Workers | None = None,
    ) -> None:
        """With `trainers`, or the config's `train_on`, systems learn from those alone.

        `workers` are those of a cluster, if they are to share the index's shards.
        """
        if trainers is None and config.train_on:
            trainers = Trainers([Experiment(each, threads) for each in config.train_on])
        self.trainers = trainers
        self.config, self.collection, protocol = config, config.collection, config.protocol
        config.require_documents(config.systems)
        self.batch = protocol.batch(self.collection, threads, workers)
        judgments = protocol.judgments(self.collection, self.batch)
        with config.section.blamed("train_topics"):
            self.train_topics = protocol.training_topics(judgments.topics)
        self._all_judged = self.grader = self._grader_of(judgments)
        if self.train_topics:
            held_out = judgments.to_frame().filter(~pl.col("topic").is_in(self.train_topics))
            self.grader = self._grader_of(Judgments.of(held_out))
        scored = set(self.grader.judgments.topics)
        self._scored = [n for n, id in enumerate(trec_list(self.batch.topics)) if id in scored]

    def _grader_of(self, judgments: Judgments) -> Grader:
        whole = self.collection.grader
        return (
            whole if judgments is whole.judgments else Grader(judgments, self.collection.known_ids)
        )

    @cached_property
    def training_set(self) -> TrainingSet:
        """With `train_topics`, the other topics are one more fold, used only to refit."""
        protocol, grader = self.config.protocol, self._all_judged
        folds = protocol.split(self.train_topics or grader.judgments.topics)
        if self.train_topics:
            folds.append(self.grader.judgments.topics)
        return TrainingSet(self.batch, grader, self.config.measures[0], folds, protocol.seed)

    @cached_property
    def training(self) -> Training:
        if self.trainers:
            return self.trainers.training
        return Training([self.training_set])

    @property
    def fold_of_topic(self) -> Ints:
        """For each of the batch's topics, the fold of `training` that holds it; -1 for none."""
        if self.trainers:
            return np.full(len(self.batch.topics), -1)
        return self.training_set.fold_of_topic

    @property
    def _splits(self) -> dict[int, Split]:
        """By the fold that each one tests."""
        all_folds = self.training.all_folds
        if self.trainers:
            return {-1: Split(all_folds, self.grader.judgments.topics)}
        tested = [max(all_folds)] if self.train_topics else sorted(all_folds)
        return {fold: Split(all_folds - {fold}, self.training_set.folds[fold]) for fold in tested}

    def refitted(self, definition: Definition) -> System:
        """The system to use from now on: it has learnt from every topic that it may."""
        if isinstance(definition, Fixed):
            return definition.system
        return self.training.fitted(definition, self.training.all_folds)

    def is_reusable(self, definition: Definition) -> bool:
        """Whether nothing that its run depends on could change without the cache's knowing."""
        residual = self.config.protocol.residual
        if residual and not is_reusable(residual.system):
            return False
        if definition.learns and not is_built_in(type(self.config.measures[0])):
            return False
        return definition.is_reusable

    def ranked(self, definition: Definition) -> Outcome:
        """The run on every judged topic, without its cost."""
        if self.is_reusable(definition):
            return self._through_cache(definition)
        return self._work_out(definition)

    def outcome(
        self, definition: Definition, from_worker: Outcome | None = None, time_again: bool = False
    ) -> Outcome:
        outcome = from_worker or self.ranked(definition)
        # A stored run has no passages, and a reranker of chunks' parents needs them.
        if isinstance(definition, Fixed) and self.collection.parent_column is None:
            self.batch.remember(definition.system, self._with_ids(outcome.run))
        cost = self._cost(definition, time_again)
        return replace(outcome, run=self.scored_run(outcome), cost=cost)

    def _with_ids(self, run: Run) -> Run:
        """A worker leaves out the index's own."""
        return replace(run, ids=self.batch.index.ids) if run.from_index else run

    def scored_run(self, outcome: Outcome) -> Run:
        """Without the topics that are only for training."""
        run = self._with_ids(outcome.run)
        return run if len(self._scored) == len(run) else run.of_topics(self._scored)

    def _cost(self, definition: Definition, time_again: bool) -> Cost | None:
        """Always timed here, while no task is running."""

        def measured() -> Any:
            cost = cost_of(self.refitted(definition), self.collection, self.batch.topics)
            return cost and asdict(cost)

        def make(folder: Path) -> None:
            (folder / "cost.json").write_text(json.dumps([measured()]))

        def load(folder: Path) -> Any:
            return json.loads((folder / "cost.json").read_text())

        if self.is_reusable(definition) and not time_again:
            (figures,) = cached("costs", self._key(definition), make, load)
        else:
            figures = measured()
        if not figures:
            return None
        has_update = self.config.update_cost and figures["index_bytes"]
        return Cost(**figures | {"update_seconds": self._update_seconds if has_update else None})

    def _work_out(self, definition: Definition) -> Outcome:
        if isinstance(definition, Fixed):
            return Outcome(self.batch.run(definition.system), definition.system.settings(), None)
        run = self._held_out_run(definition)
        tuning = tuning_records(definition, self.training, list(self._splits.values()))
        return Outcome(run, self.refitted(definition).settings(), tuning)

    def _held_out_run(self, definition: Definition) -> Run:
        """Each topic is ranked by the system that was fitted without its fold."""
        systems = {
            fold: self.training.fitted(definition, split.folds)
            for fold, split in self._splits.items()
        }
        runs = {fold: self.batch.run(system) for fold, system in systems.items()}
        fallback = next(iter(runs.values()))  # for topics that are not scored
        return Run.spliced([runs.get(fold, fallback) for fold in self.fold_of_topic])

    def _through_cache(self, definition: Definition) -> Outcome:
        def matches(topic: int) -> Ints:
            run = self.batch.shared(definition, lambda: self._with_sets(definition))
            assert run.matches is not None
            return run.matches(topic)

        return cached(
            "runs",
            self._key(definition),
            lambda folder: save_outcome(self._work_out(definition), folder),
            lambda folder: load_outcome(folder, self.batch, matches),
        )

    def _with_sets(self, definition: Definition) -> Run:
        return (
            definition.system.answer(self.batch)
            if isinstance(definition, Fixed)
            else self._held_out_run(definition)
        )

    def _key(self, definition: Definition) -> str:
        inputs = self._inputs(definition.learns)
        if definition.learns:
            code = [file_hash(file) for file in sorted(Path(__file__).parents[1].rglob("*.py"))]
            trainers = self.trainers.experiments if self.trainers else []
            inputs += [code, [each._inputs(learns=True) for each in trainers]]
        return value_hash(inputs, definition.key(), engine_hash(with_rankers=True))

    def _inputs(self, learns: bool) -> list[Any]:
        """All that a system's run can depend on in this collection."""
        collection, protocol = self.collection, self.config.protocol
        inputs: list[Any] = [collection.index_key, self.batch.topics, collection.about.exclude_self]
        inputs += [collection.excluded.rows(), repr(self.batch.filters)]
        if protocol.residual:
            inputs += [lasting_key(protocol.residual.system), protocol.residual.documents]
        if protocol.residual or learns:
            inputs += [collection.judgments.key]
        if learns:
            measure = str(self.config.measures[0])
            inputs += [self.training_set.folds, self.train_topics, protocol.seed, measure]
        return inputs

    @cached_property
    def _update_seconds(self) -> float:
        return update_seconds(self.collection.index, self.config.update_cost or 0)


@dataclass(frozen=True)
class Trainers:
    """The collections that systems learn from. Experiments that share them share that work."""

    experiments: Sequence[Experiment]

    @cached_property
    def training(self) -> Training:
        return Training([each.training_set for each in self.experiments])
