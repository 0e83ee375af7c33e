import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from evaluation.collection.bundled import CONFIGS


def test_the_quick_start_names_a_winner_and_says_who_made_the_collection(rankbench):
    code, out, _ = rankbench("run")
    results = json.loads(Path("results/quickstart/results.json").read_text())
    assert code == 0
    assert "Clear winner: auto." in out
    for report in (
        out,
        results["notice"],
        Path("results/quickstart/plots/precision-recall.svg").read_text(),
    ):
        assert "model-written and model-labelled" in report
    settings = [system["settings"] for system in results["systems"].values()]
    assert "whoosh" in {system.get("ranker") for system in settings}
    assert "porter" in {system.get("analysis", {}).get("stemmer") for system in settings}


def test_the_baselines_each_win_a_measure(rankbench, public_data):
    rankbench("run", CONFIGS / "baselines.yaml", "--out", "out", "--no-report", "--jobs", 1)
    systems = json.loads(Path("out/results.json").read_text())["systems"]

    def best(measure):
        return max(systems, key=lambda name: systems[name]["mean"][measure])

    assert [best("AP"), best("SetP"), best("SetR")] == ["bm25", "one-page", "everything"]
    assert best("Accuracy") == "nothing"


def test_index_update_and_search(rankbench, fruit):
    assert "3 documents" in rankbench("index", "docs.tsv", "--index", "ix").out
    hits = json.loads(rankbench("search", "kiwi plum", "--index", "ix", "-k", 1, "--json").out)
    assert hits == [{"id": "d1", "score": pytest.approx(1.116259)}]
    assert "2 documents" in rankbench("index", "--index", "ix", "--delete", "d1").out
    assert "kiwi fig fig" in rankbench("search", "kiwi", "--index", "ix").out


def test_search_with_a_configs_system(rankbench, fruit, write):
    write("x.yaml", "collection: fruit.yaml\nsystems: {bm25: {}, frequency: {}}")
    out = rankbench("search", "kiwi", "--config", "x.yaml", "--system", "frequency", "--json").out
    assert json.loads(out) == [{"id": "d1", "score": 2}, {"id": "d2", "score": 1}]


def test_eval(rankbench, fruit, write):
    write("a.run", "q1 Q0 d3 1 1 a\n")
    code, out, err = rankbench(
        "eval", "qrels.txt", "a.run", "-m", "map", "-m", "TN", "--documents", 3, "--json"
    )
    assert (code, json.loads(out)["systems"]["a.run"]["mean"]) == (0, {"AP": 0.5, "TN": 2})
    assert "q2" in err
    assert "q2" in rankbench("eval", "qrels.txt", "a.run", "--per-topic").out


def test_inspect_and_list(rankbench, fruit):
    assert "9, of which 4 distinct" in rankbench("inspect", fruit).out
    assert "idf = ln(1 + (N - df + 0.5) / (df + 0.5))" in rankbench("list", "rankers").out
    assert "P@k" in rankbench("list", "measures").out
    assert "model-labelled" in rankbench("list", "collections").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "gone.yaml"], "Cannot read gone.yaml"),
        (["run", "--collection", "cranfeld"], "Did you mean 'cranfield'"),
        (["search", "kiwi"], "Say where to search"),
        (["search", "kiwi", "--index", "gone"], "holds no index"),
        (["index", "--index", "gone", "--delete", "a"], "holds no index"),
        (["eval", "gone", "gone"], "there is no file gone"),
    ],
)
def test_a_mistake_exits_2_with_one_line(rankbench, arguments, message):
    code, out, err = rankbench(*arguments)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err


def python(*arguments, **environment):
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, check=True)


def test_utf8_files_under_another_locale(write):
    write("docs.tsv", "dé\tcafé\nb\ttea\n")
    write("topics.tsv", "q\tCAFÉ\n")
    write("qrels", "q 0 dé 1\n")
    write(
        "x.yaml",
        "collection: {documents: docs.tsv, topics: topics.tsv, judgments: qrels}\nsystems: {é: bm25}",
    )
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert (
        b"1.0000" in python("-m", "rankbench", "run", "x.yaml", "--no-report", **ascii_only).stdout
    )


def test_eval_imports_no_heavy_library(fruit, write):
    write("a.run", "q1 Q0 d3 1 1 a\n")
    imports = python("-X", "importtime", "-m", "rankbench", "eval", "qrels.txt", "a.run").stderr
    names = {line.split("|")[-1].strip() for line in imports.decode().splitlines()}
    assert "polars" in names
    assert not names & {"whoosh", "numba", "nltk", "matplotlib", "scipy.stats"}


@pytest.mark.parametrize(
    ("bounds", "code"),
    [
        ("{value: 0.74, within: 0.01}", 0),
        ("{value: 0.7, within: 0.01}", 1),
        ("{value: 0.8, within: 0.01}", 1),
        ("{at_least: 0.75}", 0),
        ("{at_least: 0.76}", 1),
        ("{at_most: 0.7}", 1),
    ],
)
def test_expect_gates_the_exit_code(rankbench, fruit, write, bounds, code):
    write(
        "x.yaml",
        f"collection: fruit.yaml\nsystems: {{bm25: {{}}}}\nexpect:\n  bm25: {{AP: {bounds}}}",
    )
    outcome = rankbench("run", "x.yaml", "--no-report")
    assert outcome.code == code
    assert ("line 4: bm25 has AP 0.75, not" in outcome.err) == bool(code)


def test_explain_shows_the_working(rankbench, write):
    write("qrels", "q 0 a 2\nq 0 b 0\nq 0 d 1\n")
    write("a.run", "".join(f"q Q0 {id} 0 {-place} x\n" for place, id in enumerate("abcd")))
    out = " ".join(
        rankbench("eval", "qrels", "a.run", "--explain", "q", "--documents", 5).out.split()
    )
    for step in [
        "Retrieved 2 2 Not retrieved 0 1",
        "Accuracy = (TP + TN) / all = 3 / 5 = 0.6000",
        "3 c unjudged 1 0.3333 0.5000",
        "0.5 1 1.0000 0.6 2 0.5000",
        "11-point mean = 0.7727",
        "AP = (1/1 + 2/4) / 2 = 0.7500",
        "DCG = 2/log2(2) + 1/log2(5) = 2.4307",
        "nDCG@10 = 2.4307 / 2.6309 = 0.9239",
    ]:
        assert step in out


def test_the_robust03_runs_match_trec_eval(rankbench, public_data):
    expected = {
        "pircRBa1": [0.3101, 0.4540, 0.4572, 0.2887],
        "aplrob03a": [0.2998, 0.4510, 0.4409, 0.2779],
        "uwmtCR0": [0.2763, 0.4530, 0.4475, 0.2603],
        "MU03rob01": [0.1929, 0.3580, 0.3657, 0.1963],
        "humR03dc": [0.1248, 0.2200, 0.2529, 0.1297],
        "NLPR03vb10": [0.1055, 0.3970, 0.3944, 0.1265],
    }
    folder = public_data / "robust03"
    runs = [folder / f"input.{name}.gz" for name in expected]
    options = ["-m", "AP,P@10,nDCG@10,Bpref", "--json", "--baseline", runs[1]]
    results = json.loads(rankbench("eval", folder / "robust03_qrels.txt", *runs, *options).out)
    means = [system["mean"].values() for system in results["systems"].values()]
    assert [[round(mean, 4) for mean in row] for row in means] == list(expected.values())
    assert (results["winner"], results["baseline"]) == (runs[0].name, runs[1].name)


def test_a_folders_config_is_found_and_names_its_results(rankbench, write):
    write("site/docs/a.txt", "can't log in with C++")
    write("site/topics.tsv", "1\tlog\n2\tzebra\n")
    write("site/qrels", "1 0 a 1\n2 0 a 1\n")
    collection = "{documents: docs/*.txt, topics: topics.tsv, judgments: qrels}"
    write("site/rankbench.yaml", f"collection: {collection}\nsystems: {{bm25: {{}}, dph: {{}}}}")
    ran = rankbench("run", "site", "--no-report")
    assert ran.out.startswith("docs, 1 document")
    assert "Warning: Each of bm25, dph has no results for 1 judged topic" in ran.err
    assert Path("results/site/results.json").exists()
    assert (
        "Terms searched: c++, log\n" in rankbench("search", "the C++ logs", "--config", "site").err
    )
    assert "In no document: Zebras\n" in rankbench("search", "Zebras log", "--config", "site").err
