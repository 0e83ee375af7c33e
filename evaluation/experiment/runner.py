"""Runs an experiment: every system on one collection, scored on the same topics."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

from engine.errors import counted
from evaluation.data.ids import trec_form, trec_list
from evaluation.experiment.bundled import QUICK_START
from evaluation.experiment.collection import Collection
from evaluation.experiment.config import Config, ConfigSource
from evaluation.provenance import versions
from evaluation.report.folder import check_writable, write_results
from evaluation.results import Results, Subject, SystemResult
from evaluation.scores import Scores

Progress = Callable[[str, int, int], None]
"""Told of each step as it starts: what it is, how many are done, and how many there are."""


def run_experiment(
    config: ConfigSource = QUICK_START,
    collection: str | PathLike[str] | None = None,
    out: str | PathLike[str] | None = None,
    report: bool = True,
    jobs: int | None = None,
    progress: Progress = lambda step, done, total: None,
) -> Results:
    """Runs a config, given as a YAML file or a dict. Files are written only if `out` is given."""
    experiment = Config.load(config, collection)
    if out is not None:
        check_writable(Path(out), experiment.systems)
    steps = len(experiment.systems) + 2
    progress(f"Reading and indexing {experiment.collection.name}", 0, steps)
    data = experiment.collection
    hashes = data.hashes
    warnings = data.warnings()
    systems = {}
    for done, (name, system) in enumerate(experiment.systems.items(), 1):
        progress(f"Running {name}", done, steps)
        run, cost = system.retrieve(data, jobs)
        rankings, problems = data.judge.rankings(run, name)
        scores = Scores(rankings, experiment.measures)
        systems[name] = SystemResult(
            run, rankings, scores, system.settings(), cost, experiment.variants.get(name)
        )
        warnings += problems
    provenance = {
        "config": experiment.section,
        "collection": {"name": data.name, "settings": data.section, "files": hashes},
        "seed": experiment.seed,
        "versions": versions(),
    }
    complaints = [
        expected.complaint(systems[expected.system].scores[str(expected.measure)])
        for expected in experiment.expectations
    ]
    results = Results(
        experiment.measures,
        systems,
        experiment.baseline,
        experiment.statistics,
        _subject(data),
        warnings,
        unmet=list(filter(None, complaints)),
        provenance=provenance,
        formulas={
            k: v for system in experiment.systems.values() for k, v in system.formulas().items()
        },
    )
    if out is not None:
        progress(f"Writing {out}", steps - 1, steps)
        write_results(results, Path(out), report)
    return results


def _subject(collection: Collection) -> Subject:
    index, topics = collection.index, collection.judged_topics

    def captions(ids: list[str]) -> list[str]:
        spelling_of = dict(zip(trec_form(index.ids), index.ids, strict=True))
        return [index.caption(spelling_of[id]) if id in spelling_of else "" for id in ids]

    return Subject(
        f"{collection.name}, {counted(len(index), 'document')}",
        collection.about.notice,
        dict(zip(trec_list(topics), topics.values(), strict=True)),
        captions,
    )
