"""The guide "A table for a paper". The other engine is bm25s."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import bm25s
import nbformat
import pytest
from nbclient import NotebookClient
from statsmodels.stats.multitest import multipletests

from evaluation import load_collection

OUT = Path("results/paper")
LACKING = "3"  # a Vaswani topic in the half that is scored

pytestmark = pytest.mark.skipif(
    not shutil.which("pdflatex"),
    reason="install pdflatex (texlive-latex-base) to compile the table",
)


def run_of_bm25s(name):
    collection = load_collection(name)
    ids = list(collection.index.ids)
    texts = [collection.index.text(id) for id in ids]
    engine = bm25s.BM25()
    engine.index(bm25s.tokenize(texts, show_progress=False), show_progress=False)
    topics = [topic for topic in collection.judged_topics if topic != LACKING]
    queries = bm25s.tokenize([collection.topics[topic] for topic in topics], show_progress=False)
    found, scores = engine.retrieve(queries, k=100, show_progress=False)
    return "".join(
        f"{topic} Q0 {ids[number]} {rank + 1} {scores[row, rank]} bm25s\n"
        for row, topic in enumerate(topics)
        for rank, number in enumerate(found[row])
    )


def run_files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("*/runs/*.run")}


@pytest.mark.slow
def test_from_one_config_to_a_table_and_a_notebook(
    public_data, guide, save, write, succeed, monkeypatch, tmp_path
):
    shutil.copytree(public_data / "vaswani", "vaswani")
    write(
        "vaswani.yaml",
        "{documents: vaswani/doc-text.trec, topics: vaswani/query-text.trec, judgments: vaswani/qrels}",
    )
    write("runs/vaswani.run", run_of_bm25s("vaswani.yaml"))
    write("runs/nfcorpus.run", run_of_bm25s("nfcorpus"))
    save("handout.py")

    warnings = succeed("run", save("paper.yaml")).err
    assert "vaswani: other has no results for 1 judged topic" in warnings
    results = {
        name: json.loads((OUT / name / "results.json").read_text(encoding="utf-8"))
        for name in ("vaswani", "nfcorpus")
    }
    assert [each["topics"] for each in results.values()] == [47, 161]
    assert results["vaswani"]["systems"]["other"]["per_topic"]["AP"][LACKING] == 0

    significant = 0
    for each in results.values():
        assert all(each["systems"][name]["tuning"]["trials"] for name in ("bm25", "dirichlet"))
    for each in [*results.values(), json.loads((OUT / "results.json").read_text(encoding="utf-8"))]:
        rivals = [system for name, system in each["systems"].items() if name != "bm25"]
        for measure in each["measures"]:
            tests = [rival["tests"][measure] for rival in rivals]
            rejected, adjusted, *_ = multipletests([test["p"] for test in tests], method="holm")
            assert [test["p_adjusted"] for test in tests] == pytest.approx(adjusted)
            significant += rejected.sum()
    table = (OUT / "tables/combined.tex").read_text(encoding="utf-8")
    assert "Holm" in table
    assert table.partition(r"\begin{tabular}")[2].count("arrow") == significant > 0
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", save("paper.tex").name]
    latex = subprocess.run(command, capture_output=True, text=True)
    assert latex.returncode == 0, latex.stdout
    assert "Overfull" not in latex.stdout

    # A new process and an empty cache, so that nothing is reused.
    monkeypatch.setenv("RANKBENCH_CACHE", str(tmp_path / "empty-cache"))
    rerun = ["run", "paper.yaml", "--no-report", "--out", "again"]
    subprocess.run([sys.executable, "-m", "rankbench", *rerun], check=True)
    assert len(run_files(OUT)) == 10
    assert run_files(Path("again")) == run_files(OUT)

    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    cells = [nbformat.v4.new_code_cell(source) for source in guide["paper.ipynb"].split("\n\n")]
    notebook = NotebookClient(nbformat.v4.new_notebook(cells=cells), timeout=300).execute()
    imports, *shown = notebook.cells
    assert not imports.outputs
    for cell in shown:
        assert [output.output_type for output in cell.outputs] == ["execute_result"], cell.outputs
    combined, single, plot, means, per_topic = (cell.outputs[0].data for cell in shown)
    figure = f"{results['nfcorpus']['systems']['rm3']['mean']['AP']:.4f}"
    assert figure in combined["text/html"]
    assert "rm3 has AP" in single["text/html"]
    assert any(kind.startswith("image/") for kind in plot)
    assert means["text/html"].count("<td>nfcorpus</td>") == 5
    assert "shape: (47, 3)" in per_topic["text/plain"]
