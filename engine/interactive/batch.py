"""A batch of one query that a person typed."""

from dataclasses import replace
from typing import Any

from engine.analysis import Analysis
from engine.index import Index
from engine.interactive.syntax import Interpretation, parsed
from engine.queries import Queries
from engine.rankers.baselines import Everything
from engine.rankers.boolean import Boolean
from engine.rankers.contract import Ranker
from engine.run import Run
from engine.systems.batch import Batch


def typed(index: Index, query: str) -> Batch:
    """Plain words get the very batch that a topic would."""
    tree = parsed(query, index.fields)
    return Batch(index, {"": query}) if tree is None else _SyntaxBatch(index, query, tree)


class _SyntaxBatch(Batch):
    def __init__(self, index: Index, query: str, tree: Any) -> None:
        super().__init__(index, {"": query})
        self._tree = tree

    def _interpretation(self, analysis: Analysis) -> Interpretation:
        return self.shared(
            ("syntax", analysis), lambda: Interpretation(self._tree, self.index.view(analysis))
        )

    def queries(self, analysis: Analysis) -> Queries:
        return self.shared(analysis, lambda: self._interpretation(analysis).queries(""))

    def ranked(self, ranker: Ranker, queries: Queries, depth: int) -> Run:
        # With no terms to score, as in a phrase of stop words, the matches are a set.
        is_set = isinstance(ranker, Boolean) or (ranker.weighs_terms and not len(queries.terms))
        run = (Everything() if is_set else ranker).rank(queries, len(self.index), self.threads)
        matches = self._interpretation(queries.view.analysis).matches
        return replace(run.keeping(matches[run.documents]).cut(depth), matches=None)
