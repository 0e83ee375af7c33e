"""Compares pairs of systems on one measure."""

import math
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
lazy from scipy.stats import false_discovery_control, wilcoxon

from engine.support.arrays import Floats
from evaluation.statistics import student
from evaluation.statistics.settings import Statistics
from evaluation.statistics.sign_flips import flipped_sums

DECIMALS = 12
"""Differences are rounded to this, so that 0.3 - 0.2 ties with 0.2 - 0.1."""


@dataclass(frozen=True)
class PairedTest:
    p: float
    p_adjusted: float
    difference: float
    """The first system's figure less the second's."""
    interval: student.Interval
    """For this pair alone, from Student's t."""
    effect_size: float
    """Cohen's d for pairs: the mean difference over the differences' standard deviation."""


def paired_tests(
    scores: Mapping[str, Floats], pairs: Sequence[tuple[str, str]], statistics: Statistics
) -> list[PairedTest]:
    """Tests each pair of systems, given their scores by topic, and adjusts p for all the pairs."""
    if statistics.test == "randomisation":
        matrix = np.array(list(scores.values()))
        sums = flipped_sums(matrix, statistics.permutations, statistics.seed)
        sums_of = dict(zip(scores, sums, strict=True))
    tests = []
    for first, second in pairs:
        differences = np.round(scores[first] - scores[second], DECIMALS)
        if not differences.any() or len(differences) == 1:
            p = 1.0
        elif statistics.test == "randomisation":
            p = _randomisation_p(sums_of[first] - sums_of[second], differences)
        elif statistics.test == "t":
            p = _t_test_p(differences)
        else:
            p = _wilcoxon_p(differences)
        tests.append(
            PairedTest(
                p=p,
                p_adjusted=p,
                difference=float(differences.mean()),
                interval=student.interval(differences, statistics.alpha),
                effect_size=_effect_size(differences),
            )
        )
    adjusted = adjust(np.array([test.p for test in tests]), statistics.correction).tolist()
    return [replace(test, p_adjusted=p) for test, p in zip(tests, adjusted, strict=True)]


def _t_test_p(differences: Floats) -> float:
    if np.ptp(differences) == 0:
        # Without variance t is infinite. What is left to go on is that all the signs agree.
        return max(2.0 ** (1 - len(differences)), sys.float_info.min)
    t = differences.mean() / student.standard_error(differences)
    return student.two_sided_p(t, len(differences))


def _randomisation_p(sums: Floats, differences: Floats) -> float:
    """The share of sign patterns whose sum is as far from 0 as the observed one, the first."""
    rounding = 1e-9 * np.abs(differences).sum()
    return float(np.mean(np.abs(sums) >= abs(sums[0]) - rounding))


def _wilcoxon_p(differences: Floats) -> float:
    # Ties go first, so that SciPy picks its exact method by the number of topics that count.
    decided = differences[differences != 0]
    return float(wilcoxon(decided).pvalue) if len(decided) > 1 else 1.0


def _effect_size(differences: Floats) -> float:
    if np.ptp(differences) == 0:
        return math.nan if differences.any() else 0.0
    return float(differences.mean() / differences.std(ddof=1))


def _bonferroni(p: Floats) -> Floats:
    return np.minimum(p * len(p), 1)


def _holm(p: Floats) -> Floats:
    """Of m values, the smallest is multiplied by m, the next by m - 1, and so on."""
    order = np.argsort(p)
    multiplied = p[order] * np.arange(len(p), 0, -1)
    never_falling = np.maximum.accumulate(multiplied)
    original_order = np.argsort(order)
    return np.minimum(never_falling, 1)[original_order]


def _benjamini_hochberg(p: Floats) -> Floats:
    return np.asarray(false_discovery_control(p), dtype=np.float64)


_CORRECTIONS: dict[str, Callable[[Floats], Floats]] = {
    "bonferroni": _bonferroni,
    "holm": _holm,
    "benjamini-hochberg": _benjamini_hochberg,
    "none": lambda p: p,
}


def adjust(p: Floats, correction: str) -> Floats:
    """P-values adjusted for the number of tests."""
    return _CORRECTIONS[correction](p)
