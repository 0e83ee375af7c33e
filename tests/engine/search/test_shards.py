"""However an index is divided into shards, every result is the same to the last bit."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import Analysis, Fusion, Index, Retriever
from engine.formats import documents
from engine.index import sharding
from engine.methods.registry import by_name, resolve
from engine.rankers import merging
from engine.rankers.contract import Ranker
from engine.stages.feedback.contract import Feedback
from engine.stages.fusion import ReciprocalRank
from evaluation.collection.bundled import CONFIGS
from tests.strategies import FRUIT, ids, queries, texts

RANKERS = {name: kind for name, kind in by_name(Ranker).items() if name != "dense"}
RANKERS["own"] = resolve(Ranker, f"{CONFIGS / 'my_ranker.py'}:InL2")
SYSTEMS = [
    *(Retriever(kind()) for kind in RANKERS.values()),
    *(Retriever(feedback=kind(documents=3, terms=2)) for kind in by_name(Feedback).values()),
    Retriever(RANKERS["tfidf"](scheme="Ltu.atc")),
    Retriever(RANKERS["tfidf"](scheme="anb.ntn")),
    Retriever(RANKERS["boolean"](operator="or")),
    Retriever(RANKERS["sdm"](), feedback="rm3", syntax=True),
    Retriever(RANKERS["field-mixture"](), syntax=True),
    Retriever(analysis=Analysis(stemmer=str.upper), neighbours=True, burstiness=True),
    *(
        Retriever(RANKERS[ranker](), passages=passages | {"score": score})
        for ranker, score in [("frequency", "best"), ("bm25", "sum"), ("boolean", "best")]
        for passages in ({"words": 3}, {"parent": "book"})
    ),
    Fusion({"a": Retriever(), "b": Retriever(RANKERS["dirichlet"]())}, ReciprocalRank()),
]
records = st.fixed_dictionaries({"title": texts, "text": texts, "book": st.sampled_from("xyzw")})
collections = st.dictionaries(ids, records, min_size=6, max_size=14)


def results(index, topics, depth, threads):
    for system in SYSTEMS:
        system = system.with_depth(depth)
        for filter in (None, {"book": ["x", "y"]}):
            yield system.run(index, topics, threads, filter).to_frame().rows()
        yield system.explain(index, topics["1"], depth)
    for frame in (index.vocabulary(), index.words(), index.postings(), index.vectors()):
        yield frame.rows()
    yield index.positions("kiwi fig").rows()


@settings(max_examples=6)
@given(collections, st.lists(queries, min_size=3, max_size=3), st.sampled_from([1, 2, 5, 99]))
def test_shards_and_threads_change_nothing(monkeypatch, collection, texts, depth):
    rows = [{"id": id, **record} for id, record in collection.items()]
    topics = dict(zip("12345", [*texts, "kiwi NOT plum", "fig pear the lime"], strict=True))
    for folder in ("whole", "divided"):
        shutil.rmtree(folder, ignore_errors=True)
    expected = list(results(Index.build(rows, "whole"), topics, depth, threads=1))

    with monkeypatch.context() as patch:
        patch.setattr(documents, "BATCH_CHARACTERS", 200)
        patch.setattr(sharding, "SHARD_BYTES", 1)
        patch.setattr(merging, "POSTINGS_PER_THREAD", 1)
        Index.build([*rows, {"id": "gone", "text": "unseen kiwi"}], "divided")
        index = Index.update("divided", delete=["gone"])
        assert list(results(index, topics, depth, threads=3)) == expected


@pytest.fixture
def divided(monkeypatch):
    """Each document is a shard. Lists the size of each one whose terms are worked out."""
    made, terms_of = [], sharding.terms_of
    monkeypatch.setattr(documents, "BATCH_CHARACTERS", 1)
    monkeypatch.setattr(sharding, "SHARD_BYTES", 1)
    monkeypatch.setattr(
        sharding, "terms_of", lambda part, *rest: made.append(part.size) or terms_of(part, *rest)
    )
    return made


def test_the_statistics_are_the_whole_collections(index_of, divided):
    index = index_of(FRUIT)
    assert len(index.view().shards) == 3
    # kiwi is in 2 of 3 documents, and all are of the average length.
    idf = np.log(1 + 1.5 / 2.5)
    assert index.search("kiwi") == [("d1", pytest.approx(idf * 4.4 / 3.2)), ("d2", idf)]


def test_an_update_works_out_only_its_own_shard(index_of, divided):
    folder = index_of(FRUIT).folder
    Index.open(folder).search("kiwi")
    divided.clear()
    assert Index.update(folder, {"d4": "kiwi"}).search("kiwi")[0].id == "d4"
    assert divided == [1]


def test_small_segments_share_a_shard(index_of, divided, monkeypatch):
    monkeypatch.setattr(sharding, "SHARD_BYTES", len(FRUIT[0] + FRUIT[1]))
    assert [shard.size for shard in index_of(FRUIT).view().shards] == [2, 1]


def test_it_needs_no_cache_and_outlives_one(index_of, divided, write, monkeypatch):
    system, index = Retriever(feedback="rm3"), index_of(FRUIT)
    index.view()
    shutil.rmtree(Path("cache"))
    hits = system.search(index, "plum")
    monkeypatch.setenv("RANKBENCH_CACHE", str(write("a file", "") / "cache"))
    assert len(hits) == 3 and system.search(Index.open(index.folder), "plum") == hits
