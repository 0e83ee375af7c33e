"""What a collection holds, and what in it does not fit together."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from engine.formats.outputs import is_index_or_cache
from engine.index.corpus import DEFAULT_ANALYSIS
from engine.search.index import Index
from engine.support.errors import InputError, counted
from engine.text.analysis import Analysis
from evaluation.collection import checks
from evaluation.collection.collection import Collection
from evaluation.collection.lookup import config_file, load_collection
from evaluation.config.config import Config
from evaluation.data.judgments import Judgments
from evaluation.data.sections import Section
from evaluation.experiment.pooling import unjudged_pairs
from evaluation.results import saved
from evaluation.setup.contents import Contents

_COMMON_TERMS = 10


@dataclass(frozen=True)
class Summary:
    heading: str
    counts: dict[str, Any]
    facts: dict[str, str]
    problems: list[str]


@dataclass(frozen=True)
class Inspection:
    collection: Collection
    config: Config | None
    analysis: Analysis

    @cached_property
    def contents(self) -> Contents:
        if self.collection.document_files is None:
            raise InputError(f"{self.collection.name} has no `documents` to look into.")
        return Contents(self.collection.index, self.analysis)

    def summary(self) -> Summary:
        collection, config = self.collection, self.config
        if collection.document_files is None:
            facts = {"Documents": "none; only live engines and finished runs can be scored"}
        else:
            facts = _document_facts(self.contents)
        if collection.topics:
            facts["Topics"] = f"{len(collection.topics):,}"
        if judgments := collection.judgments_so_far:
            level = getattr(config.measures[0], "rel", None) if config else None
            facts |= _judgment_facts(judgments, level)
        if made := collection.browser_judgments:
            facts["From the browser"] = counted(len(made), "grade")
        if excluded := collection.excluded.height:
            facts["Excluded"] = f"{counted(excluded, 'document')}, each from one topic's ranking"
        problems = []
        try:
            problems += checks.document_warnings(collection, most_files=None)
            if config and collection.topics_under_way:
                pending = tuple(unjudged_pairs(config, collection.topics_under_way))
                facts["Left to judge"] = f"{len(pending):,}"
                if collection.can_be_scored:
                    problems += checks.judgment_warnings(collection.refreshed(pending=pending))
            elif judgments and (config or collection.topics):
                problems += checks.judgment_warnings(collection)
        except InputError as error:
            problems.append(f"`run` would stop here: {error}")
        about = [f"{collection.name}.", collection.about.description, collection.notice]
        counts = self.contents.counts() if collection.document_files else {}
        return Summary(" ".join(filter(None, about)), counts, facts, problems)


def inspections(
    name: str, replacement: str | None, system: str | None, changes: Mapping[str, str]
) -> list[Inspection]:
    """Of a collection, an index or a saved folder, or of each collection in a config.

    `replacement` is as `run`'s --collection. The analysis is the system's, with `changes`.
    """
    configs = []
    if (folder := saved.saved_folder(Path(name))) and not replacement:
        configs = [Config.load(folder / saved.CONFIG, _of_index(folder / saved.INDEX, name))]
    elif path := config_file(name):
        configs = Config.load_each(path, replacement)
    if configs:
        return [
            Inspection(config.collection, config, _changed(_analysis_of(config, system), changes))
            for config in configs
        ]
    if replacement or system:
        flag = "--collection" if replacement else "--system"
        raise InputError(f"{flag} goes with a config, and {name} lists no systems.")
    is_index = is_index_or_cache(Path(name))
    collection = _of_index(Path(name), name) if is_index else load_collection(name)
    return [Inspection(collection, None, _changed(DEFAULT_ANALYSIS, changes))]


def _of_index(folder: Path, name: str) -> Collection:
    return replace(load_collection({"documents": Index.open(folder)}), name=name)


def _analysis_of(config: Config, name: str | None) -> Analysis:
    """By default the baseline's or, if that is an outside run, the next system's."""
    for each in [name] if name else [config.baseline, *config.systems]:
        for example in config.definition(each).examples():
            if analyses := example.analyses():
                return analyses[0]
    if name:
        raise InputError(f"'{name}' has no ranker, and so no analysis.")
    return DEFAULT_ANALYSIS


def _changed(analysis: Analysis, changes: Mapping[str, str]) -> Analysis:
    changed = Section.of(dict(analysis) | dict(changes), "the analysis", Path()).parse(Analysis)
    changed.check_installed()
    return changed


def _document_facts(contents: Contents) -> dict[str, str]:
    index, analysis, counts = contents.index, contents.analysis, contents.counts()
    stopwords = analysis.stopwords
    if not isinstance(stopwords, str):
        stopwords = counted(len(stopwords), "word")
    common = contents.vocabulary.head(_COMMON_TERMS).select("term", "cf").rows()
    once = counted(counts["words_once"], "word"), counted(counts["terms_once"], "term")
    facts = {
        "Documents": f"{len(index):,}",
        "Fields": ", ".join(index.fields),
        "Analysis": (
            f"language: {analysis.language}, stopwords: {stopwords}, stemmer: {analysis.stemmer}"
        ),
        "Words": f"{counts['words']:,}, of which {counts['distinct_words']:,} distinct",
        "Terms": f"{counts['terms']:,}, of which {counts['distinct_terms']:,} distinct",
        "Occur only once": ", ".join(once),
        "Postings": f"{counts['postings']:,}",
        "Terms per document": _spread(index.view(analysis).length),
        "Most common terms": ", ".join(f"{term} ({cf:,})" for term, cf in common),
    }
    if zipf := contents.zipf:
        facts["Zipf's law"] = f"cf = {zipf.factor:,.1f} * rank ^ {zipf.exponent:z.2f}"
    if heaps := contents.heaps:
        facts["Heaps' law"] = (
            f"distinct terms = {heaps.factor:,.1f} * terms ^ {heaps.exponent:z.2f}"
        )
    return facts


def _judgment_facts(judgments: Judgments, level: float | None) -> dict[str, str]:
    grades = zip(*np.unique(judgments.grade, return_counts=True), strict=True)
    is_relevant = judgments.grade > 0 if level is None else judgments.grade >= level
    return {
        "Judgments": f"{len(judgments.grade):,}, on {counted(len(judgments.topics), 'topic')}",
        "Grades": ", ".join(f"{grade:g} ({count:,})" for grade, count in grades),
        "Relevant per topic": _spread(np.bincount(judgments.topic, is_relevant)),
    }


def _spread(values: np.ndarray) -> str:
    return (
        f"mean {values.mean():,.1f}, median {np.median(values):,.0f}, "
        f"from {values.min():,.0f} to {values.max():,.0f}"
    )
