"""What a collection holds, and what in it does not fit together."""

from dataclasses import dataclass

import numpy as np

from engine.errors import InputError, counted
from evaluation.experiment import checks
from evaluation.experiment.collection import Collection

_COMMON_TERMS = 10


@dataclass(frozen=True)
class Inspection:
    facts: dict[str, str]
    problems: list[str]


def inspect_collection(collection: Collection) -> Inspection:
    """Terms and lengths are those of the default analysis."""
    index = collection.index
    view = index.view()
    lengths = view.bags.length
    common = np.argsort(-view.lists.cf, kind="stable")[:_COMMON_TERMS]
    facts = {
        "Documents": f"{len(index):,}",
        "Fields": ", ".join(index.fields),
        "Terms": f"{view.bags.total_length:,.0f}, of which {len(view.terms):,} distinct",
        "Terms per document": _spread(lengths),
        "Most common terms": ", ".join(
            f"{view.terms[int(t)]} ({view.lists.cf[t]:,.0f})" for t in common
        ),
    }
    if collection.topics:
        facts["Topics"] = f"{len(collection.topics):,}"
    if collection.judgments_so_far:
        judgments = collection.judgments
        grades = zip(*np.unique(judgments.grade, return_counts=True), strict=True)
        facts["Judgments"] = (
            f"{len(judgments.grade):,}, on {counted(len(judgments.topics), 'topic')}"
        )
        facts["Grades"] = ", ".join(f"{grade:g} ({count:,})" for grade, count in grades)
        facts["Relevant per topic"] = _spread(np.bincount(judgments.topic, judgments.grade > 0))
    problems = []
    try:
        problems += checks.document_warnings(collection, most_files=len(collection.built.skipped))
        if collection.topics and collection.judgments_so_far:
            problems += checks.judgment_warnings(collection)
    except InputError as error:
        problems.append(f"`run` would stop here: {error}")
    return Inspection(facts, problems)


def _spread(values: np.ndarray) -> str:
    return (
        f"mean {values.mean():,.1f}, median {np.median(values):,.0f}, "
        f"from {values.min():,.0f} to {values.max():,.0f}"
    )
