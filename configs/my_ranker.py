import numpy as np

from engine import Formula


class InL2(Formula):
    """InL2, as a handout gives it."""

    c: float = 1.0

    def weight(self, d):
        tfn = d.tf * np.log2(1 + self.c * d.average_length / d.length)
        return tfn / (tfn + 1) * np.log2((d.N + 1) / (d.df + 0.5))
