"""Student's t. It comes from `scipy.special`, which loads a second sooner than `scipy.stats`."""

import math

import numpy as np
lazy from scipy.special import ndtri, stdtr, stdtrit

from engine.support.arrays import Floats

Interval = tuple[float, float]


def standard_error(values: Floats) -> float:
    """The standard error of the mean. One value says nothing of the spread, so it is infinite."""
    if len(values) < 2:
        return math.inf
    return float(np.std(values, ddof=1) / math.sqrt(len(values)))


def quantile(probability: float, topics: int) -> float:
    """The value that t stays below with this probability, at topics - 1 degrees of freedom."""
    if topics < 2:
        return math.inf
    return float(stdtrit(topics - 1, probability))


def two_sided_p(t: float, topics: int) -> float:
    return float(2 * stdtr(topics - 1, -abs(t)))


def interval(values: Floats, alpha: float) -> Interval:
    """The confidence interval of the mean."""
    margin = quantile(1 - alpha / 2, len(values)) * standard_error(values)
    return float(values.mean()) - margin, float(values.mean()) + margin


def as_normal(t: float, topics: int) -> float:
    """The value that a normal variable exceeds as seldom as t exceeds this one."""
    return -normal_quantile(two_sided_p(t, topics) / 2)


def normal_quantile(probability: float) -> float:
    return float(ndtri(probability))
