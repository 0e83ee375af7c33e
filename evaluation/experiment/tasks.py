"""The work that an experiment hands out: whole systems, and settings to tune.

A task may run in a thread here or in a process elsewhere. What it makes goes into the cache, which
all must share, or comes back: a few numbers per topic, or a run that may not be cached.
"""

import threading
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import polars as pl

from engine.methods.calls import Call
from engine.methods.importing import one_import_each
from engine.methods.user_code import UserCodeError
from engine.stages.contract import Place, System
from engine.support.arrays import Floats
from engine.support.cache import SharedCache
from engine.support.errors import InputError
from engine.support.hashes import value_hash
from engine.support.workers import Workers
from evaluation.config.config import Config
from evaluation.experiment.experiment import Experiment
from evaluation.experiment.run_cache import Outcome

_SETTINGS_PER_TASK = 25
_own = threading.local()


@dataclass
class Job:
    """An experiment, in a form that can travel."""

    config: Config
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    def __reduce__(self) -> Any:
        # Not the config itself: its plug-ins' classes exist only once it has been loaded.
        config, collection = self.config, self.config.collection
        keys = SharedCache.here(), collection.index_key, _versions(config)
        section = config.section.without("collection", "collections", "train_on", "expect")
        return _ArrivedJob, (self.id, section, replace(collection), *keys)

    def experiment(self) -> Experiment:
        """Each thread has its own, and keeps it for the job's next task."""
        if getattr(_own, "id", None) != self.id:
            _own.experiment, _own.id = Experiment(self._loaded(), threads=1), self.id
        experiment: Experiment = _own.experiment
        return experiment

    def _loaded(self) -> Config:
        return self.config


class _ArrivedJob(Job):
    def __init__(self, id: str, *given: Any) -> None:
        self.id = id
        self._given = given

    def __reduce__(self) -> Any:
        return _ArrivedJob, (self.id, *self._given)

    def __repr__(self) -> str:
        return f"Job({self.id})"

    def _loaded(self) -> Config:
        section, collection, cache, index_key, versions = self._given
        if collection.is_cached and not (cache.folder / "indexes" / index_key).is_dir():
            raise cache.unseen()
        cache.join()
        with one_import_each():
            config = Config.on(collection, section)
        if _versions(config) != versions:
            raise InputError("A worker has another version of a model or a file in the config.")
        return config


def _versions(config: Config) -> str:
    """Of all that the config names, and that a worker loads for itself."""
    methods = (method for example in config.examples for method in example.methods())
    fingerprints = sorted({repr(method.fingerprint()) for method in methods})
    files = sorted({each.digest for each in config.references if each.kind == "file"})
    code = {each.sources.get(each.file, "") for each in config.references if each.kind == "code"}
    return value_hash(fingerprints, files, sorted(code))


def run_system(job: Job, name: str) -> Outcome | UserCodeError | None:
    """None for a run that is now in the cache. A failure comes back, so that the others go on."""
    experiment = job.experiment()
    definition = experiment.config.systems[name]
    try:
        outcome = experiment.ranked(definition)
    except UserCodeError as error:
        return error
    if experiment.is_reusable(definition) or outcome.run.matches:  # whole sets cannot travel
        return None
    run = outcome.run
    ids = pl.Series(dtype=pl.String) if run.from_index else run.ids  # the index's own need not
    return replace(outcome, run=replace(run, ids=ids, passage_of=None))


def score_settings(job: Job, places: Sequence[int]) -> list[Floats]:
    """Systems go by their place in the config, since a user's classes cannot travel."""
    experiment = job.experiment()
    return experiment.training_set.parts_of([experiment.config.examples[place] for place in places])


def scored_by(workers: Workers, job: Job, systems: Sequence[System]) -> dict[str, Floats]:
    """The parts of those systems that suit the workers, by key."""
    place_of = {system.key: place for place, system in enumerate(job.config.examples)}
    away = [each for each in systems if each.key in place_of and _suits(each, workers)]
    places = [place_of[system.key] for system in away]
    size = max(1, min(_SETTINGS_PER_TASK, -(-len(places) // workers.count)))
    shares = (places[start : start + size] for start in range(0, len(places), size))
    by_share = workers.map(partial(score_settings, job), shares)
    scored = (parts for share in by_share for parts in share)
    return {system.key: parts for system, parts in zip(away, scored, strict=True)}


def _suits(system: System, workers: Workers) -> bool:
    """One that builds on other runs stays where those are at hand."""
    if system.members() or system.any_method("learns"):
        return False
    if workers.are_remote:
        return True
    # A user's function may not be safe in threads. It asks for them with `concurrent`.
    calls = any(isinstance(method, Call) for method in system.methods())
    return not calls and all(step.place != Place.RESULTS for step in system.steps)
