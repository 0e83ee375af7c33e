"""What each query term adds to one document's score, with the numbers that the formula read."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine.index.postings import Postings
from engine.index.queries import Queries
from engine.methods.user_code import blaming, is_built_in
from engine.rankers.arithmetic import Traced, arithmetic_of, traced
from engine.rankers.formula import Formula
from engine.rankers.proximity import Proximity
from engine.support.arrays import Floats

_OF_ONE_TEXT = ("tf", "length", "full_length", "distinct", "max_tf", "characters", "norm")
"""The statistics that a query has for itself, and not from the collection."""


class Factor(NamedTuple):
    value: float
    arithmetic: str
    """The formula with its numbers filled in, such as `2 * 2.2 / (2 + 1.2 * 0.9)`."""


@dataclass(frozen=True)
class TermScore:
    term: str
    score: float
    """`boost` times `query_weight` times `weight`."""
    boost: float
    """From query syntax, or a step such as feedback; otherwise 1."""
    query_weight: Factor
    weight: Factor
    statistics: dict[str, float]
    """qtf, tf, df and length; idf if the ranker has one; and whatever else the formula read."""


def term_scores(formula: Formula, query: Queries, document: int) -> list[TermScore]:
    """For one query, as the ranker gets it. The term that adds most comes first."""
    if isinstance(formula, Proximity):
        query = formula.with_pairs(query)
    with blaming(type(formula)), np.errstate(all="ignore"):
        scores = [_term_score(formula, query, entry, document) for entry in range(len(query.terms))]
    return sorted(scores, key=lambda each: -each.score)


def _term_score(formula: Formula, query: Queries, entry: int, document: int) -> TermScore:
    postings, row = _pair(query, entry, document)
    statistics = {
        "qtf": float(query.counts[entry]),
        "tf": float(postings.tf[row]),
        "df": float(postings.df[row]),
        "length": float(postings.length[row]),
    }
    q: Any = _OnePair(query.own_postings, entry, statistics, _name_in_query)
    d: Any = _OnePair(postings, row, statistics)
    # A user's method of that name could take anything.
    if is_built_in(type(formula)) and (idf := getattr(formula, "idf", None)):
        statistics["idf"] = _factor(idf(q)).value
    query_weight = _factor(formula.query_weight(q))
    if statistics["tf"]:
        weight = _factor(formula.weight(d))
    elif (absent := formula.absent_weight(d)) is not None:
        weight = _factor(traced(absent[0]) + traced(absent[1]))
    else:
        weight = _factor(0)
    boost = float(query.boosts[entry])
    score = boost * query_weight.value * weight.value
    term = query.names[int(query.terms[entry])]
    return TermScore(term, score, boost, query_weight, weight, statistics)


def _pair(query: Queries, entry: int, document: int) -> tuple[Postings, int]:
    """Postings that pair a query's term with the document, and the row in which they do."""
    ((number, _, own),) = query.view.by_shard(np.array([document]))
    shard, term = query.in_shard(number).shard, query.terms[entry : entry + 1]
    postings = Postings.of_terms(shard, term)
    rows = np.flatnonzero(postings.documents == own[0])
    if len(rows):
        return postings, int(rows[0])
    return Postings.absent(shard, term, own), 0


def _factor(value: ArrayLike) -> Factor:
    return Factor(float(np.asarray(value).item()), arithmetic_of(value).text)


def _name_in_query(statistic: str) -> str:
    if statistic == "tf":
        return "qtf"
    return f"query {statistic}" if statistic in _OF_ONE_TEXT else statistic


class _OnePair:
    """Stands in for `Postings`. It has only one of the rows, and notes each statistic it gives."""

    def __init__(
        self,
        postings: Postings,
        row: int,
        noted: dict[str, float],
        name_of: Callable[[str], str] = str,
    ) -> None:
        self._postings, self._row, self._noted, self._name_of = postings, row, noted, name_of
        self.documents = postings.documents[row : row + 1]

    def __getattr__(self, statistic: str) -> Any:
        value = getattr(self._postings, statistic)
        if isinstance(value, np.ndarray):
            return self._of_row(statistic, value)
        if isinstance(value, int | float):
            self._note(statistic, value)
        return value

    @property
    def fields(self) -> dict[str, _OnePair]:
        def in_field(field: str, postings: Postings) -> _OnePair:
            return _OnePair(postings, self._row, self._noted, lambda name: f"{name} of {field}")

        return {field: in_field(field, each) for field, each in self._postings.fields.items()}

    def norm(self, weight: Callable[[Postings], Floats]) -> Traced:
        return self._of_row("norm", self._postings.norm(weight))

    def _of_row(self, statistic: str, values: Floats) -> Traced:
        self._note(statistic, values[self._row])
        return traced(values[self._row])

    def _note(self, statistic: str, value: float) -> None:
        self._noted[self._name_of(statistic).replace("_", " ")] = float(value)
