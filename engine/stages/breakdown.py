"""Why a system gives one document its score, at any rank.

The score is read from the system's own run for the whole topic. Ranking the document alone would
give another score wherever feedback or fusion looks at the other results.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from engine.index.run import Passage, Run
from engine.rankers.formula import Formula
from engine.rankers.special_cases import as_ranked
from engine.rankers.term_scores import TermScore, term_scores
from engine.stages.batch import Batch
from engine.stages.combination import Chosen, Combination
from engine.stages.contract import EVERY_RESULT, Step, System
from engine.stages.live import Live
from engine.stages.passages import Passages, every_passage
from engine.stages.reranking import Reranker
from engine.stages.retriever import QueryStep, Retriever
from engine.support.arrays import Bools

_NOT_RERANKED = "a document below the top ones keeps its place, and scores 1 less than the last"


@dataclass(frozen=True)
class Change:
    """A step that changed the numbers that a ranker reads, such as feedback or neighbours."""

    step: str
    settings: dict[str, Any]
    formula: list[str]


@dataclass(frozen=True)
class Breakdown:
    document: str
    score: float | None = None
    rank: int | None = None
    """From 1. Like the score, it is None if the system would not return it at any depth."""
    retrieved: bool = False
    """Whether the rank is within the system's depth."""
    parts: dict[str, float] = field(default_factory=dict)
    """They add up to the score: one for each term, or for each system that is combined."""
    method: str = ""
    """What gave the score: a ranker, a method of fusion, a reranker."""
    formula: list[str] = field(default_factory=list)
    """The method's, as `rankbench list` prints it."""
    settings: dict[str, Any] = field(default_factory=dict)
    terms: list[TermScore] = field(default_factory=list)
    """If the method is a `Formula`, its numbers for each term."""
    changes: list[Change] = field(default_factory=list)
    """Why a term has a boost, or a tf that is not its count. They are in the order of their use."""
    passage: Passage | None = None
    """The part of the document that was scored, if it was not the whole."""
    sources: dict[str, Breakdown] = field(default_factory=dict)
    """What the method started from: combined systems, summed passages or an earlier ranking."""


def breakdown(system: System, batch: Batch, document: str) -> Breakdown:
    """For a batch of one topic. The batch keeps its runs, so further documents cost little."""
    run = batch.run(system)
    retrieved = bool(_is_row_of(run, document).any())
    if not retrieved:
        system = in_full(system)
        run = batch.run(system)
    is_row = _is_row_of(run, document)
    if not is_row.any():
        return Breakdown(document)
    hit = run.keeping(is_row)
    parts = system.explained(batch, hit) or {"score": hit.scores}
    found = Breakdown(
        document,
        score=float(hit.scores[0]),
        rank=int(is_row.argmax()) + 1,
        retrieved=retrieved,
        parts={name: float(part[0]) for name, part in parts.items()},
        passage=hit[hit.topics[0]][0].passage,
    )
    return _with_method(found, system, batch, document)


def in_full(system: System) -> System:
    """With no limit on its depth, unless it asks another engine, which may have a limit."""
    if any(isinstance(each, Live) for each in system.all_systems()):
        return system
    return system.with_depth(EVERY_RESULT)


def _is_row_of(run: Run, document: str) -> Bools:
    return np.asarray(run.ids.gather(run.documents) == document, dtype=bool)


def _with_method(found: Breakdown, system: System, batch: Batch, id: str) -> Breakdown:
    """Passes through the steps, down to what gave the score. `id` may be a passage's."""
    if system.steps:
        step, rest = system.outermost
        changed = step.before(batch, rest)
        if isinstance(step, Passages):
            return _with_passages(found, step, rest, changed)
        if isinstance(step, QueryStep):
            change = Change(step.slot, step.settings(), step.description()[1:])
            found = replace(found, changes=[*found.changes, change])
        if type(step).after is Step.after:
            return _with_method(found, rest, changed, id)
        earlier = breakdown(rest, changed, id)
        found = replace(_described(found, step), sources={f"before {step.slot}": earlier})
        if isinstance(step, Reranker) and earlier.rank and earlier.rank > step.documents:
            return replace(found, formula=[_NOT_RERANKED])
        return found
    if isinstance(system, Retriever):
        return _with_terms(_described(found, system.ranker), system, batch, id)
    if isinstance(system, Chosen):
        (member,) = system.of.values()
        return _with_method(found, member.with_depth(system.depth), batch, id)
    if isinstance(system, Combination):
        batch = system.for_members(batch)
    sources = {name: breakdown(each, batch, id) for name, each in system.members().items()}
    method = getattr(system, system.method_field) if system.method_field else None
    described = _described(found, method) if method else replace(found, method=system.slot)
    return replace(described, sources=sources)


def _described(found: Breakdown, method: Any) -> Breakdown:
    _, *formula = method.description()
    return replace(found, method=method.label(), formula=formula, settings=method.parameters())


def _with_terms(found: Breakdown, system: Retriever, batch: Batch, id: str) -> Breakdown:
    if not isinstance(system.ranker, Formula):
        return found
    query = as_ranked(system.ranker, system.queries(batch), 0, batch.index.view)
    # A passage's id is not in order: d1#10 follows d1#9.
    number = query.view.ids.index_of(id)
    assert number is not None
    return replace(found, terms=term_scores(system.ranker, query, number))


def _with_passages(found: Breakdown, step: Passages, rest: System, divided: Batch) -> Breakdown:
    division = divided.division
    assert division is not None

    def own_passages(run: Run) -> Iterator[tuple[int, str]]:
        """Their rows in a run of passages, and their ids."""
        parents = division.ids.gather(division.parents[run.documents])
        rows = (parents == found.document).arg_true()
        return zip(rows, run.ids.gather(run.documents[rows]), strict=True)

    if step.score == "best":
        ((_, best),) = own_passages(divided.run(rest))
        return _with_method(found, rest, divided, best)
    prepared = rest.prepared(divided)
    every = every_passage(prepared, rest)
    parts = rest.score_parts(prepared, every) or {"score": every.scores}
    sources = {}
    for row, id in own_passages(every):
        own = {name: float(part[row]) for name, part in parts.items()}
        passage = Breakdown(id, float(every.scores[row]), row + 1, True, own)
        sources[id] = _with_method(passage, rest, divided, id)
    formula = ["the sum of its passages' scores"]
    return replace(found, method=step.slot, formula=formula, sources=sources)
