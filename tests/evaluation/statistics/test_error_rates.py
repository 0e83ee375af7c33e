"""Simulations in which no system is truly better. Three standard errors of 5% in 1,000 is 2.1%."""

import numpy as np
import pytest

from evaluation import Statistics
from evaluation.statistics.paired import paired_tests
from evaluation.statistics.simultaneous import SimultaneousIntervals

SIMULATIONS = 1000


def equal_systems(seed, systems, topics):
    """Skewed scores from 0 to 1, on topics of uneven difficulty."""
    random = np.random.default_rng(seed)
    difficulty = random.uniform(0.3, 3, topics)
    return {str(system): random.beta(difficulty, 3) for system in range(systems)}


def rejection_rate(test):
    def rejects(seed):
        settings = Statistics(test=test, permutations=999, seed=seed)
        return paired_tests(equal_systems(seed, 2, 50), [("0", "1")], settings)[0].p <= 0.05

    return np.mean(list(map(rejects, range(SIMULATIONS))))


def false_verdict_rate(topics, binary=False):
    def errs(seed):
        scores = equal_systems(seed, 10, topics)
        if binary:
            scores = {name: values.round() for name, values in scores.items()}
        intervals = SimultaneousIntervals(scores, Statistics(permutations=999, seed=seed))
        winner = max(scores, key=lambda name: scores[name].mean())
        return any(intervals.differ(winner, name) for name in scores)

    return np.mean(list(map(errs, range(SIMULATIONS))))


@pytest.mark.parametrize("test", ["t", "randomisation", "wilcoxon"])
def test_each_test_rejects_at_its_nominal_rate(test):
    assert rejection_rate(test) == pytest.approx(0.05, abs=0.021)


@pytest.mark.parametrize(("topics", "binary"), [(50, False), (12, False), (50, True)])
def test_the_verdict_seldom_calls_an_equal_system_worse(topics, binary):
    assert false_verdict_rate(topics, binary) <= 0.05 + 0.021


def test_the_detectable_difference_is_detected_four_times_in_five():
    def found(seed):
        scores, settings = equal_systems(seed, 4, 100), Statistics(permutations=999, seed=seed)
        pilot = SimultaneousIntervals(equal_systems(seed + 1000, 4, 100), settings)
        scores["0"] += pilot.detectable("0", "1")
        return SimultaneousIntervals(scores, settings).differ("0", "1")

    assert np.mean(list(map(found, range(300)))) == pytest.approx(0.8, abs=0.07)
