from typing import ClassVar

from engine.index.queries import Queries
from engine.stages.feedback.contract import Evidence, Feedback
from engine.support.arrays import ratio
from engine.support.matrices import Matrix, summing_to_one


class RM3(Feedback):
    """A relevance model mixed with the query (Abdul-Jaleel et al., TREC 2004).

    (1 - weight) * qtf / query length + weight * P(term | R), over the best terms, summing to 1
    P(term | R) = sum, over documents, of score * tf / length; for likelihoods, exp(score)
    """

    name: ClassVar[str] = "rm3"

    def rewrite(self, queries: Queries, evidence: Evidence) -> Matrix:
        per_word = evidence.relevant.tocsr(copy=True)
        per_word.data = ratio(per_word.data, queries.view.length[per_word.indices])
        model = summing_to_one(self.strongest(queries.sums_of_documents(per_word)))
        return (1 - self.weight) * summing_to_one(queries.matrix()) + self.weight * model
