"""What is scored is what is shipped."""

import json

import pytest
import yaml
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from engine import InputError
from evaluation import load_system, run_experiment

WORDS = ["kiwi", "plums", "fig", "null", "is", "not", "having", "the"]
DOCUMENTS = {
    f"d{number}": " ".join(WORDS[(number * step + step**2) % 8] for step in range(2 + number % 5))
    for number in range(30)
}
SYSTEMS = [
    {"ranker": "bm25"},
    {"ranker": "sdm", "depth": 3},
    {"ranker": "boolean", "operator": "or"},
    {"ranker": "random"},
    {"ranker": "lsa", "dimensions": 2, "analysis": {"stopwords": ["fig"]}},
    {"ranker": "dirichlet", "feedback": {"method": "rm3", "documents": 5}, "depth": 2},
    {"ranker": "tfidf", "feedback": "rocchio"},
    {"ranker": "tfidf", "scheme": "lnc.ltb"},
    {"fuse": "rrf", "of": {"a": {"ranker": "bm25", "feedback": "bo1"}, "b": "dph"}, "depth": 4},
    {"fuse": "combmnz", "of": {"a": {"ranker": "bm25", "depth": 3}, "b": "pl2"}},
]
SYNTAX = [*'"()*?~^:', "AND", "OR", "NOT", "IS", "HAVING", "text:", "tenant:x", "[1 TO 2]"]
pieces = st.sampled_from(WORDS + SYNTAX) | st.text(st.characters(categories="LNPS"), max_size=3)
topic_texts = st.lists(pieces, min_size=1, max_size=6).map(" ".join).filter(str.strip)


@pytest.fixture
def experiment(write):
    def lines(key, texts):
        return "\n".join(json.dumps({"id": id, key: text}) for id, text in texts.items())

    def run(system, texts, documents=DOCUMENTS, relevant=("d1",), **keys):
        write("docs.jsonl", lines("text", documents))
        write("topics.jsonl", lines("text", {f"q{n}": text for n, text in enumerate(texts)}))
        write(
            "qrels.txt", "".join(f"q{n} 0 {id} 1\n" for n in range(len(texts)) for id in relevant)
        )
        collection = {"documents": "docs.jsonl", "topics": "topics.jsonl", "judgments": "qrels.txt"}
        config = {"collection": collection, "systems": {"mine": system}, **keys}
        results = run_experiment(write("x.yaml", yaml.safe_dump(config)), out="out", report=False)
        return results.systems["mine"], load_system("out/winner.yaml")

    return run


@pytest.mark.parametrize("system", SYSTEMS, ids=str)
@settings(max_examples=max(1, settings().max_examples // 20), phases=[Phase.generate])
@given(st.lists(topic_texts, min_size=15, max_size=30))
def test_the_loaded_winners_top_10_is_the_experiments(experiment, system, texts):
    texts = ["IS NOT NULL", "HAVING", " kiwi  fig", *texts]
    scored, winner = experiment(system, texts)
    assert scored.run["q0"] and scored.run["q1"]
    for number, text in enumerate(texts):
        assert winner.search(text) == winner.explain(text).hits == scored.run[f"q{number}"][:10]


PLAYS = {"AC": "Antony Caesar", "T": "mercy", "H": "Brutus Caesar", "O": "Caesar", "M": "worser"}


def test_topics_may_be_queries_and_the_winner_keeps_that(experiment):
    topics, options = ["Brutus OR NOT Caesar"], {"measures": ["SetP", "SetR"], "depth": 1}
    logic = {"ranker": "boolean", "syntax": True}
    for _ in ("computed", "cached"):
        scored, winner = experiment(logic, topics, PLAYS, ["H", "O"], **options)
        # It matches H, M and T, though the run holds one of them.
        assert (scored.scores["SetP"], scored.scores["SetR"]) == pytest.approx((1 / 3, 1 / 2))
    assert winner.search(topics[0]) == scored.run["q0"] == [("T", 1)]
    assert winner.search(topics[0], syntax=False) == [("H", 1)]

    scored, winner = experiment({"ranker": "boolean"}, topics, PLAYS, ["H", "O"], **options)
    assert scored.scores["SetP"] == 1
    assert winner.search(topics[0]) == [("H", 1)]
    assert winner.search(topics[0], syntax=True) == [("T", 1)]


def test_a_fused_winner_keeps_each_members_reading(experiment):
    members = {"logic": {"ranker": "bm25", "syntax": True}, "words": "bm25"}
    scored, winner = experiment({"fuse": "rrf", "of": members}, ["NOT Caesar"], PLAYS, ["H"])
    assert winner.search("NOT Caesar") == scored.run["q0"]
    assert {hit.id for hit in scored.run["q0"]} == PLAYS.keys()


@pytest.mark.parametrize("text", ["(kiwi OR fig", "kiwi NOT tenant:other"])
def test_a_topic_with_broken_syntax_is_named(experiment, text):
    with pytest.raises(InputError, match="Topic q1: "):
        experiment({"ranker": "bm25", "syntax": True}, ["kiwi", text])


def test_syntax_is_true_or_false(experiment):
    with pytest.raises(InputError, match="syntax"):
        experiment({"ranker": "bm25", "syntax": "lucene"}, ["kiwi"])
