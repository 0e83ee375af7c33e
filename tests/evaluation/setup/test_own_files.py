import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from evaluation import run_experiment


@pytest.mark.parametrize(
    ("archive", "expected"),
    [("cran.tar.gz", 0.3148), ("cisi.tar.gz", 0.2276), ("nfcorpus.zip", 0.1520)],
)
@pytest.mark.parametrize("unpacked", [True, False])
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.slow
def test_init_writes_a_working_config(rankbench, public_data, archive, expected, unpacked):
    Path("data").mkdir()
    (shutil.unpack_archive if unpacked else shutil.copy)(public_data / "archives" / archive, "data")
    assert rankbench("init", "data").code == 0
    assert rankbench("run", "data", "--out", "out", "--no-report").code == 0
    results = json.loads(Path("out/results.json").read_text())
    assert results["systems"]["bm25"]["mean"]["AP"] == pytest.approx(expected, abs=0.001)
    assert "exists already" in rankbench("init", "data").err


def test_init_on_pages_beside_a_spreadsheet(rankbench, write):
    write("kiwi.md", "kiwi")
    write("fruit/fig.txt", "fig")
    write("queries.csv", "id,query\n1,figs\n")
    write("judgments.csv", "topic,document,grade\n1,fruit/fig,1\n")
    rankbench("init", ".")
    for _ in range(2):  # the second time, its own results lie among the pages
        assert "2 documents, 1 judged topic" in rankbench("run").out


def test_inspect_and_run_report_the_same_misfits(rankbench, fruit, write):
    write("docs.tsv", "d1\tkiwi\nd2\t\nd3\tkiwi\n")
    write("qrels.txt", "q1 0 d3 1\nq1 0 d9 2\nq7 0 d1 0\n")
    write("x.yaml", "collection: fruit.yaml\nsystems: {bm25: {}}")
    for said in (rankbench("inspect", fruit).out, rankbench("run", "x.yaml", "--no-report").err):
        for misfit in [
            "No words in 1 document: d2",
            "d1 = d3",
            "find: d9",
            "without judgments: q2",
            "in the judgments: q7",
            "fail there: q7",
        ]:
            assert misfit in said


def test_update_cost_is_reported_beside_build_cost(fruit):
    cost = (
        run_experiment({"collection": fruit, "systems": {"bm25": {}}, "update_cost": 2})
        .systems["bm25"]
        .cost
    )
    assert cost.update_seconds > 0


def test_ir_datasets_gets_cranfields_corrections(public_data, write, monkeypatch):
    write("irds/cranfield/cran.tar.gz", (public_data / "archives/cran.tar.gz").read_bytes())
    monkeypatch.setenv("IR_DATASETS_HOME", str(Path("irds").resolve()))
    write("x.yaml", "collection: irds:cranfield\nsystems: {bm25: {}}")
    # In a process of its own, since ir_datasets reads that variable when it is first imported.
    subprocess.run([sys.executable, "-m", "rankbench", "run", "x.yaml", "--no-report"], check=True)
    means = json.loads(Path("results/x/results.json").read_text())["systems"]["bm25"]["mean"]
    assert list(means.values()) == pytest.approx([0.3148, 0.3741, 0.2396], abs=0.001)


def test_two_runs_share_a_cache_and_an_output_folder(fruit, write):
    write("x.yaml", "collection: fruit.yaml\nsystems: {bm25: {}, lsa: {}}")
    command = [sys.executable, "-m", "rankbench", "run", "x.yaml", "--no-report"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    first, second = (run.communicate()[0] for run in runs)
    assert b"No clear winner" in first
    assert first == second


def test_one_changed_byte_in_the_cache_is_noticed(fruit):
    config = {"collection": fruit, "systems": {"bm25": {}}}
    before = run_experiment(config).systems["bm25"].run["q1"]
    (scores,) = Path("cache").rglob("scores.npy")
    scores.write_bytes(scores.read_bytes()[:128] + b"\x7f" * 8 + scores.read_bytes()[136:])
    assert run_experiment(config).systems["bm25"].run["q1"] == before
