import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import BM25, TFIDF, Dirichlet, Formula, Frequency, InputError, JelinekMercer
from tests.engine.rankers import naive
from tests.strategies import FRUIT, PLAIN, corpora, in_order, queries

unit = st.floats(0, 1)
triples = st.tuples(*map(st.sampled_from, ["nlabLd", "ntp", "ncub"])).map("".join)


def assert_hits(hits, expected):
    assert [hit.id for hit in hits] == list(expected)
    assert [hit.score for hit in hits] == pytest.approx(list(expected.values()), abs=1e-6)


@pytest.mark.parametrize(
    ("query", "ranker", "expected"),
    [
        ("kiwi plum", BM25(), {"d1": 1.116259, "d3": 0.470004, "d2": 0.470004}),
        ("where's kiwi/plum?", BM25(), {"d1": 1.116259, "d3": 0.470004, "d2": 0.470004}),
        ("kiwi plum", TFIDF(scheme="lnc.ltc"), {"d1": 0.991551, "d2": 0.430916, "d3": 0.408248}),
        ("kiwi plum", Dirichlet(mu=3), {"d1": -1.974081, "d3": -3.072693, "d2": -3.295837}),
        ("pear", Frequency(), {"d3": 1}),
    ],
)
def test_worked_examples(index_of, query, ranker, expected):
    assert_hits(index_of(FRUIT).search(query, ranker, analysis=PLAIN), expected)


def test_a_term_in_every_document_scores_above_zero(index_of):
    hits = index_of(["kiwi kiwi", "kiwi fig"]).search("kiwi")
    assert_hits(hits, {"d1": 0.250692, "d2": 0.182322})


def test_lengths_are_exact(index_of):
    index = index_of(["kiwi" + " other" * 199, "kiwi" + " other" * 200, "fig"])
    assert_hits(index.search("kiwi", BM25(b=1), analysis=PLAIN), {"d1": 0.370473, "d2": 0.369289})


def test_empty_documents_count(index_of):
    assert_hits(index_of(["kiwi fig", "", "plum pear"]).search("kiwi"), {"d1": 0.814273})


def check(index, queries, ranker, expected):
    run = index.run(dict(enumerate(queries)), ranker, analysis=PLAIN)
    for query, hits in zip(queries, run.values(), strict=True):
        assert dict(hits) == pytest.approx(expected(query), rel=1e-9, abs=1e-12)
        assert [hit.id for hit in hits] == in_order(dict(hits))


batches = st.lists(queries, min_size=1, max_size=4)


@given(corpora, batches, st.floats(0, 3), unit)
def test_bm25_equals_its_formula(index_of, texts, batch, k1, b):
    corpus = naive.Corpus(texts)
    check(index_of(texts), batch, BM25(k1=k1, b=b), lambda q: naive.bm25(corpus, q, k1, b))


@given(corpora, batches)
def test_frequency_equals_its_formula(index_of, texts, batch):
    check(index_of(texts), batch, Frequency(), lambda q: naive.frequency(naive.Corpus(texts), q))


@given(corpora, batches, st.floats(0.1, 3000), st.floats(0.01, 1))
def test_query_likelihood_equals_its_formulas(index_of, texts, batch, mu, share):
    index, corpus = index_of(texts), naive.Corpus(texts)
    check(index, batch, Dirichlet(mu=mu), lambda q: naive.dirichlet(corpus, q, mu))
    check(
        index, batch, JelinekMercer(lambda_=share), lambda q: naive.jelinek_mercer(corpus, q, share)
    )


@settings(max_examples=60)
@given(corpora, batches, st.lists(st.tuples(triples, triples), min_size=4, max_size=4), unit, unit)
def test_every_smart_scheme_equals_its_formula(index_of, texts, batch, schemes, slope, alpha):
    index, corpus = index_of(texts), naive.Corpus(texts)
    for scheme in map(".".join, schemes):
        ranker = TFIDF(scheme=scheme, slope=slope, alpha=alpha)
        check(index, batch, ranker, lambda q, s=scheme: naive.tfidf(corpus, q, s, slope, alpha))


@pytest.mark.parametrize("scheme", ["lnc", "lnc.ltx", "LNC.LTC", "lnc.ltc "])
def test_a_malformed_scheme_is_refused(scheme):
    with pytest.raises(ValueError, match="not a SMART scheme"):
        TFIDF(scheme=scheme)


def test_a_weight_that_is_not_a_number_is_refused(index_of):
    class Broken(Formula):
        def weight(self, d):
            return d.tf * np.nan

    with pytest.raises(InputError, match="not a finite number"):
        index_of(FRUIT).search("kiwi", Broken())
