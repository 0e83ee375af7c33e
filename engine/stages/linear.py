"""Learning a weighted sum of other systems' scores."""

from collections.abc import Mapping, Sequence
from typing import Annotated, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import Field, NonNegativeFloat
lazy from scipy.optimize import minimize

from engine.stages.candidates import Candidates
from engine.stages.contract import Examples
from engine.stages.learned import Learner
from engine.support.arrays import Floats, Ints, owners, starts_of, totals
from engine.support.errors import InputError, some, suggestion

Mix = Annotated[dict[str, NonNegativeFloat], Field(min_length=1)]
_LEAST_WEIGHT = 0.03
"""A system with a smaller share changes few ranks, and is not worth its time."""
_SHARPNESS_AT_FIRST, _MOST_SHARPNESS = 4.0, 100.0
_DECIMALS = 3


class _Lists(NamedTuple):
    """Some candidates of each topic. Topic i has those from `starts[i]` to `starts[i + 1]`."""

    starts: Ints
    scores: Floats
    """A row for each system."""
    targets: Floats
    """Each topic's relevant candidates share 1."""


class Linear(Learner):
    """A listwise linear mix (ListNet; Cao et al., ICML 2007) that shrinks towards given weights.

    sum of weight * min-max score; the weights are at least 0, and add up to 1
    They minimise the cross-entropy between the softmax of each topic's scores and its relevant
    documents, plus shrink * the squared distance from the given weights.
    """

    name: ClassVar[str] = "linear"
    works_untrained: ClassVar[bool] = True

    weights: Mix | None = Field(
        default=None, description="one for each system, to shrink towards; by default, equal"
    )
    alternatives: tuple[Mix, ...] | None = Field(
        default=None, description="other such weights; those that suit the topics best are used"
    )
    shrink: float = Field(default=20, ge=0, description="a larger one needs more topics to move")
    candidates: int = Field(
        default=100, ge=2, le=10_000, description="each topic's top documents to train on"
    )
    trained: bool = Field(default=False, description="use `weights` as they are, as in winner.yaml")

    @property
    def learns(self) -> bool:
        return not self.trained

    def check(self, names: list[str]) -> None:
        mixes = [mix for mix in [self.weights, *(self.alternatives or ())] if mix]
        for mix in mixes:
            for name in mix.keys() - set(names):
                raise InputError(
                    f"'{name}' has a weight but is not in `of`. {suggestion(name, names)}"
                )
            if not any(mix.values()):
                raise InputError("at least one weight must be above 0.")
        # A fusion gives such a system 1, and here it would get 0, so neither is assumed.
        unweighted = [name for name in names if not any(name in mix for mix in mixes)]
        if self.weights and unweighted:
            raise InputError(f"`weights` lacks {some(unweighted)}. Give each a weight, even if 0.")

    def needed(self, names: list[str]) -> list[str]:
        return [name for name in names if not self.weights or self.weights.get(name)]

    def shares(self, candidates: Candidates, names: list[str]) -> dict[str, Floats]:
        weights = _as_shares(self.weights, names)
        return dict(zip(names, weights[:, None] * candidates.scores("min-max"), strict=True))

    def fitted(
        self, candidates: Sequence[Candidates], examples: Sequence[Examples], names: list[str]
    ) -> Self:
        given = [_as_shares(mix, names) for mix in [self.weights, *(self.alternatives or ())]]
        lists = self._lists(candidates, examples, np.mean(given, axis=0))
        weights = given[0]
        if len(lists.targets):
            weights, _ = min((self._fit(lists, each) for each in given), key=lambda fit: fit[1])
            weights[weights < min(_LEAST_WEIGHT, weights.max())] = 0
        # Rounded, so that they can be read, and do not depend on the last bits of a sum.
        shares = (weights / weights.sum()).round(_DECIMALS).tolist()
        learnt = {name: share for name, share in zip(names, shares, strict=True) if share}
        return self.model_copy(update={"weights": learnt, "alternatives": None, "trained": True})

    def _lists(
        self, candidates: Sequence[Candidates], examples: Sequence[Examples], weights: Floats
    ) -> _Lists:
        """The top candidates under these weights, for each topic that has a relevant one there."""
        sizes, scores, targets = [], [], []
        for each, known in zip(candidates, examples, strict=True):
            table = each.scores("min-max")
            top = each.best((weights[:, None] * table).sum(axis=0), self.candidates)
            topic = each.topic[top]
            is_relevant = known.grades(topic, each.ids.gather(each.documents[top])) > 0
            relevant_in_topic = totals(topic, is_relevant, len(known.is_training))[topic]
            kept = relevant_in_topic > 0
            sizes.append(np.unique(topic[kept], return_counts=True)[1])
            scores.append(table[:, top[kept]])
            targets.append(is_relevant[kept] / relevant_in_topic[kept])
        return _Lists(starts_of(np.concatenate(sizes)), np.hstack(scores), np.concatenate(targets))

    def _fit(self, lists: _Lists, given: Floats) -> tuple[Floats, float]:
        """The best weights near the given ones, as shares, and their loss.

        The softmax gets the scores times a sharpness, which is learnt too. It changes no ranking,
        so the weights are free to stay as they are if they already rank well.
        """
        topic = owners(lists.starts)

        def loss_and_gradient(unknowns: Floats) -> tuple[float, Floats]:
            weights, sharpness = unknowns[:-1], unknowns[-1]
            # Not `@`, whose threads take longer to start than these sums do.
            mixed = np.einsum("s,sc->c", weights, lists.scores)
            logits = sharpness * mixed
            logits -= np.maximum.reduceat(logits, lists.starts[:-1])[topic]
            log_softmax = logits - np.log(np.add.reduceat(np.exp(logits), lists.starts[:-1]))[topic]
            entropy = -np.sum(lists.targets * log_softmax)
            errors = np.exp(log_softmax) - lists.targets
            by_weight = sharpness * np.einsum("sc,c->s", lists.scores, errors)
            by_weight += 2 * self.shrink * (weights - given)
            loss = entropy + self.shrink * np.sum((weights - given) ** 2)
            return float(loss), np.append(by_weight, np.sum(mixed * errors))

        bounds = [(0, None)] * len(given) + [(0, _MOST_SHARPNESS)]
        start = np.append(given, _SHARPNESS_AT_FIRST)
        best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds)
        weights = best.x[:-1]
        return (weights / weights.sum() if weights.any() else given.copy()), float(best.fun)


def _as_shares(mix: Mapping[str, float] | None, names: list[str]) -> Floats:
    weights = np.array([mix.get(name, 0) if mix else 1 for name in names], dtype=np.float64)
    return np.asarray(weights / weights.sum())
