"""`auto`: its gain in AP over BM25, how that holds up on a collection left out, and its cost"""

import importlib.util
import itertools
import json
import resource
import shutil
import warnings
from pathlib import Path
from statistics import fmean

import yaml

from benchmarks import large_collection, manual, scale
from benchmarks.race import RANKBENCH, output, race, vaswani
from evaluation import load_collection, load_system, run_experiment
from evaluation.collection.bundled import CONFIGS
from evaluation.config.auto import Auto

LEXICAL = {"bm25": {}, "best": {"auto": "lexical"}}
# The choices that made most difference to the design, each beside another that was as plausible.
CHOICES = {
    "of.feedback.burstiness.power": [1, 0.5],
    "of.feedback.neighbours.weight": [0.5, 0.3],
    "of.feedback.k1": [0.8, 1.2],
    "of.feedback.feedback.method": ["centroid", "rm3"],
    "shrink": [20, 2],
}


def scored(collection, systems: dict):
    config = {"systems": {"bm25": {}} | systems, "measures": ["AP"]}
    return run_experiment(config, collection=collection)


def gains(results) -> dict[str, float]:
    figures = {name: system.scores["AP"] for name, system in results.systems.items()}
    base = figures.pop("bm25")
    return {name: 100 * (figure / base - 1) for name, figure in figures.items()}


def compared(collection, systems: dict) -> dict[str, float]:
    fixed = Auto().mix_for([collection.index]).settings() | {"trained": True}
    results = scored(collection, systems | {"lexical, untrained": fixed})
    print(f"{results.subject.title}\n\n{results.table().markdown()}", flush=True)
    return gains(results)


def designs(collection) -> dict[str, dict]:
    """The mix as a config, once for each combination of the choices."""
    found = {}
    for values in itertools.product(*CHOICES.values()):
        mix = Auto().mix_for([collection.index]).settings()
        del mix["of"]["feedback"]["feedback"]["focus"]  # rm3 has none, and it is the default
        for path, value in zip(CHOICES, values, strict=True):
            *above, last = path.split(".")
            keys = mix
            for key in above:
                keys = keys[key]
            keys[last] = value
        found[" ".join(map(str, values))] = mix
    return found


def quality(folder: Path) -> None:
    warnings.simplefilter("ignore")
    names = ["cranfield", "cisi", vaswani(folder), "nfcorpus"]
    collections = {each.name: each for each in map(load_collection, names)}
    has_neural = importlib.util.find_spec("sentence_transformers") is not None
    kinds = ["lexical", "neural"] if has_neural else ["lexical"]
    systems = {kind: {"auto": kind} for kind in kinds}
    systems["shootout"] = yaml.safe_load((CONFIGS / "shootout.yaml").read_text())["systems"]["best"]
    found = [compared(each, systems) for each in collections.values()]
    for name in found[0]:
        print(f"Mean gain of {name}: {fmean(each[name] for each in found):+.1f}%")
    compared(load_collection(manual.write_collection(folder)), systems)

    by_design = {name: gains(scored(each, designs(each))) for name, each in collections.items()}
    for left_out, own in by_design.items():
        others = [each for name, each in by_design.items() if name != left_out]
        chosen = max(own, key=lambda design: fmean(each[design] for each in others))
        print(f"Without {left_out}, the design is {chosen}, which gains {own[chosen]:+.1f}% there")


def cost(folder: Path) -> None:
    (folder / "auto.yaml").write_text(json.dumps({"collection": "cranfield", "systems": LEXICAL}))

    def from_nothing(config: Path) -> None:
        shutil.rmtree(folder / "cache", ignore_errors=True)
        output(*RANKBENCH, "run", config, "--no-report", "--out", folder / "cranfield")

    sides = {"auto": folder / "auto.yaml", "the shootout": CONFIGS / "shootout.yaml"}
    race("Cranfield", {name: lambda c=each: from_nothing(c) for name, each in sides.items()}, 3)

    large = large_collection.build()
    large.write(folder)
    for copies in (1, 10):
        scale.write_copies(large.documents, copies, folder / "documents.jsonl")
        arguments = scale.experiment(folder, "out", LEXICAL)
        scale.measure(f"The large benchmark {copies}x", *arguments, cap=resource.RLIM_INFINITY)
        if copies == 1:
            time_queries(folder, list(large.topics.values()))


def time_queries(folder: Path, texts: list[str]) -> None:
    searchers = {
        "bm25": load_system(folder / "scale.yaml", "bm25"),
        "the winner": load_system(folder / "out/winner.yaml"),
    }

    def side(searcher):
        unseen = iter(texts)
        return lambda: [searcher.search(text) for text in itertools.islice(unseen, 300)]

    race("300 queries, one at a time", {name: side(each) for name, each in searchers.items()})


def main(folder: Path) -> None:
    quality(folder)
    cost(folder)
