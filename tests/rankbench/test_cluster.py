"""A real Dask scheduler and two worker processes, all on loopback."""

import json
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from distributed import Client

from engine import Index
from engine.formats import documents
from engine.index import sharding
from evaluation.collection.bundled import CONFIGS, CORPORA

CONFIG = """
collection: everyday
systems:
  bm25: {vary: {analysis.stemmer: [none, snowball]}}
  mine: {ranker: "mine.py:InL2", vary: {c: [1, 2]}}
  tuned: {ranker: "mine.py:InL2", feedback: rm3, tune: {c: [0.1, 1, 5], feedback.terms: [5, 20]}}
  fused: {fuse: rrf, of: [tuned, "bm25[stemmer=none]"]}
"""
FUNCTIONS = """
import sys
from pathlib import Path
from helper import first_words

def note(name):
    if "worker" in sys.argv:
        Path(__file__).with_name(f"worker-{name}").touch()

def expand(query, words=2):
    note("expand")
    return first_words(query, words)

def score(query, documents, power: float = 1):
    note("score")
    return [each["score"] * len(each["text"]) ** power for each in documents]

def stem(word):
    note("stem")
    return word[:4]

def search(query, depth):
    note("search")
    return [f"p{page:03}" for page in range(1, 30)]
"""
CALLS = """
collection: everyday
systems:
  rewritten: {ranker: bm25, rewrite: "mine.py:expand"}
  reranked: {ranker: bm25, rerank: "mine.py:score", tune: {rerank.power: [-1, 0, 1]}}
  stemmed: {ranker: bm25, analysis: {stemmer: "mine.py:stem"}}
  live: {call: "mine.py:search"}
"""
# The first worker to weigh anything dies in the middle of that task.
FATAL = """
        import os, sys
        if "worker" in sys.argv and os.path.exists(FUSE):
            try:
                os.rename(FUSE, FUSE + ".blown")
            except FileNotFoundError:
                pass
            else:
                os.kill(os.getpid(), 9)
        tfn ="""
# Each worker notes the shards that it weighs.
NOTING = """
        import os, sys
        if "worker" in sys.argv:
            open(f"{os.getpid()}-{d._shard.own.key}.held", "w").close()
        tfn ="""
BY_SHARD = """
  sdm: {ranker: sdm, feedback: rocchio}
  long: {ranker: tfidf, passages: {words: 20}}
  logic: {ranker: boolean, syntax: true}
  near: {ranker: bm25, neighbours: true, analysis: {stemmer: "mine.py:stem"}}
"""


@pytest.fixture
def cluster(tmp_path):
    dask, file = [sys.executable, "-m", "dask"], tmp_path / "scheduler.json"
    common = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        file,
    ]
    worker = [*dask, "worker", *common, "--no-nanny", "--nthreads", "1"]
    (tmp_path / "elsewhere").mkdir()
    processes = [
        subprocess.Popen(command, cwd=tmp_path / "elsewhere", stderr=subprocess.DEVNULL)
        for command in ([*dask, "scheduler", "--port", "0", *common], worker, worker)
    ]
    try:
        deadline = time.monotonic() + 60
        while (
            not (file.exists() and file.read_text().endswith("}")) and time.monotonic() < deadline
        ):
            time.sleep(0.1)
        yield json.loads(file.read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.slow
def test_a_cluster_gives_the_same_files_even_if_a_worker_is_killed(
    rankbench, write, cluster, monkeypatch
):
    address, workers = cluster
    fuse = write("fuse", "")
    source = (
        (CONFIGS / "my_ranker.py")
        .read_text()
        .replace("\n        tfn =", FATAL.replace("FUSE", repr(str(fuse))))
    )
    write("mine.py", source)
    write("x.yaml", CONFIG)
    monkeypatch.setenv("RANKBENCH_CACHE_GB", "0")  # whatever is not in use goes at once
    monkeypatch.setattr(documents, "BATCH_CHARACTERS", 30_000)
    outcome = rankbench("run", "x.yaml", "--no-report", "--out", "there", "--scheduler", address)
    assert outcome.code == 0, outcome.err
    assert sorted(worker.poll() or 0 for worker in workers) == [-9, 0]

    assert (
        rankbench(
            "index", CORPORA / "everyday/documents.jsonl", "--index", "ix", "--scheduler", address
        ).code
        == 0
    )
    assert len(list(Path("ix").glob("*.ids.arrow"))) > 2
    monkeypatch.undo()
    monkeypatch.chdir(fuse.parent)
    monkeypatch.setenv("RANKBENCH_CACHE", "another-cache")
    assert Index.open("ix").search("muffins") == Index.build(
        CORPORA / "everyday/documents.jsonl", "local"
    ).search("muffins")
    rankbench("run", "x.yaml", "--no-report", "--out", "here", "--jobs", 1)
    here, there = (
        {file.name: file.read_bytes() for file in Path(out, "runs").iterdir()}
        for out in ("here", "there")
    )
    assert here == there
    assert len(here) == 6


@pytest.mark.slow
@pytest.mark.parametrize("one_dies", [False, True])
def test_workers_share_a_large_indexs_shards(rankbench, write, cluster, monkeypatch, one_dies):
    address, workers = cluster
    with Client(address) as client:
        client.wait_for_workers(2)
    fuse = write("fuse", "")
    added = FATAL.replace("FUSE", repr(str(fuse))) if one_dies else NOTING
    source = (CONFIGS / "my_ranker.py").read_text().replace("\n        tfn =", added)
    write("mine.py", f"{source}\ndef stem(word):\n    return word[:4]\n")
    write("x.yaml", CONFIG + (BY_SHARD if not one_dies else ""))
    with monkeypatch.context() as patch:
        patch.setattr(documents, "BATCH_CHARACTERS", 30_000)
        patch.setattr(sharding, "SHARD_BYTES", 1)
        patch.setenv("RANKBENCH_CACHE", "shared")
        outcome = rankbench(
            "run", "x.yaml", "--no-report", "--out", "there", "--scheduler", address
        )
    assert outcome.code == 0, outcome.err
    rankbench("run", "x.yaml", "--no-report", "--out", "here")
    files = list(Path("here/runs").iterdir())
    assert len(files) >= 6
    for file in files:
        assert Path("there/runs", file.name).read_bytes() == file.read_bytes()
    if one_dies:
        assert sorted(worker.poll() or 0 for worker in workers) == [-9, 0]
    else:
        first, second = (
            {file.name.partition("-")[2] for file in Path("elsewhere").glob(f"{worker.pid}-*")}
            for worker in workers
        )
        assert first and first.isdisjoint(second) and abs(len(first) - len(second)) <= 1


@pytest.mark.slow
def test_users_functions_run_on_the_workers(rankbench, write, cluster):
    write("helper.py", "def first_words(text, count):\n    return ' '.join(text.split()[:count])\n")
    write("mine.py", FUNCTIONS)
    write("x.yaml", CALLS)
    outcome = rankbench("run", "x.yaml", "--no-report", "--out", "there", "--scheduler", cluster[0])
    assert outcome.code == 0, outcome.err
    assert {path.name for path in Path().glob("worker-*")} == {
        f"worker-{name}" for name in ("expand", "score", "search", "stem")
    }
    rankbench("run", "x.yaml", "--no-report", "--out", "here")
    for file in Path("here/runs").iterdir():
        assert Path("there/runs", file.name).read_bytes() == file.read_bytes()

    write("mine.py", FUNCTIONS.replace("range(1, 30)", "None"))
    outcome = rankbench("run", "x.yaml", "--out", "failed", "--scheduler", cluster[0])
    assert "The system 'live' failed" in outcome.err and "topic 1: TypeError" in outcome.err
    assert len(list(Path("failed/finished").glob("*.run"))) == 3


def test_an_unreachable_scheduler_is_a_clear_error(rankbench, monkeypatch):
    monkeypatch.setattr("engine.support.workers._CONNECT_SECONDS", 0.5)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        code, _, err = rankbench("run", "--scheduler", f"tcp://127.0.0.1:{unused.getsockname()[1]}")
    assert (code, err.count("\n")) == (2, 1)
    assert "Cannot reach a Dask scheduler" in err
