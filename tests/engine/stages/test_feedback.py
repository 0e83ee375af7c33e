import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import (
    BM25,
    RM3,
    Analysis,
    Bo1,
    Boolean,
    Dirichlet,
    InputError,
    Retriever,
    Rocchio,
    Synonyms,
)
from engine.stages.batch import Batch
from engine.text import wordnet
from tests.engine.rankers.naive import Corpus, smart_vector
from tests.strategies import PLAIN, corpora, queries


def rewritten(index, query, **settings):
    system = Retriever(**{"analysis": PLAIN} | settings)
    final = system.queries(system.prepared(Batch(index, {"q": query})))
    return dict(zip(final.names.gather(final.terms), final.weights, strict=True))


def test_rm3_on_a_tiny_corpus(index_of):
    feedback = RM3(documents=1, terms=2, weight=0.5)
    assert rewritten(index_of(["kiwi plum", "fig pear"]), "kiwi", feedback=feedback) == {
        "kiwi": 0.75,
        "plum": 0.25,
    }


def best(weights, count, merit=lambda term: 1):
    order = sorted(weights, key=lambda term: (-float(f"{weights[term] * merit(term):.6g}"), term))
    return {term: weights[term] for term in order[:count]}


def mixed(query, added, weight, scale):
    total = Counter(
        {term: (1 - weight) * value / scale(query.values()) for term, value in query.items()}
    )
    total.update({term: weight * value for term, value in added.items()})
    return pytest.approx(dict(+total))


@given(corpora, queries, st.integers(1, 3), st.integers(1, 4), st.sampled_from([0, 0.3, 1]))
def test_each_method_equals_its_loops(index_of, texts, text, documents, terms, weight):
    index, c = index_of(texts), Corpus(texts)
    query = Counter(term for term in text.split() if term in c.df)
    settings = {"documents": documents, "terms": terms, "weight": weight}

    for ranker, trust in [(BM25(), float), (Dirichlet(mu=2), math.exp)]:
        model = Counter()
        for id, score in index.search(text, ranker, documents, PLAIN):
            model.update(
                {term: trust(score) * tf / c.bags[id].total() for term, tf in c.bags[id].items()}
            )
        model = best(model, terms)
        added = {term: value / sum(model.values()) for term, value in model.items()}
        assert rewritten(index, text, ranker=ranker, feedback=RM3(**settings)) == mixed(
            query, added, weight, sum
        )

    top = [id for id, _ in index.search(text, BM25(), documents, PLAIN)]
    centroid = Counter()
    for id in top:
        centroid.update(
            {t: w / len(top) for t, w in smart_vector(c, c.bags[id], "", "lnc", 0, 0).items()}
        )
    added = best(centroid, terms, lambda term: math.log(c.N / c.df[term]))
    expected = mixed(query, added, weight, lambda values: math.hypot(*values))
    assert rewritten(index, text, feedback=Rocchio(**settings)) == expected

    w = {
        term: tf * math.log2(1 + c.N / c.cf[term]) + math.log2(1 + c.cf[term] / c.N)
        for term, tf in sum((c.bags[id] for id in top), Counter()).items()
    }
    added = {term: value / max(w.values()) for term, value in best(w, terms).items()}
    assert rewritten(index, text, feedback=Bo1(**settings)) == mixed(query, added, weight, max)


def test_a_weight_that_is_no_number_is_refused(index_of):
    class Broken(RM3):
        def rewrite(self, queries, evidence):
            return self.strongest(queries.matrix() * math.nan)

    with pytest.raises(InputError, match="needs weights that are numbers, and got nan"):
        Retriever(feedback=Broken()).search(index_of(["kiwi plum"]), "kiwi")


def test_a_ranker_that_weighs_no_terms_takes_no_feedback():
    with pytest.raises(InputError, match="takes no feedback"):
        Retriever(Boolean(), feedback=RM3())


def test_synonyms(index_of, needs_wordnet):
    index = index_of(["car", "automobile", "auto", "bicycle"])
    expected = {"car": 1, "auto": 1, "automobil": 0.25}
    assert (
        rewritten(index, "the cars auto", analysis=Analysis(), expansion=Synonyms(weight=0.25))
        == expected
    )


def test_lemmas(needs_wordnet):
    assert Analysis(stemmer="wordnet").terms(["geese", "ran", "university", "qwz"]) == [
        "goose",
        "run",
        "university",
        "qwz",
    ]


def test_missing_wordnet_data_names_the_command(monkeypatch):
    import nltk

    def missing():
        raise LookupError

    monkeypatch.setattr(nltk.corpus, "wordnet", type("Absent", (), {"ensure_loaded": missing}))
    monkeypatch.setenv("WNSEARCHDIR", "nowhere")
    with pytest.raises(InputError, match=r"python -m nltk\.downloader wordnet"):
        wordnet.wordnet.__wrapped__()
