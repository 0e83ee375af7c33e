"""A sync makes an index follow its source, and never empties it by accident."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import BM25F, RM3, Index, InputError, Retriever, Source
from tests.strategies import queries, texts

pytestmark = pytest.mark.filterwarnings("ignore::engine.support.errors.InputWarning")
SYSTEMS = [Retriever(), Retriever(BM25F()), Retriever(feedback=RM3())]
tags = st.sampled_from(["", "x", "y", ["x"], ["x", "y"], {"a": "x"}])
records = st.fixed_dictionaries({"text": texts}, optional={"title": texts, "tag": tags})
edits = st.dictionaries(st.sampled_from("abcde"), st.none() | records, min_size=2)


def documents(index):
    return {id: index.document(id) for id in index.ids}


def state(folder):
    files = [Path(folder), *Path(folder).iterdir()]
    return {file.name: file.stat().st_mtime_ns for file in files}


@settings(max_examples=12)
@given(st.lists(edits, min_size=3, max_size=10), queries)
def test_any_syncs_equal_a_fresh_build(tmp_path_factory, steps, query):
    folder, live = tmp_path_factory.mktemp("sync"), {}
    source = folder / "source.json"
    for step in steps:
        before = live
        live = {id: each for id, each in (live | step).items() if each} or {"z": {"text": "fig"}}
        source.write_text(json.dumps([{"id": id} | each for id, each in live.items()]))
        synced, fresh = Index.sync(folder / "synced", source), Index.build(source, folder / "fresh")
        assert (documents(synced), synced.columns) == (documents(fresh), fresh.columns)
        assert set(synced.changes.added) == live.keys() - before.keys()
        assert set(synced.changes.deleted) == before.keys() - live.keys()
        assert all(live[id] != before[id] for id in synced.changes.replaced)
    for system in SYSTEMS:
        assert system.search(synced, query, 100) == system.search(fresh, query, 100), system


def test_it_says_what_it_did_and_an_unchanged_source_writes_nothing(write, rankbench):
    write("shop.csv", "sku,text,price\na,pot,1\nb,pan,2\nc,urn,3\n")
    assert rankbench("index", "shop.csv", "--index", "ix", "--id", "sku", "--sync").code == 0
    write("shop.csv", "price,text,sku\n1,pot,a\n2.50,pan,b\n4,jug,d\n")
    assert rankbench("index", "shop.csv", "--index", "ix", "--sync").out.splitlines()[:4] == [
        "Added 1 document: d",
        "Replaced 1 document: b",
        "Deleted 1 document: c",
        "Left 1 document unchanged",
    ]
    before = state("ix")
    assert "Left 3 documents" in rankbench("index", "shop.csv", "--index", "ix", "--sync").out
    assert state("ix") == before


@pytest.fixture
def site(write):
    write("work/docs/home.md", "home")
    write("work/docs/api/calls.md", "calls")
    write("work/docs/api/old.md", "old")
    write("work/docs/logo.png", b"\x89PNG\xff")
    write("work/docs/more.jsonl", '{"id": "j1", "text": "kiwi"}\n{"id": "j2", "text": "fig"}\n')
    Index.update("work/ix", "work/docs")


def assert_refused(source, message, folder="work/ix"):
    before = Index.open(folder)
    with pytest.raises(InputError, match=message):
        Index.sync(folder, source)
    assert before.is_current()


def test_a_removed_or_excluded_file_loses_its_documents(site):
    Path("work/docs/home.md").unlink()
    assert Index.sync("work/ix", "work/docs").changes.deleted.to_list() == ["home"]
    synced = Index.sync("work/ix", Source("work/docs", exclude=["api"]))
    assert synced.ids.to_list() == ["j1", "j2"]


def test_an_empty_or_mistyped_source_deletes_nothing(site, write):
    Path("empty").mkdir()
    assert_refused("empty", "no file in")
    assert_refused("work/dosc", "no file at")
    assert_refused([], "no documents")
    assert_refused(write("other.csv", "id,text\n9,plum\n"), "none of the index's ids")
    assert_refused("work/docs/api", "no document was read from .*home.md")


@pytest.mark.parametrize("content", ["", '{"id": "j1", "te', b"\xff\xfe\x00"])
def test_a_file_that_can_no_longer_be_read_keeps_its_documents(site, write, content):
    write("work/docs/more.jsonl", content)
    assert_refused("work/docs", r"2 documents \(j1, j2\).*more.jsonl")
    assert_refused(Source("work/docs", exclude=["work"]), "more.jsonl")
    shutil.copytree("work", "copy")
    assert_refused("copy/docs", r"copy.docs.more.jsonl", "copy/ix")
    Path("work/ix/files.json").unlink()
    assert_refused("work/docs", "cannot be read: .*more.jsonl")


def test_every_source_that_still_exists_must_be_named(site, write):
    Index.update("work/ix", write("blog/news.md", "news").parent)
    assert_refused("work/docs", "news.md")
    assert not len(Index.sync("work/ix", ["work/docs", "blog"]).changes.deleted)
    shutil.rmtree("blog")
    assert_refused(["work/docs", "blog"], "no file at")
    assert Index.sync("work/ix", "work/docs").changes.deleted.to_list() == ["news"]


def test_a_new_export_takes_the_place_of_the_last(write):
    Index.update("ix", write("monday.csv", "id,text\n1,pot\n2,pan\n"))
    assert Index.sync("ix", write("tuesday.csv", "id,text\n2,pan\n")).ids.to_list() == ["2"]
    assert Index.sync("ix", write("tuesday.csv", "id,text\n3,urn\n")).ids.to_list() == ["3"]


def test_archives(write):
    def pack(**members):
        with zipfile.ZipFile("a.zip", "w") as archive:
            for name, digits in members.items():
                archive.writestr(
                    f"{name}.csv", "id,text\n" + "".join(f"{id},pot\n" for id in digits)
                )

    pack(a="12", b="34", c="56")
    sources = ["a.zip", str(write("d.csv", "id,text\n7,pan\n"))]
    Index.sync("ix", sources)
    assert_refused("d.csv", "a.zip", "ix")
    pack(a="12", b="34", c="")
    assert_refused(sources, "c.csv", "ix")
    pack(a="12", b="34")
    assert Index.sync("ix", sources).changes.deleted.to_list() == ["5", "6"]


def test_the_chosen_columns_are_remembered(write, rankbench):
    row = {"id": "a", "text": "pot", "cost": "1", "maker": {"name": "Acme", "phone": "5"}}
    write("a.json", json.dumps([row]))
    said = rankbench(
        "index", "a.json", "--index", "ix", "--column", "maker.name", "--column", "cots"
    )
    assert "--column names what none of these documents has: cots." in said.err
    assert Index.sync("ix", "a.json").columns == ["maker.name"]
    assert Index.sync("ix", Source("a.json", columns=[])).document("a") == {
        "id": "a",
        "text": "pot",
    }
