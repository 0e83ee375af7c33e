from typing import ClassVar

import numpy as np
from pydantic import Field

from engine.index.queries import Queries
from engine.stages.feedback.contract import Evidence, Feedback
from engine.support.matrices import Matrix, up_to_one


class Bo1(Feedback):
    """Bose-Einstein expansion, from divergence from randomness (Amati, PhD thesis, 2003).

    (1 - weight) * qtf / max qtf + weight * w / max w, over the best terms
    w = tf in the top documents * log2((1 + m) / m) + log2(1 + m); m = cf / N
    """

    name: ClassVar[str] = "bo1"

    documents: int = Field(default=3, ge=1, description="how many top results to learn from")

    def rewrite(self, queries: Queries, evidence: Evidence) -> Matrix:
        w = queries.sums_of_documents(evidence.relevant.sign())
        mean = queries.statistics.cf[w.indices] / queries.statistics.size
        w.data = w.data * np.log2((1 + mean) / mean) + np.log2(1 + mean)
        added = up_to_one(self.strongest(w))
        return (1 - self.weight) * up_to_one(queries.matrix()) + self.weight * added
