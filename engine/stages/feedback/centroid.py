from typing import ClassVar

from pydantic import Field

from engine.index.queries import Movement, Queries
from engine.rankers.similarity import unit_weight
from engine.stages.feedback.contract import Evidence, VectorFeedback
from engine.support.matrices import Matrix, summing_to_one, up_to_one


class Centroid(VectorFeedback):
    """Moves the query towards its top documents, and most towards those with the best scores.

    (1 - weight) * query + weight * the mean document, in which each weighs (score / best)^focus
    A document is the unit vector of (1 + ln tf) * idf; with dense, it is an embedding.
    The query's terms sum to 1, and so do the best terms of the mean.
    """

    name: ClassVar[str] = "centroid"

    terms: int = Field(default=40, ge=1, description="how many of their terms to keep")
    focus: float = Field(default=4, ge=0, le=100, description="0 trusts all the documents alike")

    def rewrite(self, queries: Queries, evidence: Evidence) -> Matrix:
        mean = queries.sums_of_documents(self._trust(evidence), unit_weight)
        added = summing_to_one(self.strongest(mean))
        return (1 - self.weight) * summing_to_one(queries.matrix()) + self.weight * added

    def movement(self, evidence: Evidence) -> Movement:
        return Movement(1 - self.weight, self.weight * self._trust(evidence))

    def _trust(self, evidence: Evidence) -> Matrix:
        trust = up_to_one(evidence.relevant)
        trust.data **= self.focus
        return summing_to_one(trust)
