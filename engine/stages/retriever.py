"""The basic system, which is a ranker and an analysis, and the steps that change its queries."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from pydantic import Field, InstanceOf

from engine.index.corpus import DEFAULT_ANALYSIS
from engine.index.queries import Queries
from engine.index.run import Run
from engine.rankers.bm25 import BM25
from engine.rankers.contract import Ranker
from engine.rankers.special_cases import as_ranked, ranked
from engine.stages.batch import Batch
from engine.stages.contract import Place, Step, System
from engine.support.arrays import Floats
from engine.support.errors import InputError
from engine.text.analysis import Analysis

DEFAULT_RANKER = BM25()


class Retriever(System):
    """Searches the index with a ranker, whose parameters go beside its name."""

    slot: ClassVar[str] = "ranker"
    method_field: ClassVar[str] = "ranker"

    ranker: InstanceOf[Ranker] = DEFAULT_RANKER
    analysis: Analysis = Field(
        default=DEFAULT_ANALYSIS, description="changes to the experiment's analysis"
    )
    syntax: bool = Field(default=False, description="read the topics as query syntax")

    def __init__(
        self,
        ranker: Ranker = DEFAULT_RANKER,
        analysis: Analysis = DEFAULT_ANALYSIS,
        expansion: Any = None,
        feedback: Any = None,
        **keys: Any,
    ) -> None:
        steps = {"expansion": expansion, "feedback": feedback}
        keys |= {slot: step for slot, step in steps.items() if step is not None}
        super().__init__(ranker=ranker, analysis=analysis, **keys)

    @property
    def needs_documents(self) -> bool:
        return True

    def check_installed(self) -> None:
        self.analysis.check_installed()

    def analyses(self) -> list[Analysis]:
        return [self.analysis]

    def retrieve(self, batch: Batch, depth: int) -> Run:
        queries = self.queries(batch)

        def rank(deep: int) -> Run:
            views, threads = batch.view, batch.threads
            if not queries.topics or (batch.division is None and not batch.filters):
                return ranked(self.ranker, queries, views, deep, threads)
            runs = [
                ranked(
                    self.ranker, replace(queries.only(numbers), scope=scope), views, deep, threads
                )
                for scope, numbers in batch.scopes()
            ]
            return runs[0] if len(runs) == 1 else Run.joined(runs, queries.topics)

        return batch.unhidden(rank, depth)

    def queries(self, batch: Batch) -> Queries:
        """As the ranker gets them."""
        if batch.changed_queries is None:
            return self._as_given(batch)
        return batch.changed_queries

    def _as_given(self, batch: Batch) -> Queries:
        has_syntax = self.syntax if batch.syntax is None else batch.syntax
        if has_syntax:
            return batch.parsed_queries(self.analysis, self.ranker.needs_all_words)
        return batch.queries(self.analysis)

    def score_parts(self, batch: Batch, run: Run) -> dict[str, Floats]:
        query = as_ranked(self.ranker, self.queries(batch), 0, batch.index.view)
        return self.ranker.explain(query, run.documents)

    def own_readings(self, batch: Batch) -> list[tuple[Ranker, Queries]]:
        return [(self.ranker, self._as_given(batch))]

    def added_terms(self, batch: Batch) -> dict[str, float]:
        final = self.queries(batch)
        new = np.flatnonzero(~np.isin(final.terms, self._as_given(batch).terms))
        new = new[np.argsort(-final.boosts[new], kind="stable")]
        return dict(
            zip(final.names.gather(final.terms[new]), final.boosts[new].tolist(), strict=True)
        )


class QueryStep(Step):
    """A step that changes the terms of a retriever's queries, or their weights."""

    place: ClassVar[Place] = Place.TERMS

    @abstractmethod
    def changed_queries(self, queries: Queries, batch: Batch, rest: Retriever) -> Queries: ...

    def check(self, rest: System) -> None:
        if not isinstance(rest, Retriever):
            raise InputError(f"`{self.slot}` goes with a `ranker`, and not with `{rest.slot}`.")
        if not rest.ranker.weighs_terms:
            raise InputError(f"{rest.ranker.label()} weighs no terms, so it takes no {self.slot}.")

    def before(self, batch: Batch, rest: System) -> Batch:
        assert isinstance(rest, Retriever)
        queries = self.changed_queries(rest.queries(batch), batch, rest)
        return batch.with_queries(queries, maker=_Maker(self, rest))


@dataclass(frozen=True, eq=False)
class _Maker:
    """Equal for steps that make equal queries, so that the steps after them can share work.

    The key takes a while to work out, and is needed only if there are such steps.
    """

    step: Step
    rest: Retriever

    @cached_property
    def _key(self) -> str:
        return self.rest.changed(steps=(self.step,), depth=1).key

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Maker) and self._key == other._key
