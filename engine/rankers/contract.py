"""What every ranker is: typed settings, and a way to turn queries into a run."""

import inspect
from abc import abstractmethod
from dataclasses import replace
from functools import cache, partial
from typing import ClassVar

import numpy as np
from pydantic import BaseModel, ConfigDict

from engine.arrays import Ints
from engine.discovery import named_subclasses
from engine.queries import Queries
from engine.run import Run
from engine.view import View


class Ranker(BaseModel):
    """Its fields are its parameters, and its docstring is what `rankbench list rankers` shows."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    name: ClassVar[str]

    @classmethod
    def description(cls) -> list[str]:
        """A line on what it is, then the lines of its formula."""
        return [line for line in inspect.cleandoc(cls.__doc__ or "").splitlines() if line]

    @abstractmethod
    def rank(self, view: View, queries: Queries, depth: int, threads: int | None) -> Run:
        """At most `depth` documents per query, in the order that `Run` describes."""


class SetRanker(Ranker):
    """Returns a set, not a ranking: every match scores 1."""

    @abstractmethod
    def matches(self, view: View, queries: Queries, query: int) -> Ints:
        """All the documents that one query matches, in ascending order."""

    def rank(self, view: View, queries: Queries, depth: int, threads: int | None) -> Run:
        matches = partial(self.matches, view, queries)
        # The copy lets go of the full set before the next query makes its own.
        shown = [matches(query)[::-1][:depth].astype(np.int32) for query in range(len(queries))]
        rankings = [(documents, np.ones(len(documents))) for documents in shown]
        return replace(Run.of_lists(queries.topics, rankings, view.ids), matches=matches)


@cache
def rankers() -> dict[str, type[Ranker]]:
    return dict(sorted(named_subclasses(Ranker, "engine.rankers").items()))
