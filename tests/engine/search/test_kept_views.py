"""A large index's view is kept in the cache, and is never stale."""

import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings

from engine import BM25F, Analysis, Index, Retriever, SequentialDependence
from engine.index import sharding
from tests.strategies import FRUIT, corpora, queries

SYSTEMS = [
    Retriever(),
    Retriever(BM25F(), feedback="rm3"),
    Retriever(SequentialDependence(), Analysis(stemmer="none")),
    Retriever(syntax=True, neighbours=True),
    Retriever(SequentialDependence(), passages={"words": 3}),
]


@pytest.fixture(autouse=True)
def made(monkeypatch):
    """Every index counts as large. Lists each view that is worked out for the cache."""
    views, terms_of = [], sharding.terms_of
    monkeypatch.setattr(sharding, "_LEAST_BYTES_KEPT", 0)
    monkeypatch.setattr(sharding, "terms_of", lambda *given: views.append(1) or terms_of(*given))
    return views


@settings(max_examples=15)
@given(corpora, corpora, queries)
def test_it_ranks_as_one_made_afresh_does_after_any_update(index_of, made, first, second, query):
    folder = index_of(first).folder
    Index.open(folder).search(query)
    fresh = Index.update(folder, second)
    expected = [system.search(fresh, query) for system in SYSTEMS]
    for _ in range(2):
        made.clear()
        index = Index.open(folder)
        assert [system.search(index, query) for system in SYSTEMS] == expected
    assert not made


def test_a_damaged_one_is_made_again(index_of):
    index = index_of(FRUIT)
    Index.open(index.folder).search("kiwi")
    (file,) = Path("cache/views").glob("*/counts.npy")
    file.write_bytes(file.read_bytes()[:-4] + b"\x09\0\0\0")
    assert Index.open(index.folder).search("plum") == index.search("plum")


def test_a_cache_that_cannot_be_written_is_no_obstacle(index_of, write, monkeypatch):
    index = index_of(FRUIT)
    monkeypatch.setenv("RANKBENCH_CACHE", str(write("a file", "") / "cache"))
    assert Index.open(index.folder).search("plum") == index.search("plum")


def test_a_users_stemmer_is_asked_again(index_of, made):
    Index.open(index_of(FRUIT).folder).search("kiwi", analysis=Analysis(stemmer=str.upper))
    assert not Path("cache/views").exists()


def test_one_search_loads_neither_numba_nor_the_harness(index_of):
    search = ["-m", "rankbench", "search", "kiwi", "--index", index_of(FRUIT).folder]
    done = subprocess.run([sys.executable, "-Ximporttime", *search], capture_output=True, text=True)
    assert "kiwi kiwi plum" in done.stdout
    assert "numba" not in done.stderr and "evaluation.config" not in done.stderr
