"""A 100-setting BM25 grid as a whole process, with nothing cached but the compiled loop"""

import json
import shutil
import sys
from collections import defaultdict
from pathlib import Path

from whoosh.lang import stopwords_for_language

from benchmarks.race import RANKBENCH, output, race, seconds, vaswani
from evaluation import load_collection

GRID = {"k1": [0.6, 0.9, 1.2, 1.6, 2.0], "b": [0.3, 0.45, 0.6, 0.75, 0.9]}
ANALYSES = {"analysis.stopwords": ["none", "english"], "analysis.stemmer": ["none", "snowball"]}


def main(folder: Path) -> None:
    config = folder / "grid.yaml"
    config.write_text(
        json.dumps({"systems": {"bm25": {"tune": GRID | ANALYSES}}, "measures": ["AP"]})
    )
    for name in ("cranfield", vaswani(folder)):
        compare(folder, config, name)


def compare(folder: Path, config: Path, name: str | Path) -> None:
    collection, judgments = load_collection(name), defaultdict(dict)
    for topic, document, grade in collection.judgments.to_frame().rows():
        judgments[topic][document] = int(grade)
    # The peer gets its input already parsed.
    data = {
        "documents": {id: collection.index.text(id) for id in collection.index.ids},
        "topics": collection.judged_topics,
    }
    data |= {"judgments": judgments, "stop words": list(stopwords_for_language("english")), **GRID}
    (folder / "data.json").write_text(json.dumps(data))
    command, best = (
        [*RANKBENCH, "run", config, "--collection", name, "--no-report", "--out", folder / "out"],
        [],
    )

    def ours():
        shutil.rmtree(folder / "cache")
        output(*command)

    def theirs():
        best.append(
            float(output(sys.executable, "-m", "benchmarks.grid_peer", folder / "data.json"))
        )

    race(
        collection.name,
        {"rankbench": ours, "bm25s with pytrec_eval": theirs},
        rounds=3,
        warm_up=False,
    )
    trials = json.loads((folder / "out/results.json").read_text())["systems"]["bm25"]["tuning"][
        "trials"
    ]
    assert abs(max(trial["figure"] for trial in trials) - best[0]) < 0.001
    print(f"  run again, unchanged: {seconds(lambda: output(*command)):.3f} s")
