"""Runs an experiment: every system on one collection, scored on the same topics."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

from engine.errors import counted
from engine.hashes import versions
from evaluation.data.ids import trec_form, trec_list
from evaluation.experiment import checks
from evaluation.experiment.bench import Bench
from evaluation.experiment.bundled import QUICK_START
from evaluation.experiment.config import Config, ConfigSource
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
    warnings = checks.document_warnings(experiment.collection) + checks.judgment_warnings(
        experiment.collection
    )
    bench = Bench(experiment, jobs)
    systems = {}
    for done, (name, recipe) in enumerate(experiment.systems.items(), 1):
        progress(f"{'Fitting' if recipe.learns else 'Running'} {name}", done, steps)
        outcome = bench.outcome(recipe)
        rankings, problems = bench.judge.rankings(outcome.run, name)
        scores = Scores(rankings, experiment.measures)
        variant = experiment.variants.get(name)
        systems[name] = SystemResult(
            outcome.run, rankings, scores, outcome.settings, outcome.cost, variant, outcome.tuning
        )
        warnings += problems
    results = _results(bench, systems, warnings)
    if out is not None:
        progress(f"Writing {out}", steps - 1, steps)
        write_results(results, Path(out), report)
    return results


def _results(bench: Bench, systems: dict[str, SystemResult], warnings: list[str]) -> Results:
    config, collection = bench.config, bench.collection
    recipes = config.systems.values()
    complaints = [
        expected.complaint(systems[expected.system].scores[str(expected.measure)])
        for expected in config.expectations
    ]
    kinds = dict.fromkeys(type(method) for recipe in recipes for method in recipe.methods())
    return Results(
        config.measures,
        systems,
        config.baseline,
        config.statistics,
        _subject(bench),
        warnings,
        unmet=list(filter(None, complaints)),
        provenance={
            "config": config.section,
            "collection": {
                "name": collection.name,
                "settings": collection.section,
                "files": collection.hashes,
            },
            "folds": bench.training.folds if any(recipe.learns for recipe in recipes) else [],
            "seed": config.protocol.seed,
            "versions": versions(),
        },
        formulas={Path(kind.label()).name: kind.description() for kind in kinds},
    )


def _subject(bench: Bench) -> Subject:
    collection, index, topics = bench.collection, bench.batch.index, bench.batch.topics

    def captions(ids: list[str]) -> list[str]:
        spelling_of = dict(zip(trec_form(index.ids), index.ids, strict=True))
        return [index.caption(spelling_of[id]) if id in spelling_of else "" for id in ids]

    return Subject(
        f"{collection.name}, {counted(len(index), 'document')}",
        collection.about.notice,
        dict(zip(trec_list(topics), topics.values(), strict=True)),
        captions,
        collection.reference(),
        " ".join(_protocol(bench)),
    )


def _protocol(bench: Bench) -> list[str]:
    config, sentences = bench.config, []
    if bench.train_topics:
        sentences.append(
            f"No system is scored on the {counted(len(bench.train_topics), 'training topic')}."
        )
    elif any(recipe.learns for recipe in config.systems.values()):
        sentences.append(
            f"Systems that learn do so by {len(bench.training.folds)}-fold cross-validation on "
            f"{config.measures[0]}, so no topic informs its own ranking."
        )
    if residual := config.protocol.residual:
        kept = len(bench.judge.judgments.topics) + len(bench.train_topics)
        emptied = len(bench.collection.judgments.topics) - kept
        sentences.append(
            f"Every system is scored on the residual collection, without the {residual.documents} "
            f"documents seen first, and without {counted(emptied, 'topic')} with no more to find."
        )
    return sentences
