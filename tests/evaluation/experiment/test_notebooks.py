"""Objects stand wherever a config has names or paths."""

import json
from pathlib import Path

import ir_measures
import numpy as np
import pandas as pd
import polars as pl
import pytest

from engine import BM25, RM3, Formula, Index, InputError, Retriever
from evaluation import evaluate, fuse, load_collection, read_run, run_experiment, write_run

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TEXTS = {"d1": "kiwi kiwi plum", "d2": "kiwi fig fig", "d3": "plum fig pear"}
TOPICS = {"q1": "kiwi plum", "q2": "pears fig"}
JUDGMENTS = {"q1": {"d3": 1}, "q2": {"d3": 1}}
SCORES = {"q1": {"d3": 2.0, "d1": 1.0}, "q2": {"d2": 2.0, "d3": 1.0}}


class Counts(Formula):
    power: float = 1

    def weight(self, d):
        return d.tf**self.power


def runs_of(results):
    return {name: dict(system.run) for name, system in results.systems.items()}


@pytest.mark.parametrize(
    "parts",
    [
        {},
        {"documents": [{"id": id, "text": text} for id, text in TEXTS.items()]},
        {"documents": pl.DataFrame({"id": list(TEXTS), "text": list(TEXTS.values())})},
        {"documents": pd.DataFrame({"docno": list(TEXTS), "text": list(TEXTS.values())})},
        {"topics": pd.DataFrame({"qid": list(TOPICS), "query": list(TOPICS.values())})},
        {"judgments": pd.DataFrame({"qid": list(TOPICS), "docno": "d3", "label": 1})},
        {"judgments": [ir_measures.Qrel(topic, "d3", 1) for topic in TOPICS]},
    ],
)
def test_data_in_memory_gives_what_its_files_give(fruit, parts):
    collection = {"documents": TEXTS, "topics": TOPICS, "judgments": JUDGMENTS} | parts
    config = {"systems": {"bm25": {}}}
    from_files = run_experiment(config, collection=fruit)
    from_memory = run_experiment(config | {"collection": collection}, out="out", report=False)
    assert runs_of(from_memory) == runs_of(from_files)
    assert from_memory.systems["bm25"].scores["AP"] == from_files.systems["bm25"].scores["AP"]
    assert "kiwi kiwi plum" not in Path("out/results.json").read_text()


def test_changed_data_is_not_taken_from_the_cache():
    def best(texts):
        collection = {"documents": texts, "topics": TOPICS, "judgments": JUDGMENTS}
        results = run_experiment({"collection": collection, "systems": {"bm25": {}}})
        return results.systems["bm25"].run["q1"][0].id

    assert (best(TEXTS), best(TEXTS | {"d1": "fig"})) == ("d1", "d3")


def test_objects_as_systems(fruit):
    collection = load_collection(fruit)
    finished = collection.index.run(collection.topics, BM25(k1=2))
    systems = {
        "class": {"ranker": Counts, "vary": {"power": range(1, 3)}},
        "instance": {"ranker": BM25(k1=2), "vary": {"b": np.array([0.75])}},
        "ranker": BM25(k1=2),
        "system": Retriever(BM25(k1=2), feedback=RM3(weight=0)),
        "run": finished,
        "under run": {"run": finished},
        "dicts": {"run": SCORES},
        "frame": {"run": pd.DataFrame(finished.to_frame().to_dicts())},
        "function": lambda query, depth: ["d3"],
        "fused": {"fuse": "rrf", "of": {"a": finished, "b": BM25()}},
    }
    measures = [ir_measures.RR, ir_measures.nDCG @ 10, "AP"]
    config = {"collection": collection, "systems": systems, "measures": measures}
    results = run_experiment(config, out="out", report=False)
    runs = runs_of(results)
    for name in ("instance[b=0.75]", "ranker", "run", "under run", "frame"):
        assert runs[name] == dict(finished)
    assert runs["class[power=2]"]["q1"][0] == ("d1", 5)
    assert results.systems["dicts"].scores["RR"] == 0.75
    assert results.winner == "function"
    assert not Path("out/winner.yaml").exists()
    assert any("no file holds <lambda>" in warning for warning in results.warnings)
    assert len(json.loads(Path("out/results.json").read_text())["systems"]) == 11


def test_a_redefined_function_runs_again(fruit):
    for id in ("d1", "d2"):

        def search(query, depth, id=id):
            return [id]

        systems = {"mine": {"call": search, "depends_on": []}}
        results = run_experiment({"collection": fruit, "systems": systems})
        assert results.systems["mine"].run["q1"][0].id == id


def test_an_index_as_the_documents():
    collection = {
        "documents": Index.build(TEXTS, "index"),
        "topics": TOPICS,
        "judgments": JUDGMENTS,
    }
    results = run_experiment({"collection": collection, "systems": {"bm25": {}}})
    assert results.systems["bm25"].run["q1"][0].id == "d1"


def test_an_index_takes_a_frame_of_topics():
    index = Index.build(TEXTS, "index")
    frame = pd.DataFrame({"qid": list(TOPICS), "query": list(TOPICS.values())})
    assert dict(index.run(frame)) == dict(Retriever().run(index, frame)) == dict(index.run(TOPICS))


def test_dicts_and_other_libraries_measures():
    write_run(SCORES, "mine.run")
    assert read_run("mine.run")["q2"] == [("d2", 2), ("d3", 1)]
    scores = evaluate(JUDGMENTS, SCORES, [ir_measures.P(rel=1) @ 1, ir_measures.RR])
    assert (scores[ir_measures.RR], scores["P@1"]) == (0.75, 0.5)


def test_finished_runs_fuse_in_one_line(write):
    other = write("other.run", "q1 Q0 d1 1 5 x\nq3 Q0 d9 1 5 x\n")
    assert dict(fuse([SCORES, other], k=0)) == {
        "q1": [("d1", 1 / 2 + 1), ("d3", 1)],
        "q2": [("d2", 1), ("d3", 1 / 2)],
        "q3": [("d9", 1)],
    }
    weighted = fuse({"a": SCORES, "b": other}, "wsum", normalise="none", weights={"a": 10})
    assert weighted["q1"] == [("d3", 20), ("d1", 15)]
    with pytest.raises(InputError, match="Did you mean 'rrf'"):
        fuse([SCORES], "rff")
