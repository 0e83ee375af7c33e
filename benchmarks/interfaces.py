"""Each kind of system, command and page, on CISI, the large benchmark and four times that"""

import json
import shutil
import warnings
from functools import partial
from pathlib import Path

import polars as pl

from benchmarks import large_collection
from benchmarks.race import RANKBENCH, output, public_data, seconds, show
from benchmarks.scale import write_copies
from evaluation import load_collection, load_system
from evaluation.config.config import Config
from rankbench.web.app import create_app

OWN_CODE = """
def rewrite(query): return query
def score(query, documents): return [-len(each["text"]) for each in documents]
def grade(query, document): return len(document["best_passages"]) % 3
def ask(passage): return f"What is {passage.split()[-1]} {len(passage)}?"
"""
SYSTEMS = {
    "bm25": {},
    "rm3": {"ranker": "bm25", "feedback": "rm3"},
    "passages": {"ranker": "bm25", "passages": {"words": 50}},
    "parents": {"ranker": "bm25", "passages": {"parent": "book"}},
    "syntax": {"ranker": "bm25", "syntax": True},
    "spelling": {"ranker": "bm25", "spelling": True},
    "synonyms": {"ranker": "bm25", "expansion": {"method": "synonyms", "file": "synonyms.txt"}},
    "neighbours": {"ranker": "bm25", "neighbours": True},
    "rewrite": {"ranker": "bm25", "rewrite": "mine.py:rewrite"},
    "rerank": {"ranker": "bm25", "rerank": "mine.py:score"},
    "fusion": {"fuse": "rrf", "of": ["bm25", "rm3"]},
}
QUERY = "library science"


def main(folder: Path) -> None:
    warnings.simplefilter("ignore")
    public_data()
    cisi, large = load_collection("cisi"), large_collection.build()
    small = large_collection.LargeCollection(
        cisi.index.ids.to_frame().with_columns(
            text=pl.Series(map(cisi.index.text, cisi.index.ids))
        ),
        cisi.judged_topics,
        dict(cisi.judgments.to_frame().group_by("topic").agg("document").rows()),
    )
    for name, collection, copies in [("cisi", small, 1), ("large", large, 1), ("4x", large, 4)]:
        print(f"\n{name}")
        prepare(folder / name, collection, copies)
        for interface in (python, commands, pages):
            interface(folder / name)


def prepare(folder: Path, collection, copies: int) -> None:
    collection.write(folder)
    columns = {"book": pl.int_range(pl.len()) // 10, "year": 1900 + pl.int_range(pl.len()) % 100}
    write_copies(collection.documents.with_columns(**columns), copies, folder / "documents.jsonl")
    (folder / "mine.py").write_text(OWN_CODE)
    (folder / "synonyms.txt").write_text("library, archive\nscience, knowledge\n")
    (folder / "log.txt").write_text("\n".join(list(collection.topics.values()) * 20))
    two = {"bm25": {}, "rm3": SYSTEMS["rm3"]}
    configs = {"all": {"systems": SYSTEMS}, "two": {"systems": two}}
    configs["assessed"] = {"systems": two, "assessors": {"mine": {"call": "mine.py:grade"}}}
    for name, keys in configs.items():
        (folder / f"{name}.yaml").write_text(json.dumps({"collection": "collection.yaml", **keys}))


def python(folder: Path) -> None:
    collection = load_collection(folder)
    index = collection.index
    topics = {
        id: " ".join(filter(str.isalpha, text.split())) for id, text in collection.topics.items()
    }
    systems = {name: load_system(folder / "all.yaml", name, index).system for name in SYSTEMS}
    runs = {name: partial(each.run, index, topics) for name, each in systems.items()}
    runs["filter"] = partial(systems["bm25"].run, index, topics, filter="year=1950..1959")
    show("All topics", runs)
    searches = {name: partial(each.search, index) for name, each in systems.items()}
    searches["filter"] = partial(searches["bm25"], filter="year=1950..1959")
    texts = list(topics.values())[:50]
    show(
        "50 queries in turn",
        {name: lambda f=f: list(map(f, texts)) for name, f in searches.items()},
    )


def commands(folder: Path) -> None:
    config, out, collection = folder / "two.yaml", folder / "out", load_collection(folder)
    topic, id = next(iter(collection.topics)), collection.index.ids[0]
    source, index = folder / "documents.jsonl", folder / "index"
    # In this order, since some read what others write.
    arguments = {
        "run": ["run", config, "--out", out],
        "run --against": ["run", config, "--no-report", "--out", folder / "b", "--against", out],
        "eval": ["eval", folder / "qrels.txt", out / "runs/bm25.run"],
        "eval of a class": ["eval", folder, out / "runs"],
        "explain": ["explain", config, "--topic", topic, "--system", "rm3", "--against", "bm25"],
        "explain --document": ["explain", config, "--topic", topic, "--document", id],
        "inspect": ["inspect", folder],
        "inspect --term": ["inspect", folder, "--term", "library"],
        "inspect --document": ["inspect", folder, "--document", id],
        "search": ["search", QUERY, "--config", config],
        "search --filter": ["search", QUERY, "--config", config, "--filter", "year=1950..1959"],
        "index --sync": ["index", source, "--index", index, "--sync"],
        "save": ["save", config, folder / "saved", "--system", "rm3"],
        "search, saved": ["search", QUERY, "--config", folder / "saved"],
        "pool": ["pool", config, "--out", folder / "new/pool.csv"],
        "assess": ["assess", folder / "assessed.yaml", "--limit", 200],
        "derive log": [
            "derive",
            "log",
            folder / "log.txt",
            config,
            "--out",
            folder / "new/log.jsonl",
        ],
        "derive questions": [
            *("derive", "questions", config, "--call", f"{folder / 'mine.py'}:ask"),
            *("--out", folder / "new/questions.jsonl"),
        ],
    }

    def command(arguments: list) -> None:
        shutil.rmtree(folder / "new", ignore_errors=True)
        (folder / "new").mkdir()
        output(*RANKBENCH, *arguments)

    show("Commands", {name: partial(command, each) for name, each in arguments.items()})


def pages(folder: Path) -> None:
    config, apps = Config.load(folder / "two.yaml"), []
    print(f"Starting the server: {seconds(lambda: apps.append(create_app(config))):.1f} s")
    browser, id = apps[0].test_client(), config.collection.index.ids[0]
    browser.post("/name", data={"assessor": "timer"})
    topic = next(iter(config.collection.judged_topics.values()))
    addresses = [f"/?q={query}" for query in (QUERY, f'"{QUERY}"', "l*", "librery~2", "librery")]
    addresses += [f"/?q={QUERY}&system=rm3", f"/?like={id}", f"/api/search?q={QUERY}"]
    addresses += [f"/document?id={id}", f"/compare?q={topic}", "/topics", "/judge", "/agreement"]
    addresses += ["/grades", "/history", "/qrels.txt"]

    def get(address: str) -> None:
        assert browser.get(address).status_code == 200, address

    show("Pages", {address[:32]: partial(get, address) for address in addresses})
