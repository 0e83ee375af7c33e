import json

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from evaluation import Statistics, compare
from evaluation.statistics.paired import adjust, paired_tests

TESTS = ["t", "randomisation", "wilcoxon"]


def paired(first, second, **settings):
    scores = {"a": np.array(first, float), "b": np.array(second, float)}
    return paired_tests(scores, [("a", "b")], Statistics(**settings))[0]


def test_topics_are_paired_by_id():
    def found_at(rank):
        return [*"xyz"[: rank - 1], "hit"]

    runs = {
        "B": {"q3": found_at(4), "q1": found_at(2), "q2": found_at(2)},
        "A": {"q1": found_at(1), "q2": found_at(1), "q3": found_at(2)},
    }
    test = compare(dict.fromkeys(["q1", "q2", "q3"], ("hit",)), runs).tests["A"]["AP"]
    assert (test.wins, test.ties, test.losses, test.outcome) == (3, 0, 0, "better")
    assert test.p == pytest.approx(0.037750, abs=1e-6)


@given(st.lists(st.tuples(st.integers(0, 64), st.integers(0, 64)), min_size=2, max_size=8))
def test_agreement_with_scipy(pairs):
    first, second = np.array(pairs).T / 64
    assume(np.ptp(first - second) > 0)
    test, t = paired(first, second), stats.ttest_rel(first, second)
    assert (test.p, *test.interval) == pytest.approx((t.pvalue, *t.confidence_interval()))
    assert test.effect_size == pytest.approx(t.statistic / np.sqrt(len(pairs)))
    exact = stats.permutation_test((first - second,), np.mean, permutation_type="samples")
    assert paired(first, second, test="randomisation").p == pytest.approx(exact.pvalue)


def test_wilcoxon_by_hand():
    # The one loss has rank 1; of the 64 sign patterns, 4 are at least as extreme.
    assert paired([0, 2, 3, 4, 5, 6, 7], [1, 0, 0, 0, 0, 0, 7], test="wilcoxon").p == 4 / 64


def test_a_randomisation_p_is_never_zero():
    assert paired(np.arange(1, 100), np.zeros(99), test="randomisation").p == 1 / 10_001


@pytest.mark.parametrize("test", TESTS)
def test_degenerate_scores(test):
    assert paired([0.3, 0.5], [0.1 + 0.2, 0.5], test=test).p == 1
    assert paired([1], [0], test=test).p == 1
    assert paired([0.3, 0.2, 0.9], [0.2, 0.1, 0.8], test=test).p == 0.25


@pytest.mark.parametrize("topics", [1, 2, 30])
def test_degenerate_results_are_valid_json(topics):
    qrels = {str(topic): ["a"] for topic in range(topics)}
    results = compare(
        qrels, {"late": dict.fromkeys(qrels, ("x", "a")), "twin": qrels, "best": qrels}
    )
    assert json.loads(json.dumps(results.to_json(), allow_nan=False))["winner"] == "twin"
    assert results.verdict.not_significantly_worse == (
        ["best"] if topics == 30 else ["best", "late"]
    )
    assert ("too few topics" in str(results.verdict)) == (topics < 30)


def test_corrections():
    assert adjust(np.array([0.02, 0.04]), "holm") == pytest.approx([0.04, 0.04])
    assert adjust(np.array([0.02, 0.04]), "bonferroni") == pytest.approx([0.04, 0.08])
    p = np.array([0.04, 0.9, 0.01, 0.03])
    assert adjust(p, "holm") == pytest.approx([0.09, 0.9, 0.04, 0.09])
    assert adjust(p, "benjamini-hochberg") == pytest.approx([0.16 / 3, 0.9, 0.04, 0.16 / 3])
