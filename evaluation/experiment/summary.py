"""Puts an experiment's results together, with what it takes to get them again."""

from pathlib import Path
from typing import Any

from engine.methods.calls import Call
from engine.methods.method import as_setting
from engine.stages.contract import System
from engine.support.errors import counted
from engine.support.hashes import versions
from engine.support.ids import trec_form
from engine.text.matching import trec_list
from evaluation.collection.collection import Collection
from evaluation.collection.in_memory import is_data
from evaluation.config.config import Config
from evaluation.experiment.experiment import Experiment
from evaluation.results.results import Results
from evaluation.scoring.bounds import Provisional
from evaluation.scoring.model_labels import labels_of
from evaluation.scoring.standings import Description, SystemResult

_MAY_BE_DATA = ("documents", "topics", "judgments", "data", "run")


def results_of(
    experiment: Experiment, systems: dict[str, SystemResult], warnings: list[str]
) -> Results:
    config, pending = experiment.config, experiment.collection.pending
    complaints = [each.complaint(systems[each.system]) for each in config.expectations]
    unfinished = Provisional(len(pending), len(config.pool.grades) - 1) if pending else None
    return Results(
        config.measures,
        systems,
        config.baseline,
        config.statistics,
        _subject(experiment),
        warnings,
        unmet=list(filter(None, complaints)),
        provenance=_provenance(experiment),
        formulas=_formulas(config),
        provisional=labels_of(config.collection.derivation_of_judgments) or unfinished,
        further_baselines=config.baselines[1:],
    )


def _formulas(config: Config) -> dict[str, list[str]]:
    formulas = {}
    for method in (method for example in config.examples for method in example.methods()):
        if isinstance(method, Call):
            formulas[Path(method.call.reference).name] = method.call.description()
        elif not isinstance(method, System):
            formulas[Path(method.label()).name] = method.description()
    return formulas


def _provenance(experiment: Experiment) -> dict[str, Any]:
    config, collection = experiment.config, experiment.collection
    learns = any(definition.learns for definition in config.systems.values())
    methods = [method for example in config.examples for method in example.methods()]
    return {
        "config": _without_data(config.section),
        "collection": {
            "name": collection.name,
            "settings": _without_data(collection.section),
            "files": collection.hashes,
        },
        "code": {file: hash for each in config.references for file, hash in each.sources.items()},
        "files": {str(each): each.digest for each in config.references if each.kind == "file"},
        "methods": [
            {"method": label, "depends_on": fingerprint}
            for label, fingerprint in {
                repr(each.fingerprint()): (each.label(), each.fingerprint()) for each in methods
            }.values()
            if fingerprint
        ],
        "folds": experiment.training_set.folds if learns and not config.train_on else [],
        "train_on": {each.collection.name: each.collection.hashes for each in config.train_on},
        "seed": config.protocol.seed,
        "versions": versions(),
    }


def _without_data(keys: dict[str, Any]) -> dict[str, Any]:
    """As plain data. Records that Python gave are named, and not written out."""
    plain: dict[str, Any] = {}
    for key, value in keys.items():
        if key in _MAY_BE_DATA and isinstance(value, dict | list) and is_data(value):
            plain[key] = "<in memory>"
        else:
            plain[key] = _without_data(value) if isinstance(value, dict) else as_setting(value)
    return plain


def title_of(collection: Collection) -> str:
    if collection.document_files is None:
        return collection.name
    return f"{collection.name}, {counted(len(collection.index), 'document')}"


def _subject(experiment: Experiment) -> Description:
    collection, index, topics = (
        experiment.collection,
        experiment.batch.index,
        experiment.batch.topics,
    )

    def captions(ids: list[str]) -> list[str]:
        forms = trec_form(index.ids)
        is_shown = forms.is_in(ids)
        spelling_of = dict(zip(forms.filter(is_shown), index.ids.filter(is_shown), strict=True))
        return [index.caption(spelling_of[id]) if id in spelling_of else "" for id in ids]

    return Description(
        title_of(collection),
        collection.notice,
        dict(zip(trec_list(topics), topics.values(), strict=True)),
        captions,
        collection.reference(),
        " ".join(_protocol(experiment)),
        ["rankbench", "explain", *arguments] if (arguments := experiment.config.arguments) else [],
    )


def _protocol(experiment: Experiment) -> list[str]:
    config, sentences = experiment.config, []
    if experiment.train_topics:
        training_topics = counted(len(experiment.train_topics), "training topic")
        sentences.append(f"No system is scored on the {training_topics}.")
    elif config.train_on:
        names = ", ".join(each.collection.name for each in config.train_on)
        sentences.append(f"Systems that learn do so on {names} alone.")
    elif any(definition.learns for definition in config.systems.values()):
        if (folds := len(experiment.training_set.folds)) == 1:
            sentences.append("With one judged topic, systems that learn are scored untrained.")
        else:
            sentences.append(
                f"Systems that learn do so by {folds}-fold "
                f"cross-validation on {config.measures[0]}, so no topic informs its own ranking."
            )
    if residual := config.protocol.residual:
        kept = len(experiment.grader.judgments.topics) + len(experiment.train_topics)
        emptied = len(experiment.collection.judgments.topics) - kept
        sentences.append(
            f"Every system is scored on the residual collection, without the {residual.documents} "
            f"documents seen first, and without {counted(emptied, 'topic')} with no more to find."
        )
    return sentences
