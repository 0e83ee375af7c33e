import numpy as np
import pytest

from engine.rankers import selection
from engine.rankers.selection import Weights, top_k
from engine.support.arrays import starts_of
from engine.support.compiling import compile_from_now_on

SPREADS = {
    "smooth": lambda random, n: random.normal(size=n),
    "few values": lambda random, n: random.integers(-1, 3, n) * 1.0,
    "falling": lambda random, n: np.linspace(2, 1, n),  # so that a guessed floor is too high
    "rising": lambda random, n: np.linspace(1, 2, n),
    "all equal": lambda random, n: np.zeros(n),
    "one outlier": lambda random, n: np.append(random.random(n - 1), 1e15),
    "denormal": lambda random, n: random.integers(0, 4, n) * 5e-324,
    "huge": lambda random, n: random.uniform(-1, 1, n) * 5e307,
}


@pytest.mark.parametrize("spread", SPREADS)
@pytest.mark.parametrize(
    ("size", "depth"), [(3000, 1), (3000, 10), (3000, 1000), (3000, 10**9), (17_000, 10)]
)
def test_selection_equals_a_full_sort_on_any_number_of_threads(spread, size, depth, monkeypatch):
    compile_from_now_on()
    monkeypatch.setattr(selection, "POSTINGS_PER_THREAD", 1)
    random = np.random.default_rng(0)
    lists = [np.sort(random.choice(size, n, replace=False)) for n in (1, 5, 300, 2000, size)]
    values = [SPREADS[spread](random, len(documents)) for documents in lists]
    queries = [np.sort(random.choice(5, random.integers(4), replace=False)) for _ in range(64)]
    terms = np.concatenate(queries)
    term_starts = starts_of(list(map(len, lists)))
    weights = Weights(
        starts_of(list(map(len, queries))),
        term_starts[terms],
        term_starts[terms + 1],
        np.ones(len(terms)),
        np.concatenate(lists).astype(np.int32),
        np.concatenate(values),
    )
    starts, documents, scores = top_k(weights, size, depth, threads=1)
    np.testing.assert_equal(top_k(weights, size, depth, threads=3), (starts, documents, scores))
    # A command with little to do runs the same loop as plain Python.
    monkeypatch.setattr(selection, "quickest", lambda loop, items: np.errstate(all="ignore")(loop))
    few = weights._replace(query_starts=weights.query_starts[:4])
    plain = (starts[:4], documents[: starts[3]], scores[: starts[3]])
    np.testing.assert_equal(top_k(few, size, depth, threads=1), plain)
    for number, query in enumerate(queries):
        total, matched = np.zeros(size), np.zeros(size, dtype=bool)
        for term in query:
            total[lists[term]] += values[term]
            matched[lists[term]] = True
        order = np.argsort(total, kind="stable")[::-1]
        best, rows = order[matched[order]][:depth], slice(starts[number], starts[number + 1])
        np.testing.assert_equal((documents[rows], scores[rows]), (best, total[best]))
