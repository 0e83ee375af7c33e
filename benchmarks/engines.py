"""Indexing and queries beside four peers, from raw text to ranked ids, on two inputs"""

from functools import partial
from itertools import islice
from pathlib import Path
from statistics import fmean

import polars as pl

from benchmarks import large_collection, passages
from benchmarks.large_collection import LargeCollection
from benchmarks.peers import ENGINES
from benchmarks.race import race, seconds
from engine import Index


def main(folder: Path) -> None:
    abstracts = passages.abstracts().select("id", text=pl.col("title") + " " + pl.col("text"))
    long_texts = abstracts["text"].to_list()
    for name, source in {"The dictionary": large_collection, "Passages": passages}.items():
        print(f"{name}:")
        compare(source.build(), long_texts[:200], folder)

    engines = {name: kind(abstracts, folder) for name, kind in ENGINES.items()}
    for engine in engines.values():
        engine.build()
    race(
        "NFCorpus, with 1,000 of its documents as queries",
        each(engines, lambda e: e.batch(long_texts[:1000], 1000)),
        rounds=3,
    )


def each(engines, work):
    return {name: partial(work, engine) for name, engine in engines.items()}


def compare(collection: LargeCollection, long_texts: list[str], folder: Path) -> None:
    documents, texts = collection.documents, list(collection.topics.values())
    engines = {name: kind(documents, folder) for name, kind in ENGINES.items()}

    def all_do(title, work, rounds=3):
        race(title, each(engines, work), rounds)

    all_do("Indexing, to the first answer", lambda e: (e.build(), e.one(texts[0])))
    check_equivalent(engines, texts[:300])
    unseen = {engine: iter(texts[300:]) for engine in engines.values()}
    all_do(
        "250 queries that are new, one at a time",
        lambda e: list(map(e.one, islice(unseen[e], 250))),
        rounds=5,
    )
    all_do("2,000 queries, depth 10", lambda e: e.batch(texts, 10), rounds=5)
    all_do("2,000 queries, depth 1,000", lambda e: e.batch(texts, 1000), rounds=5)
    all_do(
        "1,000 queries that were asked before, one at a time",
        lambda e: list(map(e.one, texts[:1000])),
        rounds=5,
    )
    all_do("200 NFCorpus documents as queries", lambda e: e.batch(long_texts, 1000))

    ours = engines["rankbench"]
    added = documents.head(100).with_columns(id="new" + pl.col("id"))
    update = seconds(lambda: Index.update(ours.folder, added))
    print(f"Adding 100 documents: {update:.3f} s; rebuilding: {seconds(ours.build):.3f} s")


def check_equivalent(engines, texts) -> None:
    """The top 10 differ a little: in ties, in tokenisers, and in lengths that peers round."""
    ours = [set(engines["rankbench"].one(text)) for text in texts]
    for name, engine in list(engines.items())[1:]:
        shared = fmean(
            len(top & set(engine.one(text))) / len(top)
            for top, text in zip(ours, texts, strict=True)
            if top
        )
        print(f"{name} shares {shared:.0%} of rankbench's top 10")
        assert shared > 0.75, "the engines are not doing the same work"
