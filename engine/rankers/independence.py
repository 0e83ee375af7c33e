"""Checks that a user's formula weighs a term, or a query, the same whatever comes with it.

A formula's arrays hold the pairs of a whole batch, so `d.tf.max()` changes with the batch.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from engine.index.postings import Postings
from engine.index.queries import Queries
from engine.index.shard import Shard
from engine.index.view import View
from engine.support.arrays import Floats
from engine.support.errors import InputError

_TERMS_AT_EVEN_STEPS = 8


def check_independence(formula: Any, view: View) -> None:
    """The view alone decides what is tried, so a formula is refused at every call or at none."""
    passed: set[tuple[type, str]] = view.derived("independent formulas", set)
    if (key := (type(formula), repr(formula))) in passed or not len(view.terms):
        return
    shard = max(view.shards, key=lambda each: len(each.lists.documents))
    queries = view.derived("trial queries", lambda: _trial_queries(view, shard))
    terms = np.unique(queries.terms)
    all_terms = Postings.of_terms(shard, terms)
    each_term = [Postings.of_terms(shard, term) for term in terms[:, None]]
    each_query = [queries.only([query]).own_postings for query in range(len(queries))]
    _compare(formula.weight, all_terms, each_term)
    _compare(formula.absent_weight, all_terms, each_term)
    _compare(formula.query_weight, queries.own_postings, each_query)
    passed.add(key)


def _trial_queries(view: View, shard: Shard) -> Queries:
    """Queries of several lengths, on terms that differ as much as any of the shard's do."""
    lists, df, cf = shard.lists, shard.own.statistics.df, shard.own.statistics.cf
    postings = [lists.counts.argmax(), shard.bags.length[lists.documents].argmax()]
    extremes = [df.argmax(), cf.argmin(), (cf / df).argmax()]
    extremes += list(np.searchsorted(lists.starts, postings, side="right") - 1)
    spread = np.linspace(0, len(df) - 1, _TERMS_AT_EVEN_STEPS).astype(int)
    terms = shard.terms[np.unique([*extremes, *spread])].tolist()
    wordings = [[term] * repeats for term in terms for repeats in (1, 3)] + [terms]
    texts = [" ".join(view.terms.gather(wording)) for wording in wordings]
    topics = {str(number): text for number, text in enumerate(texts)}
    return Queries.of_wordings(topics, wordings, view)


def _compare(method: Callable[[Postings], Any], whole: Postings, parts: Sequence[Postings]) -> None:
    together = _table(method, whole)
    apart = np.hstack([_table(method, part) for part in parts])
    if not np.allclose(together, apart, rtol=1e-9, atol=1e-12, equal_nan=True):
        raise InputError(
            f"`{method.__name__}` gives a term another weight when other terms or queries come "
            "with it. Its arrays cover a whole batch, so take no max, mean, sum or len of them. "
            "Use max_tf, length, df, N, average_length, average_full_length or norm()."
        )


def _table(method: Callable[[Postings], Any], postings: Postings) -> Floats:
    """A row for each array that the method gives, and a column for each pair."""
    given = method(postings)
    rows = given if isinstance(given, tuple) else [given]
    return np.array(
        [np.full(postings.documents.shape, np.asarray(row, np.float64)) for row in rows]
    )
