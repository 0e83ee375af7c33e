"""Fusion: one ranking from those of several systems."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import BeforeValidator, Field, InstanceOf, NonNegativeFloat

from engine.methods.method import Method
from engine.methods.user_code import blaming
from engine.stages.candidates import Candidates
from engine.stages.combination import Combination
from engine.stages.contract import System
from engine.support.arrays import Floats, ratio
from engine.support.errors import InputError, some, suggestion


def _one_spelling(value: Any) -> str:
    letters = "".join(filter(str.isalpha, str(value or "none").lower()))
    return {"minmax": "min-max", "zscore": "z-score", "z": "z-score", "zmuv": "z-score"}.get(
        letters, letters
    )


class FusionMethod(Method):
    weights: dict[str, NonNegativeFloat] | tuple[NonNegativeFloat, ...] = Field(
        default={}, description="by system, or as a list; 1 by default"
    )

    @abstractmethod
    def votes(self, candidates: Candidates) -> Floats:
        """What each run gives each candidate, before weights: a row per run."""

    def parts(self, candidates: Candidates, names: list[str]) -> dict[str, Floats]:
        """The weighted votes, by the name of each run."""
        with blaming(type(self)):
            votes = np.asarray(self.votes(candidates), dtype=np.float64)
            if votes.shape != candidates.ranks.shape or not np.isfinite(votes).all():
                raise InputError("`votes` must give finite numbers, in the shape of `ranks`.")
        weights = self.weights_by_name(names)
        return {name: weights.get(name, 1) * row for name, row in zip(names, votes, strict=True)}

    def weights_by_name(self, names: list[str]) -> dict[str, float]:
        if isinstance(self.weights, tuple):
            if len(self.weights) != len(names):
                raise InputError(f"give a weight for each system in `of`: {some(names)}.")
            return dict(zip(names, self.weights, strict=True))
        for name in self.weights.keys() - set(names):
            raise InputError(f"'{name}' has a weight but is not fused. {suggestion(name, names)}")
        return self.weights


class ReciprocalRank(FusionMethod):
    """Reciprocal rank fusion (Cormack, Clarke and Büttcher, SIGIR 2009).

    sum, over the systems that return the document, of weight / (k + rank)
    """

    name: ClassVar[str] = "rrf"

    k: float = Field(default=60, ge=0, description="a larger k flattens the ranks")

    def votes(self, candidates: Candidates) -> Floats:
        return ratio(candidates.ranks > 0, self.k + candidates.ranks)


class Borda(FusionMethod):
    """Borda count (Aslam and Montague, SIGIR 2001).

    sum of weight * (C - rank + 1), where C documents are returned by any of the systems
    A system shares its remaining points evenly among the documents that it does not return.
    """

    name: ClassVar[str] = "borda"

    def votes(self, candidates: Candidates) -> Floats:
        most = np.diff(candidates.starts)[candidates.topic]
        leftover = (most - candidates.run_sizes + 1) / 2
        points: Floats = np.where(candidates.ranks > 0, most - candidates.ranks + 1, leftover)
        return points


class CombSum(FusionMethod):
    """CombSUM (Fox and Shaw, TREC-2, 1993).

    sum of weight * normalised score
    A system that does not return the document gives it 0, or its lowest score if that is less.
    """

    name: ClassVar[str] = "combsum"

    normalise: Annotated[Literal["min-max", "z-score", "none"], BeforeValidator(_one_spelling)] = (
        Field(default="min-max", description="min-max, z-score or none, for each system and topic")
    )

    def votes(self, candidates: Candidates) -> Floats:
        scores = candidates.scores(self.normalise)
        if not (scores < 0).any():
            return scores
        return np.where(candidates.ranks > 0, scores, candidates.floors(self.normalise))


class WeightedSum(CombSum):
    """A weighted sum of scores: combsum, under the name by which it is known with weights.

    sum of weight * normalised score
    """

    name: ClassVar[str] = "wsum"


class CombMnz(CombSum):
    """CombMNZ (Fox and Shaw, TREC-2, 1993).

    combsum * the number of systems that return the document
    A system's scores are first raised until none is below 0.
    """

    name: ClassVar[str] = "combmnz"

    def votes(self, candidates: Candidates) -> Floats:
        raised = super().votes(candidates) - candidates.floors(self.normalise)
        return np.asarray(raised * (candidates.ranks > 0).sum(axis=0))


class Fusion(Combination):
    """Merges the rankings of the systems in `of`."""

    slot: ClassVar[str] = "fuse"
    method_field: ClassVar[str] = "method"

    method: InstanceOf[FusionMethod]

    def __init__(self, of: Mapping[str, System], method: FusionMethod, **keys: Any) -> None:
        by_name = method.model_copy(update={"weights": method.weights_by_name(list(of))})
        keys |= {"of": dict(of), "method": by_name}
        super().__init__(**keys)

    def parts(self, candidates: Candidates) -> dict[str, Floats]:
        return self.method.parts(candidates, list(self.of))
