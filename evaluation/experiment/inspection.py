"""What a collection holds, and what in it does not fit together."""

from dataclasses import dataclass

import numpy as np

from engine.errors import InputError, counted, some
from evaluation.data.ids import trec_list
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
    problems = []
    if empty := index.ids.filter(lengths == 0).to_list():
        problems.append(f"No terms in {counted(len(empty), 'document')}: {some(empty)}.")
    if collection.topic_files:
        facts["Topics"] = f"{len(collection.topics):,}"
    if collection.judgment_file:
        judgments = collection.judgments
        grades = zip(*np.unique(judgments.grade, return_counts=True), strict=True)
        facts["Judgments"] = (
            f"{len(judgments.grade):,}, on {counted(len(judgments.topics), 'topic')}"
        )
        facts["Grades"] = ", ".join(f"{grade:g} ({count:,})" for grade, count in grades)
        facts["Relevant per topic"] = _spread(np.bincount(judgments.topic, judgments.grade > 0))
    if collection.topic_files and collection.judgment_file:
        try:
            problems += collection.warnings()
        except InputError as error:
            problems.append(str(error))
        with_text = set(trec_list(collection.topics))
        if textless := [topic for topic in collection.judgments.topics if topic not in with_text]:
            problems.append(
                f"No text for {counted(len(textless), 'judged topic')}: {some(textless)}."
            )
    return Inspection(facts, problems)


def _spread(values: np.ndarray) -> str:
    return (
        f"mean {values.mean():,.1f}, median {np.median(values):,.0f}, "
        f"from {values.min():,.0f} to {values.max():,.0f}"
    )
