import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import (
    BM25,
    TFIDF,
    Borda,
    CombMnz,
    CombSum,
    Dirichlet,
    Fusion,
    ReciprocalRank,
    Retriever,
)
from evaluation import fuse

WEIGHTS = {"a": 0.7, "b": 0.2, "c": 0.1}


@pytest.mark.parametrize(
    ("ours", "norm", "method", "parameters"),
    [
        (ReciprocalRank(k=10), None, "rrf", {"k": 10}),
        (Borda(), None, "bordafuse", None),
        (CombSum(), "min-max", "sum", None),
        (CombMnz(), "min-max", "mnz", None),
        (
            CombSum(normalise="zscore", weights=WEIGHTS),
            "zmuv",
            "wsum",
            {"weights": list(WEIGHTS.values())},
        ),
    ],
)
def test_fusion_scores_as_ranx_does(index_of, ours, norm, method, parameters):
    random = np.random.default_rng(0)
    # Every length differs, so that no scores tie: ranx orders ties in a way of its own.
    index = index_of(
        [" ".join(f"w{w}" for w in random.integers(40, size=size)) for size in range(20, 80)]
    )
    topics = {"q1": "w1 w2 w3", "q2": "w4 w5", "q3": "w6 w7 w7"}
    rankers = {"a": (BM25(), 10), "b": (TFIDF(), 25), "c": (Dirichlet(mu=9), 5)}
    of = {name: Retriever(ranker, depth=depth) for name, (ranker, depth) in rankers.items()}
    runs = [
        {topic: dict(hits) for topic, hits in each.run(index, topics).items()}
        for each in of.values()
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(numba.config, "DISABLE_JIT", True)  # or ranx compiles for a minute
        import ranx

        fused = ranx.fuse(list(map(ranx.Run, runs)), norm=norm, method=method, params=parameters)
        expected = fused.to_dict()
    for topic, hits in Fusion(of, ours).run(index, topics).items():
        if norm == "zmuv":  # ranx gives an absent document the mean, and we the lowest score
            for run, weight in zip(runs, WEIGHTS.values(), strict=True):
                scores = np.array(list(run[topic].values()))
                for id in expected[topic].keys() - run[topic].keys():
                    expected[topic][id] += weight * (scores.min() - scores.mean()) / scores.std()
        assert dict(hits) == pytest.approx(expected[topic], abs=1e-6)


def test_absence_from_a_list_of_log_likelihoods():
    runs = [{"q": {"a": -1, "b": -5}}, {"q": {"a": -2, "c": -3}}]
    assert fuse(runs, "combsum", normalise="none")["q"] == [("a", -3), ("c", -8), ("b", -8)]


def test_a_lone_hit_is_above_absence():
    runs = [{"q": {"a": 0.3}}, {"q": {"b": 9, "c": 7, "a": 1}}]
    assert dict(fuse(runs, "combsum")["q"]) == {"a": 1, "b": 1, "c": 0.75}


@given(
    st.lists(st.integers(-9, 9), min_size=1, max_size=6),
    st.sampled_from(["combsum", "combmnz"]),
    st.sampled_from(["none", "min-max", "z-score"]),
    st.integers(-9, 9),
)
def test_absence_is_never_better_than_presence(scores, method, normalise, other_score):
    first = {f"d{number}": score for number, score in enumerate(scores)}
    second = dict.fromkeys([*first, "absent"], other_score) | {"best": 10}
    fused = dict(fuse([{"q": first}, {"q": second}], method, normalise=normalise)["q"])
    assert all(fused[id] >= fused["absent"] - 1e-12 for id in first)
