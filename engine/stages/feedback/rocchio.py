from typing import ClassVar

import numpy as np
from pydantic import Field

from engine.index.queries import Movement, Queries
from engine.rankers.tfidf import TFIDF
from engine.stages.feedback.contract import Evidence, VectorFeedback
from engine.support.matrices import Matrix, divided, summing_to_one

_LNC = TFIDF().weight


class Rocchio(VectorFeedback):
    """Moves the query towards the relevant documents (Rocchio, 1971).

    alpha * query + beta * mean(relevant) - gamma * mean(not relevant), without negative weights
    Documents are lnc vectors, the query has length 1, and the ranker supplies idf.
    The terms kept are the best by weight * ln(N / df). With dense, all are embeddings.
    """

    name: ClassVar[str] = "rocchio"

    alpha: float | None = Field(default=None, ge=0, description="by default, 1 - weight")
    beta: float | None = Field(default=None, ge=0, description="by default, weight")
    gamma: float = Field(default=0.1, ge=0, description="counts only with `judged`")
    judged: bool = Field(default=False, description="learn from the judgments on `residual`")

    @property
    def needs_judgments(self) -> bool:
        return self.judged

    def rewrite(self, queries: Queries, evidence: Evidence) -> Matrix:
        statistics, query = queries.statistics, queries.matrix()
        towards, away = (
            queries.sums_of_documents(summing_to_one(documents.sign()), _LNC)
            for documents in (evidence.relevant, evidence.rejected)
        )
        alpha, beta = self._alpha_and_beta()
        unit_query = divided(query, np.sqrt(query.multiply(query).sum(axis=1)))
        added = self.strongest(towards, merit=np.log(statistics.size / statistics.df))
        return alpha * unit_query + beta * added - self.gamma * away

    def movement(self, evidence: Evidence) -> Movement:
        alpha, beta = self._alpha_and_beta()
        towards = summing_to_one(evidence.relevant.sign())
        away = summing_to_one(evidence.rejected.sign())
        return Movement(alpha, beta * towards - self.gamma * away)

    def _alpha_and_beta(self) -> tuple[float, float]:
        alpha = 1 - self.weight if self.alpha is None else self.alpha
        beta = self.weight if self.beta is None else self.beta
        return alpha, beta
