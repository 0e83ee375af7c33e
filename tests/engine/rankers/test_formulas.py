from collections import Counter

import bm25s
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import (
    BM25,
    BM25F,
    BM25L,
    DPH,
    LSA,
    PL2,
    TFIDF,
    AbsoluteDiscounting,
    BM25Plus,
    Dirichlet,
    FieldMixture,
    Formula,
    Frequency,
    Index,
    InL2,
    InputError,
    JelinekMercer,
    Pairs,
    Pivoted,
    Retriever,
    SequentialDependence,
    Title,
)
from engine.methods.registry import by_name
from tests.engine.rankers import naive
from tests.strategies import FRUIT, PLAIN, corpora, ids, in_order, queries, texts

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
        ("kiwi", BM25L(delta=0.5), {"d1": 0.698654, "d2": 0.574449}),
        ("pear pear", BM25(k3=0), {"d3": 0.980829}),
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


TEXTBOOK = {
    "robertson": BM25(variant="robertson"),
    "atire": BM25(variant="ATIRE"),
    "bm25l": BM25L(),
    "bm25+": BM25Plus(),
    "pivoted": Pivoted(),
    "pl2": PL2(),
    "inl2": InL2(),
    "dph": DPH(),
}


@given(corpora, batches, st.floats(0.01, 1))
def test_the_other_formulas(index_of, texts, batch, delta):
    index, corpus = index_of(texts), naive.Corpus(texts)
    for name, weight in naive.textbook_weights(corpus).items():
        check(index, batch, TEXTBOOK[name], lambda q, w=weight: naive.summed(corpus, q, w))
    check(
        index,
        batch,
        AbsoluteDiscounting(delta=delta),
        lambda q: naive.absolute_discounting(corpus, q, delta),
    )


@given(
    st.dictionaries(ids, st.tuples(texts, texts), min_size=1, max_size=8),
    batches,
    st.floats(0.01, 5),
    st.integers(2, 5),
)
def test_formulas_over_fields_and_positions(tmp_path_factory, pages, batch, weight, window):
    documents = [{"id": id, "title": title, "text": text} for id, (title, text) in pages.items()]
    index = Index.build(documents, tmp_path_factory.mktemp("index"))
    whole = naive.Corpus({id: " ".join(page) for id, page in pages.items()})
    fields = [naive.Corpus({id: page[field] for id, page in pages.items()}) for field in (0, 1)]
    weights = {"Title": weight}
    check(
        index, batch, BM25F(weights=weights), lambda q: naive.bm25f(whole, fields, q, [weight, 1])
    )
    check(
        index,
        batch,
        FieldMixture(weights=weights, mu=5),
        lambda q: naive.field_mixture(whole, fields, q, [weight, 1], 5),
    )
    check(
        index,
        batch,
        SequentialDependence(mu=5, window=window),
        lambda q: naive.sequential_dependence(whole, fields, q, 5, window),
    )
    check(index, batch, Pairs(window=window), lambda q: naive.pairs(whole, fields, q, window))
    check(index, batch, Title(), lambda q: naive.title(whole, fields[0], q))


def test_a_phrase_keeps_the_gaps_of_its_stop_words(index_of):
    index = index_of(["tower of london", "tower london", "london tower"])
    explanation = Retriever(SequentialDependence()).explain(index, "tower of london")
    assert explanation.hits[0].id == "d1"
    assert explanation.hits[1].score == explanation.hits[2].score < explanation.hits[0].score
    assert '"tower _ london"' in explanation.parts[0]


def test_an_unknown_field_is_refused(index_of):
    with pytest.raises(InputError, match=r"no field 'txt'.*Did you mean 'text'"):
        index_of(FRUIT).search("kiwi", BM25F(weights={"txt": 2}))


@pytest.mark.parametrize("variant", ["lucene", "robertson", "atire"])
def test_bm25_variants_score_as_bm25s_does(index_of, variant):
    random = np.random.default_rng(0)
    words = [[f"w{n}" for n in random.zipf(1.3, random.integers(1, 40))] for _ in range(200)]
    index = index_of({str(number): " ".join(text) for number, text in enumerate(words)})
    peer = bm25s.BM25(k1=1.2, b=0.75, method=variant, dtype="float64")
    peer.index(words, show_progress=False)
    for query in words[:20]:
        ours = dict(index.search(" ".join(query), BM25(variant=variant), 200, PLAIN))
        factor = 1 if variant == "atire" else 2.2  # elsewhere bm25s leaves out k1 + 1
        assert [ours.get(str(n), 0) for n in range(200)] == pytest.approx(
            factor * peer.get_scores(query)
        )


@pytest.mark.parametrize("dimensions", [3, 25])
def test_lsa_equals_a_dense_decomposition(index_of, dimensions):
    random = np.random.default_rng(0)
    pages = {f"d{n}": " ".join(f"w{w}" for w in random.integers(30, size=8)) for n in range(40)}
    corpus, query = naive.Corpus(pages), "w1 w2 w2"

    def vector(text):
        weights = naive.smart_vector(corpus, Counter(text.split()), text, "ltc", 0, 0)
        return np.array([weights.get(term, 0) for term in corpus.df])

    basis = np.linalg.svd(list(map(vector, pages.values())))[2][:dimensions]

    def cosine(first, second):
        first, second = basis @ vector(first), basis @ vector(second)
        return first @ second / np.linalg.norm(first) / np.linalg.norm(second)

    hits = index_of(pages).search(query, LSA(dimensions=dimensions), 40)
    assert dict(hits) == pytest.approx(
        {id: cosine(query, text) for id, text in pages.items()}, abs=1e-8
    )


def test_what_a_formula_can_read(index_of):
    seen = {}

    class Spy(Formula):
        def weight(self, d):
            names = ["tf", "df", "cf", "length", "full_length", "max_tf", "distinct", "characters"]
            seen.update(
                {name: getattr(d, name).tolist() for name in names}, N=d.N, mean=d.average_length
            )
            return 1

    index_of(["the kiwi, the fig fig fig é", "kiwi kiwi", "plum plum"]).search("kiwi", Spy())
    assert seen == {
        "tf": [1, 2],
        "df": [2, 2],
        "cf": [3, 3],
        "length": [5, 2],
        "full_length": [7, 2],
        "max_tf": [3, 2],
        "distinct": [3, 1],
        "characters": [27, 9],
        "N": 3,
        "mean": 3,
    }


FORMULAS = [kind() for kind in by_name(Formula).values()]


@pytest.mark.parametrize("ranker", [*FORMULAS, TFIDF(scheme="lnc.Lnu")], ids=repr)
def test_scores_stay_the_same_once_a_ranker_is_in_steady_use(ranker):
    index = Index.build([{"id": text, "title": text[:4], "text": text} for text in FRUIT], "index")
    answers = [
        (index.search("kiwi plum plum", ranker), index.search("pear kiwi fig", ranker))
        for _ in range(30)
    ]
    assert answers[-1] == answers[0]
    assert index.search("kiwi plum plum", BM25(k1=3)) != answers[0][0]
