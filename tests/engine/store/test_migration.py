"""An index of format 1 opens as it is, and one commit rewrites it from its stored text."""

import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import whoosh.index
from whoosh.query import Term

from engine import Index, InputError
from engine.store import commits, segment_writing
from engine.store.inversion import invert
from tests.engine.store.format_1 import as_format_1

RELEASED = Path(__file__).parents[2] / "released/af67cb4"


def contents(folder):
    index = Index.open(folder)
    return [index.document(id) for id in index.ids], index.search(index.text(index.ids[0]))


def formats(folder):
    """The marker's, and the segments'."""
    marked = json.loads(Path(folder, "rankbench.json").read_text())["format"]
    return marked, {files.segment.format for files in commits.open_segments(Path(folder))}


def files(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


@pytest.mark.parametrize("name", ["pages-index", "shop-index"])
def test_only_a_commit_writes_and_it_needs_no_source(rankbench, name):
    shutil.copytree(RELEASED / name, "index")
    before = contents("index")
    with pytest.raises(InputError, match="no document"):
        Index.update("index", delete=["unknown"])
    assert files("index") == files(RELEASED / name)
    assert "Rewrote index in index format 2" in rankbench("index", "--index", "index").out
    assert (contents("index"), formats("index")) == (before, (2, {2}))
    migrated = files("index")
    assert "needs no rewriting" in rankbench("index", "--index", "index").out
    assert files("index") == migrated


def test_the_words_are_those_of_todays_tokeniser(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(segment_writing, "invert", lambda texts: invert(texts.str.reverse()))
        as_format_1(Index.build({"a": "kiwi plum", "b": "fig"}, "index").folder)
    expected = Index.build({"a": "kiwi plum", "b": "fig"}, "fresh").search("kiwi")
    for marked in (1, 2):
        assert formats("index") == (marked, {marked})
        assert Index.open("index").search("kiwi") == expected
        with whoosh.index.open_dir("index").searcher() as searcher:
            assert [hit["id"] for hit in searcher.search(Term("text", "kiwi"))] == ["a"]
        Index.update("index")


MIGRATE_UNTIL_KILLED = """
import os, signal, sys
from engine import Index
def kill_before_the_step(event, arguments):
    if event == sys.argv[1] and sys.argv[2] in str(arguments[0]):
        if event != "open" or arguments[2] & os.O_WRONLY:
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(kill_before_the_step)
Index.update("index")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
@pytest.mark.parametrize(
    ("event", "file", "left"),
    [
        ("open", "1.counts.npy", (1, {1})),
        ("os.rename", "rankbench.json", (1, {1})),
        ("os.rename", ".toc", (2, {1})),
        ("os.remove", ".text.npy", (2, {2})),
    ],
)
def test_a_kill_at_any_stage_loses_nothing(event, file, left):
    shutil.copytree(RELEASED / "shop-index", "index")
    before = contents("index")
    killed = subprocess.run([sys.executable, "-c", MIGRATE_UNTIL_KILLED, event, file], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert (contents("index"), formats("index")) == (before, left)
    Index.update("index")
    assert (contents("index"), formats("index")) == (before, (2, {2}))
