from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from engine.arrays import Ints
from engine.queries import Queries
from engine.rankers.contract import SetRanker
from engine.view import View


class Boolean(SetRanker):
    """The documents that hold all of the query's terms, or any of them. Unranked.

    1 for every match
    """

    name: ClassVar[str] = "boolean"

    operator: Annotated[Literal["and", "or"], BeforeValidator(lambda text: str(text).lower())] = (
        Field(default="and", description="and, or")
    )

    def matches(self, view: View, queries: Queries, query: int) -> Ints:
        terms = queries.terms[queries.entries(query)]
        lists = sorted((view.documents_with(term) for term in terms), key=len)
        if self.operator == "or":
            matched = np.zeros(view.size, dtype=bool)
            for documents in lists:
                matched[documents] = True
            return np.flatnonzero(matched)
        if not lists or queries.has_unknown_term[query]:
            return np.empty(0, np.int32)
        common = lists[0]
        for documents in lists[1:]:
            common = common[
                documents.take(np.searchsorted(documents, common), mode="clip") == common
            ]
        return common
