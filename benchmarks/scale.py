"""Up to five million documents, each command as a whole process under a cap of 4 GB"""

import filecmp
import io
import json
import os
import shutil
import sys
from pathlib import Path

import polars as pl

from benchmarks import large_collection
from benchmarks.memory import watched
from benchmarks.race import RANKBENCH, output

CAP = 4 * 10**9
TEN_SYSTEMS = {
    name: {}
    for name in ("bm25", "bm25+", "tfidf", "dirichlet", "jelinek-mercer", "pl2", "dph", "boolean")
}
TEN_SYSTEMS |= {
    "rm3": {"ranker": "bm25", "feedback": "rm3"},
    "fused": {"fuse": "rrf", "of": ["bm25", "tfidf"]},
}
QUERIES = """
import sys, time
from engine import Index
index = Index.open(sys.argv[1])
topics = dict(line.rstrip().split("\\t") for line in open(sys.argv[2]))
times = []
for _ in range(4):
    start = time.perf_counter(); index.run(topics); times.append(time.perf_counter() - start)
start = time.perf_counter()
for text in topics.values():
    index.search(text)
one = 1000 * (time.perf_counter() - start) / len(topics)
print(f"{min(times):.2f} s for all; {one:.2f} ms for one; {len(index.view().terms):,} terms")
"""


def main(folder: Path) -> None:
    large = large_collection.build()
    large.write(folder)
    cache = Path(os.environ["RANKBENCH_CACHE"])
    for copies in (1, 10, 40):
        print(f"{copies * len(large.documents):,} documents")
        write_copies(large.documents, copies, folder / "documents.jsonl")
        index = folder / "index"
        measure("Indexing", "index", folder / "documents.jsonl", "--index", index)
        print(
            f"  Queries: {output(sys.executable, '-c', QUERIES, index, folder / 'topics.tsv')}",
            end="",
        )
        print(f"  On disk: {gigabytes(index):.2f} GB, and a view {gigabytes(cache):.2f} GB")
        for done in (index, cache):
            shutil.rmtree(done)
        measure("Ten systems, with indexing and the report", *experiment(folder, "out"))
        shutil.rmtree(cache / "runs")
        measure("The systems again, on one thread", *experiment(folder, "again"), "--jobs", 1)
        require_same_runs(folder / "out", folder / "again")
        shutil.rmtree(cache)


def gigabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e9


def require_same_runs(first: Path, second: Path) -> None:
    names = [file.name for file in (first / "runs").iterdir()]
    same, _, _ = filecmp.cmpfiles(first / "runs", second / "runs", names, shallow=False)
    assert len(same) == len(TEN_SYSTEMS), "the run files differ"


def write_copies(documents: pl.DataFrame, copies: int, file: Path) -> None:
    """Each further copy respells its long words, so that the vocabulary grows."""
    with file.open("wb") as out:
        for copy in range(copies):
            respelt = pl.col("text").str.replace_all(r"\b(\w{10,})\b", f"${{1}}x{copy}")
            table = (
                documents.with_columns(pl.col("id") + f"-{copy}", respelt) if copy else documents
            )
            table.write_ndjson(text := io.BytesIO())
            out.write(text.getbuffer())


def experiment(folder: Path, out: str, systems: dict = TEN_SYSTEMS) -> list:
    """The arguments that run the systems."""
    config = folder / "scale.yaml"
    config.write_text(json.dumps({"collection": "collection.yaml", "systems": systems}))
    return ["run", config, "--out", folder / out]


def measure(title: str, *arguments, cap: int = CAP) -> None:
    seconds, (peak,) = watched([*RANKBENCH, *arguments], cap)
    print(f"  {title}: {seconds:.1f} s, {peak:.2f} GB", flush=True)
