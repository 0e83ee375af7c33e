"""Learning to rank with boosted trees."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field, PlainValidator
lazy import lightgbm

from engine.formats.files import read_text
from engine.methods.method import AS_TEXT
from engine.methods.references import Reference, located
from engine.stages.candidates import Candidates
from engine.stages.contract import Examples
from engine.stages.learned import Learner
from engine.support.arrays import Floats, Ints, ratio
from engine.support.errors import InputError
from engine.support.extras import require_extra
from engine.support.hashes import library_versions

_MOST_CANDIDATES = 10_000
"""LightGBM's limit for one topic."""


def _saved_model(value: Any) -> Reference:
    if isinstance(value, Reference):
        return value
    if not (path := located(str(value))).is_file():
        raise InputError(f"there is no file at {path}.")
    text = read_text(path)
    # LightGBM trusts the sizes that a model states, and crashes on one that is cut short.
    sizes = re.search(r"^tree_sizes=([\d ]*)\n\n(.*)^end of trees$", text, re.M | re.S)
    is_whole = sizes and sum(map(int, sizes[1].split())) == len(sizes[2].encode())
    if not is_whole or "\nend of parameters" not in text:
        raise InputError(f"{path} is not a whole model of LightGBM's. Run the experiment again.")
    return Reference(text, "content")


class LambdaMart(Learner):
    """LambdaMART (Burges, 2010), by LightGBM.

    mean of the systems' z-scores + boosted trees over each system's z-score and reciprocal rank
    """

    name: ClassVar[str] = "lambdamart"

    trees: int = Field(default=100, ge=1, le=10_000, description="rounds of boosting")
    leaves: int = Field(default=7, ge=2, le=1024, description="leaves per tree")
    learning_rate: float = Field(default=0.03, gt=0, le=1, description="each tree's share")
    candidates: int = Field(
        default=100, ge=1, le=1000, description="each system's top documents to train on"
    )
    model: Annotated[Reference, PlainValidator(_saved_model), AS_TEXT] | None = Field(
        default=None, description="a saved model's file, as in winner.yaml"
    )

    @property
    def learns(self) -> bool:
        return self.model is None

    def check_installed(self) -> None:
        require_extra("ltr", "lightgbm", "Learning to rank")

    def fingerprint(self) -> Any:
        return library_versions("lightgbm")

    def _training_rows(
        self, candidates: Candidates, examples: Examples
    ) -> tuple[Floats, Floats, Floats, Ints]:
        """Their features, starting scores and grades, and how many each topic has."""
        is_high = ((candidates.ranks > 0) & (candidates.ranks <= self.candidates)).any(axis=0)
        rows = np.flatnonzero(is_high & examples.is_training[candidates.topic])
        topic = candidates.topic[rows]
        grades = examples.grades(topic, candidates.ids.gather(candidates.documents[rows]))
        sizes = np.unique(topic, return_counts=True)[1]
        return _features(candidates)[rows], _starting_scores(candidates)[rows], grades, sizes

    def fitted(
        self, candidates: Sequence[Candidates], examples: Sequence[Examples], names: list[str]
    ) -> Self:
        by_collection = map(self._training_rows, candidates, examples, strict=True)
        features, starting, grades, sizes = map(np.concatenate, zip(*by_collection, strict=True))
        if not len(sizes):
            raise InputError("The systems return nothing for the training topics to learn from.")
        if sizes.max() > _MOST_CANDIDATES:
            raise InputError(
                f"A topic has {sizes.max():,} candidates, and LambdaMART's limit is "
                f"{_MOST_CANDIDATES:,}. Lower `candidates`."
            )
        gains, labels = np.unique(np.append(np.maximum(grades, 0), 0), return_inverse=True)
        parameters: dict[str, Any] = {
            "objective": "lambdarank",
            "label_gain": gains.tolist(),
            "num_leaves": self.leaves,
            "learning_rate": self.learning_rate,
            "seed": examples[0].seed,
            "deterministic": True,
            "force_row_wise": True,
            "num_threads": 1,
            "verbosity": -1,
        }
        data = lightgbm.Dataset(
            features,
            labels[:-1],
            group=sizes,
            init_score=starting,
            params={"feature_pre_filter": False, "verbosity": -1},
        )
        text = lightgbm.train(parameters, data, self.trees).model_to_string()
        return self.model_copy(update={"model": Reference(text, "content")})

    def scores(self, candidates: Candidates, names: list[str]) -> Floats:
        corrections = self._predict(candidates, by_feature=False)
        return np.asarray(_starting_scores(candidates) + corrections)

    def shares(self, candidates: Candidates, names: list[str]) -> dict[str, Floats]:
        count, by_feature = len(candidates.ranks), self._predict(candidates, by_feature=True).T
        by_system = candidates.scores("z-score") / count + by_feature[:count] + by_feature[count:-1]
        return dict(zip(names, by_system, strict=True)) | {"(constant)": by_feature[-1]}

    def _predict(self, candidates: Candidates, by_feature: bool) -> Any:
        if self.model is None:
            raise InputError("LambdaMART has no model until an experiment has trained one.")
        count = 2 * len(candidates.ranks)
        if not len(candidates.documents):
            return np.zeros((0, count + 1) if by_feature else 0)
        return _booster(self.model, count).predict(_features(candidates), pred_contrib=by_feature)


def _features(candidates: Candidates) -> Floats:
    """A row per candidate: each system's z-score, and then each one's reciprocal rank."""
    return np.vstack([candidates.scores("z-score"), ratio(1, candidates.ranks)]).T


def _starting_scores(candidates: Candidates) -> Floats:
    """Trees correct this and do not start from nothing, so few topics are enough."""
    return np.asarray(candidates.scores("z-score").mean(axis=0))


@lru_cache(maxsize=8)
def _booster(model: str, feature_count: int) -> Any:
    try:
        booster = lightgbm.Booster(model_str=str(model))
    except lightgbm.basic.LightGBMError as error:
        raise InputError(f"The model is not one of LightGBM's: {error}") from None
    if booster.num_feature() != feature_count:
        raise InputError(f"The model was trained on {booster.num_feature() // 2} systems.")
    return booster
