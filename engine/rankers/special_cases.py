"""Ranks a batch of queries, of which some may use syntax or have only stop words."""

from collections.abc import Callable
from dataclasses import replace

from engine.index.queries import Queries
from engine.index.run import Run
from engine.index.view import View
from engine.rankers.contract import Ranker
from engine.text.analysis import Analysis

Views = Callable[[Analysis], View]
_AS_SPELT = Analysis(stopwords="none", stemmer="none")
"""For a query of only stop words. With a stemmer, "having" would find every "have"."""


def ranked(ranker: Ranker, queries: Queries, views: Views, depth: int, threads: int | None) -> Run:
    """The usual queries are ranked together, and the special cases one at a time."""
    if not queries.special_cases:
        return ranker.rank_in_scope(queries, depth, threads)
    runs = []
    if len(queries.usual_cases):
        runs.append(ranker.rank_in_scope(queries.usual_cases, depth, threads))
    for number in queries.special_cases:
        query = as_ranked(ranker, queries, number, views)
        if selection := queries.selections.get(queries.topics[number]):
            runs.append(ranker.rank_among(query, selection.documents, depth))
        else:
            runs.append(ranker.rank_in_scope(query, depth, threads))
    return Run.joined(runs, queries.topics)


def as_ranked(ranker: Ranker, queries: Queries, number: int, views: Views) -> Queries:
    """One of the queries. If stop words are all that it has, it is in a view that keeps them."""
    if ranker.reads_terms and queries.has_only_stop_words(number):
        topic = {queries.topics[number]: queries.texts[number]}
        as_spelt = Queries.selecting(topic, queries.selections, views(_AS_SPELT))
        return replace(as_spelt, scope=queries.scope, workers=queries.workers)
    return queries.only([number])
