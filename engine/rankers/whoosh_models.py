from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator
from whoosh import query, scoring
from whoosh.searching import Searcher

from engine.arrays import Floats, Ints
from engine.queries import Queries
from engine.rankers.contract import Ranker
from engine.run import Run
from engine.view import View

# Each model's class, and our names for its parameters. Whoosh's DFree crashes, so it is not here.
MODELS = {
    "bm25f": (scoring.BM25F, {"k1": "K1", "b": "B"}),
    "tf_idf": (scoring.TF_IDF, {}),
    "pl2": (scoring.PL2, {"c": "c"}),
    "frequency": (scoring.Frequency, {}),
}


class Whoosh(Ranker):
    """One of Whoosh's own weighting models, run by Whoosh's searcher.

    sum, over each query term in each field, of qtf * the model's score in that field
    """

    name: ClassVar[str] = "whoosh"

    model: Literal["bm25f", "tf_idf", "pl2", "frequency"] = Field(
        default="bm25f", description=", ".join(MODELS)
    )
    k1: float = Field(default=1.2, ge=0, description="for bm25f")
    b: float = Field(default=0.75, ge=0, le=1, description="for bm25f")
    c: float = Field(default=1.0, gt=0, description="for pl2")

    @field_validator("model", mode="before")
    @classmethod
    def _any_case(cls, model: Any) -> str:
        return str(model).lower()

    @model_validator(mode="after")
    def _parameters_fit_model(self) -> Self:
        for parameter in {"k1", "b", "c"} - MODELS[self.model][1].keys():
            if getattr(self, parameter) != Whoosh.model_fields[parameter].default:
                raise ValueError(f"Whoosh's {self.model} has no parameter {parameter}")
        return self

    def rank(self, view: View, queries: Queries, depth: int, threads: int | None) -> Run:
        model, parameters = MODELS[self.model]
        weighting = model(**{theirs: getattr(self, ours) for ours, theirs in parameters.items()})
        searcher = Searcher(view.whoosh_reader, weighting, closereader=False)
        rankings = []
        for number in range(len(queries)):
            entries = queries.entries(number)
            terms = view.terms.gather(queries.terms[entries])
            any_term = query.Or(
                [
                    query.Term(field, term, boost=float(count))
                    for term, count in zip(terms, queries.bags.counts[entries], strict=True)
                    for field in view.fields
                ]
            )
            # On small indexes Whoosh would pick a matcher that drops scores of zero or less.
            any_term.matcher_type = query.Or.DEFAULT_MATCHER
            rankings.append(_best(searcher.search(any_term, limit=None), depth))
        return Run.of_lists(queries.topics, rankings, view.ids)


def _best(results: Any, depth: int) -> tuple[Ints, Floats]:
    """Whoosh gives ties to the earlier document, so its full results are ordered again."""
    hits = np.array(list(results.items()), dtype=[("document", np.int32), ("score", np.float64)])
    order = np.lexsort((hits["document"], hits["score"]))[::-1][:depth]
    return hits["document"][order], hits["score"][order]
