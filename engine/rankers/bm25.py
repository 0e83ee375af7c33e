from typing import ClassVar

import numpy as np
from pydantic import Field

from engine.arrays import Floats
from engine.postings import Postings
from engine.rankers.formula import Formula


class BM25(Formula):
    """Okapi BM25 (Robertson et al., TREC-3, 1994), with an idf that is never negative.

    sum of qtf * idf * tf * (k1 + 1) / (tf + k1 * (1 - b + b * length / average length)),
    where idf = ln(1 + (N - df + 0.5) / (df + 0.5))
    """

    name: ClassVar[str] = "bm25"

    k1: float = Field(default=1.2, ge=0, description="how slowly repeats of a term stop counting")
    b: float = Field(default=0.75, ge=0, le=1, description="how much a long document is held back")

    def query_weight(self, q: Postings) -> Floats:
        return q.tf * np.log(1 + (q.N - q.df + 0.5) / (q.df + 0.5))

    def weight(self, d: Postings) -> Floats:
        relative_length = 1 - self.b + self.b * d.length / d.average_length
        return d.tf * (self.k1 + 1) / (d.tf + self.k1 * relative_length)
