"""Time and peak memory at ten times the large benchmark, each as a whole process"""

import io
import json
import sys
import time
from pathlib import Path

import polars as pl

from benchmarks import large_collection
from benchmarks.race import RANKBENCH, output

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
print(f"{min(times):.2f} s, {len(index.view().terms):,} terms")
"""

# From a small process, since Linux starts a child's peak at its parent's.
PEAK_KIB = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def main(folder: Path) -> None:
    large = large_collection.build()
    large.write(folder)
    for copies in (1, 10):
        write_copies(large.documents, copies, folder / "documents.jsonl")
        index = folder / f"index{copies}"
        measure(f"Indexing {copies}x", "index", folder / "documents.jsonl", "--index", index)
        print(
            f"Queries {copies}x: {output(sys.executable, '-c', QUERIES, index, folder / 'topics.tsv')}",
            end="",
        )
        if copies == 1:
            for size in (10, 100):
                tuned = {"bm25": {"tune": {"k1": [1 + step / 100 for step in range(size)]}}}
                experiment(f"A grid of {size} settings", folder, tuned)
    size = sum(file.stat().st_size for file in index.rglob("*") if file.is_file())
    print(f"The index at 10x: {size / 1e9:.2f} GB")
    experiment("Ten systems at 10x, with indexing and the report", folder, TEN_SYSTEMS)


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


def experiment(title: str, folder: Path, systems: dict) -> None:
    (folder / "scale.yaml").write_text(
        json.dumps({"collection": "collection.yaml", "systems": systems})
    )
    measure(title, "run", folder / "scale.yaml", "--out", folder / "out")


def measure(title: str, *arguments) -> None:
    start = time.perf_counter()
    peak = int(output(sys.executable, "-c", PEAK_KIB, *RANKBENCH, *arguments))
    print(
        f"{title}: {time.perf_counter() - start:.1f} s, {peak * 1024 / 1e9:.2f} GB",
        flush=True,
    )
