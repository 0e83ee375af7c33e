"""Runs an experiment: every system on one collection, scored on the same topics."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from engine.index.run import Run
from engine.index.sharding import shards_of
from engine.methods.user_code import UserCodeError
from engine.support.errors import InputError, counted, some
from engine.support.forks import refuse_if_forked
from engine.support.workers import Workers, workers
from evaluation.collection import checks
from evaluation.collection.bundled import QUICK_START
from evaluation.config.config import Config, ConfigSource, is_the_same_on_each
from evaluation.config.expectations import LATENCIES
from evaluation.experiment.costs import cost_of
from evaluation.experiment.experiment import Experiment, Trainers
from evaluation.experiment.model_check import model_check
from evaluation.experiment.output import Output
from evaluation.experiment.pooling import pooled_systems, with_pending
from evaluation.experiment.run_cache import Outcome
from evaluation.experiment.summary import results_of, title_of
from evaluation.experiment.tasks import Job, run_system, scored_by
from evaluation.fitting.protocol import shared_topics
from evaluation.results.earlier import EarlierResults
from evaluation.results.preview import Preview
from evaluation.results.results import Results
from evaluation.results.suite import Suite
from evaluation.results.winner import WINNER, unsaved
from evaluation.scoring.scores import Scores
from evaluation.scoring.standings import SystemResult

_NOTHING_TO_EXPECT = "Nothing is judged relevant yet, so `expect` cannot be met."

Progress = Callable[[str, int, int], None]
"""Told of each step as it starts: what it is, how many are done, and how many there are."""


def _quiet(step: str, done: int, total: int) -> None:
    pass


def run_experiment(
    config: ConfigSource = QUICK_START,
    collection: Any = None,
    out: str | PathLike[str] | None = None,
    report: bool = True,
    jobs: int | None = None,
    progress: Progress = _quiet,
    scheduler: str | None = None,
    against: str | PathLike[str] | None = None,
) -> Results | Preview | Suite:
    """Runs a config, given as a YAML file or a dict. Files are written only if `out` is given.

    Before anything is judged relevant, the result is a `Preview`, whose `winner` is None. With
    `collections`, it is a `Suite`. `against` is the folder of earlier results to compare with.
    """
    refuse_if_forked()
    configs = [each for each in Config.load_each(config, collection) if not each.is_for_training]
    first = configs[0]
    is_suite = collection is None and "collections" in first.section
    output = None if out is None else Output(Path(out), configs, is_suite, report)
    earlier = None
    if against is not None:
        collections = [each.collection for each in configs]
        earlier = EarlierResults(Path(against), collections, list(first.systems))
    with workers(jobs, scheduler) as team:
        runner = Runner(team, progress)
        try:
            results = runner.suite(configs) if is_suite else runner.run(first)
            if output and not isinstance(results, Preview):
                runner.prepare_winner(results, configs)
            if earlier:
                results = _compared(results, first, earlier, output.folders if output else set())
        except (InputError, KeyboardInterrupt) as error:
            if output:
                output.keep(runner.finished, error)
            raise
    if output and not (results.against and results.against.is_kept):
        steps = len(first.systems) + 2
        progress(f"Writing {out}", steps - 1, steps)
        output.write(results)
    return results


def _compared(
    results: Results | Preview | Suite,
    config: Config,
    earlier: EarlierResults,
    written_to: set[Path],
) -> Results | Suite:
    if isinstance(results, Preview):
        raise InputError("Nothing is judged relevant yet, so there is nothing to compare.")
    if isinstance(results, Suite):
        return replace(results, against=earlier.compared_with(results, written_to))
    today = {config.collection.name: results}
    return replace(results, against=earlier.compared_with(today, written_to))


def run_config(
    config: Config, team: Workers | None = None, progress: Progress = _quiet
) -> Results | Preview:
    return Runner(team, progress).run(config)


class Runner:
    def __init__(self, team: Workers | None, progress: Progress) -> None:
        self._team, self._progress = team, progress
        self._threads = team.count if team and not team.are_remote else None
        self._trainers: Trainers | None = None
        self._learnt_on: list[Experiment] = []
        self.finished: dict[str, dict[str, Run]] = defaultdict(dict)
        """By collection, each run as it is made, so that a later failure loses none."""

    def suite(self, configs: list[Config]) -> Suite:
        by_name = {}
        for config in configs:
            name, results = config.collection.name, self.run(config)
            if not isinstance(results, Results):
                raise config.section.error("collections", f"{name} has no judgments yet.")
            by_name[name] = results
        return Suite(by_name)

    def run(self, config: Config) -> Results | Preview:
        warnings = self._read(config)
        if check := model_check(config):
            return check.applied_to(self._results(check.by_model, warnings))
        if not config.collection.can_be_scored:
            return _preview(config, self._threads, warnings)
        return self._results(with_pending(config), warnings)

    def _results(self, config: Config, warnings: list[str]) -> Results:
        warnings += checks.judgment_warnings(config.collection)
        if config.train_on and self._trainers is None:
            for each in config.train_on:
                name = each.collection.name
                warnings += [f"In {name}, for training: {warning}" for warning in self._read(each)]
            self._trainers = Trainers(list(map(self._experiment, config.train_on)))
        experiment = self._experiment(config)
        warnings += _protocol_warnings(experiment)
        if any(definition.learns for definition in config.systems.values()):
            self._learnt_on.append(experiment)
        systems, problems = self._systems(experiment)
        return results_of(experiment, systems, warnings + problems)

    def _read(self, config: Config) -> list[str]:
        """Indexes the collection, and gives the warnings about its documents."""
        collection = config.collection
        self._progress(f"Reading and indexing {collection.name}", 0, len(config.systems) + 2)
        if self._team and self._team.are_remote:
            collection.build(self._team)
        return checks.document_warnings(collection)

    def _experiment(self, config: Config) -> Experiment:
        trainers, team = self._trainers if config.train_on else None, self._team
        if self._divides_by_shard(config):
            assert team is not None
            return Experiment(config, self._threads, trainers, team if team.are_remote else None)
        experiment = Experiment(config, self._threads, trainers)
        learns = any(each.learns for each in config.systems.values())
        if learns and team and (team.count > 1 or team.are_remote):
            experiment.training_set.hand_out = partial(scored_by, team, Job(config))
        return experiment

    def _divides_by_shard(self, config: Config) -> bool:
        """Whether there are shards enough to keep the workers busy with one system at a time."""
        shards = len(shards_of(config.collection.index.snapshot))
        return self._team is not None and shards > 1 and shards >= self._team.count

    def _systems(self, experiment: Experiment) -> tuple[dict[str, SystemResult], list[str]]:
        """Each one's result, and warnings about their runs."""
        config, finished = experiment.config, self.finished[experiment.collection.name]
        from_workers = self._run_elsewhere(config)
        timed = {each.system for each in config.expectations if each.quantity in LATENCIES}
        systems: dict[str, SystemResult] = {}
        systems_with = defaultdict(list)
        for done, (name, definition) in enumerate(config.systems.items(), 1):
            step = f"{'Fitting' if definition.learns else 'Running'} {name}"
            self._progress(step, done, len(config.systems) + 2)
            try:
                if isinstance(arrived := from_workers.get(name), UserCodeError):
                    raise arrived
                outcome = experiment.outcome(definition, arrived, time_again=name in timed)
            except UserCodeError as error:
                for other, arrived in from_workers.items():
                    if isinstance(arrived, Outcome):
                        finished[other] = experiment.scored_run(arrived)
                raise UserCodeError(f"The system '{name}' failed. {error}") from error
            finished[name] = outcome.run
            systems[name], problems = _scored(experiment, name, outcome)
            for problem in problems:
                systems_with[problem.removeprefix(name)].append(name)
        # What the systems share is said once.
        return systems, [
            (names[0] if len(names) == 1 else f"Each of {some(names, 3)}") + problem
            for problem, names in systems_with.items()
        ]

    def _run_elsewhere(self, config: Config) -> dict[str, Outcome | UserCodeError | None]:
        """Here, one system at a time already keeps every thread busy, and needs less memory."""
        if not self._team or not self._team.are_remote or self._divides_by_shard(config):
            return {}
        fixed = [name for name, definition in config.systems.items() if not definition.learns]
        outcomes = self._team.map(partial(run_system, Job(config)), fixed)
        return dict(zip(fixed, outcomes, strict=True))

    def prepare_winner(self, results: Results | Suite, configs: list[Config]) -> None:
        """Gives a suite one set of settings for its winner, and says why a config is missing."""
        for each in results.values() if isinstance(results, Suite) else [results]:
            for name in unsaved(each.systems[each.winner].settings)[:1]:
                each.warnings.append(f"There is no {WINNER}, since no file holds {name}.")
        if not isinstance(results, Suite) or not results.passed:
            return
        first, winner = configs[0], results.winner
        if not is_the_same_on_each(winner, configs):
            results.own_warnings.append(
                f"There is no one {WINNER}, since {winner} has other files on each collection."
            )
        elif first.systems[winner].learns and not first.train_on and len(configs) > 1:
            self._progress(f"Fitting {winner} to all the collections", 0, 1)
            on_all = Experiment(self._learnt_on[0].config, self._threads, Trainers(self._learnt_on))
            results.winner_settings = on_all.ranked(first.systems[winner]).settings
        else:
            results.winner_settings = results[first.collection.name].systems[winner].settings


def _scored(experiment: Experiment, name: str, outcome: Outcome) -> tuple[SystemResult, list[str]]:
    config = experiment.config
    rankings, problems = experiment.grader.rankings(outcome.run, name)
    tuning = dict(outcome.tuning or {})
    result = SystemResult(
        outcome.run,
        rankings,
        Scores(rankings, config.measures),
        outcome.settings,
        outcome.cost,
        config.variants.get(name),
        tuning=tuning.pop("", None),
        member_tuning=tuning,
        untuned_figure=_untuned_figure(experiment, name),
    )
    return result, problems


def _untuned_figure(experiment: Experiment, name: str) -> float | None:
    if (definition := experiment.config.untuned.get(name)) is None:
        return None
    try:
        run = experiment.scored_run(experiment.ranked(definition))
    except InputError:  # nobody asked for these settings, so they must not stop the experiment
        return None
    measure = experiment.config.measures[0]
    return Scores(experiment.grader.rankings(run)[0], [measure])[str(measure)]


def _protocol_warnings(experiment: Experiment) -> Iterator[str]:
    config = experiment.config
    named = config.protocol.named_topics(experiment.collection.judgments.topics)
    if unknown := [name for name, topics in named.items() if not topics]:
        yield f"These `train_topics` name no judged topic: {some(unknown)}."
    for trainer in config.train_on:
        if seen := shared_topics(experiment.collection, trainer.collection):
            yield (
                f"Systems that learn are flattered: {trainer.collection.name}, which they train "
                f"on, has the text and a relevant document of {counted(len(seen), 'topic')}: "
                f"{some(seen)}."
            )


def _preview(config: Config, threads: int | None, warnings: list[str]) -> Preview:
    config.require_documents(config.systems)
    collection, topics = config.collection, config.collection.topics
    batch, systems = config.protocol.unseen(collection, topics, threads), pooled_systems(config)
    next_step = (
        "Next, judge results in the browser (`rankbench serve`) or a sheet (`rankbench pool`)."
        if topics
        else "Next, save some queries as topics in `rankbench serve`, or name a file of `topics`."
    )
    if topics and config.assessors:
        next_step += " The assessors have found nothing relevant yet: `rankbench assess` asks them."
    return Preview(
        title_of(collection),
        list(topics),
        {name: batch.run(system) for name, system in systems.items()},
        {name: cost_of(system, collection, topics) for name, system in systems.items()},
        config.pool.depth,
        next_step,
        warnings,
        [_NOTHING_TO_EXPECT] if config.expectations else [],
        collection.notice,
    )
