"""Times rankbench beside bm25s on the large benchmark, from raw text to ranked ids.

Both sides use the same analysis, formula and threads, and take turns. Run: make bench
"""

import os
import statistics
import tempfile
import time
from collections.abc import Callable
from typing import Any

import bm25s
import large_collection
import numpy as np
import Stemmer
from whoosh.lang import stopwords_for_language

from engine import BM25, Index

ROUNDS = 7
THREADS = os.cpu_count() or 1
K1, B = 1.2, 0.75


class Rankbench:
    def __init__(self, collection: large_collection.LargeCollection, folder: str) -> None:
        self.collection, self.folder = collection, folder

    def build(self) -> None:
        """Writes the index to disk, with positions and stored text, and applies the analysis."""
        self.index = Index.build(self.collection.documents, self.folder)
        self.index.view()

    def query(self, depth: int) -> Any:
        run = self.index.run(self.collection.topics, BM25(k1=K1, b=B), depth, threads=THREADS)
        return run, run.ids.gather(run.documents)


class Bm25s:
    def __init__(self, collection: large_collection.LargeCollection) -> None:
        self.ids = collection.documents["id"].to_numpy()
        self.texts = collection.documents["text"].to_list()
        self.topics = list(collection.topics.values())
        self.options = {
            "token_pattern": r"\w+",
            "stopwords": list(stopwords_for_language("english")),
            "stemmer": Stemmer.Stemmer("english"),
            "show_progress": False,
        }

    def build(self) -> None:
        """Builds the index in memory only."""
        self.index = bm25s.BM25(k1=K1, b=B, method="lucene", backend="numba")
        self.index.index(bm25s.tokenize(self.texts, **self.options), show_progress=False)

    def query(self, depth: int) -> Any:
        tokens = bm25s.tokenize(self.topics, return_ids=False, **self.options)
        found = self.index.retrieve(tokens, k=depth, n_threads=THREADS, show_progress=False)
        return found.scores, self.ids[found.documents]


def race(work: str, ours: Callable[[], Any], theirs: Callable[[], Any]) -> None:
    """Prints the median times of two sides that take turns, after a round to warm up."""
    seconds: list[list[float]] = [[], []]
    for _ in range(1 + ROUNDS):
        for side, times in zip((ours, theirs), seconds, strict=True):
            start = time.perf_counter()
            side()
            times.append(time.perf_counter() - start)
    our_time, their_time = (statistics.median(times[1:]) for times in seconds)
    print(f"| {work} | {our_time:.3f} s | {their_time:.3f} s | {their_time / our_time:.1f}x |")


def check_equivalent(ours: Rankbench, theirs: Bm25s, depth: int) -> None:
    """bm25s leaves out the factor k1 + 1, scores in 32 bits, and pads with non-matches."""
    (run, _), (scores, _) = ours.query(depth), theirs.query(depth)
    np.testing.assert_allclose(run.scores / (K1 + 1), scores[scores > 0], rtol=1e-3)


def main() -> None:
    collection = large_collection.build()
    print(
        f"{collection.documents.height:,} documents, {len(collection.topics):,} topics, "
        f"{THREADS} threads, median of {ROUNDS} rounds, bm25s {bm25s.__version__}\n\n"
        "| Work | rankbench | bm25s | Ratio |\n|---|---|---|---|"
    )
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Rankbench(collection, folder), Bm25s(collection)
        race("Indexing", ours.build, theirs.build)
        for depth in (1000, 10):
            check_equivalent(ours, theirs, depth)
            race(
                f"Queries, depth {depth:,}",
                lambda depth=depth: ours.query(depth),
                lambda depth=depth: theirs.query(depth),
            )


if __name__ == "__main__":
    main()
