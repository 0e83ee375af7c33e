"""Scoring and comparing runs"""

import gzip
import json
import sys
import warnings
from pathlib import Path

import numpy as np
import polars as pl
import ranx

from benchmarks import large_collection
from benchmarks.race import RANKBENCH, output, public_data, race
from engine import Analysis, Index
from evaluation import Statistics, compare, write_run

MEASURES = {
    "AP": ("map", "map"),
    "P@10": ("P_10", "precision@10"),
    "nDCG@10": ("ndcg_cut_10", "ndcg@10"),
    "RR": ("recip_rank", "mrr"),
    "Rprec": ("Rprec", "r-precision"),
    "R@1000": ("recall_1000", "recall@1000"),
}
"""Our names, with those of pytrec_eval and of ranx."""
PYTREC_EVAL = """
import sys, pytrec_eval
qrels, run = pytrec_eval.parse_qrel(open(sys.argv[1])), pytrec_eval.parse_run(open(sys.argv[2]))
topics = pytrec_eval.RelevanceEvaluator(qrels, set(sys.argv[3:])).evaluate(run)
print(sum(topic["map"] for topic in topics.values()) / len(qrels))
"""


def main(folder: Path) -> None:
    warnings.simplefilter("ignore")
    large = large_collection.build()
    large.write(folder)
    index = Index.build(large.documents, folder / "index")
    write_run(index.run(large.topics, analysis=Analysis(stopwords="none")), folder / "large.run")
    evaluate("short ids", folder / "qrels.txt", folder / "large.run")
    evaluate("long ids that nearly all differ", *web_run(folder))
    robust03(folder)


def web_run(folder: Path) -> tuple[Path, Path]:
    """Random judgments and a run with ids like ClueWeb's: 50 judged documents for each topic."""
    random, size = np.random.default_rng(0), 2000 * 1000
    digits = pl.Series(random.choice(10**11, size, replace=False)).cast(pl.String).str.zfill(11)
    rows = pl.DataFrame({"digits": digits, "row": np.arange(size)}).select(
        topic=pl.col("row") // 1000 + 1,
        iteration=pl.lit("Q0"),
        document=pl.col("digits").str.replace(r"(\d{4})(\d\d)", "clueweb12-${1}wb-${2}-"),
        rank=pl.col("row") % 1000 + 1,
        score=np.sort(random.gamma(9, size=(2000, 1000)))[:, ::-1].ravel().round(6),
        tag=pl.lit("web"),
    )
    judged = rows.sample(size // 20, seed=0).sort("topic")
    judged = judged.select("topic", pl.lit(0), "document", grade=random.integers(0, 3, len(judged)))
    files = folder / "web.qrels", folder / "web.run"
    for table, file in zip((judged, rows), files, strict=True):
        table.write_csv(file, separator=" ", include_header=False)
    return files


def evaluate(shape: str, qrels: Path, run: Path) -> None:
    ours = [*RANKBENCH, "eval", qrels, run, "-m", ",".join(MEASURES)]
    theirs = [
        sys.executable,
        "-c",
        PYTREC_EVAL,
        qrels,
        run,
        *(names[0] for names in MEASURES.values()),
    ]

    def by_ranx():
        loaded = ranx.Qrels.from_file(str(qrels), "trec"), ranx.Run.from_file(str(run), "trec")
        return ranx.evaluate(
            *loaded, [names[1] for names in MEASURES.values()], make_comparable=True
        )

    ap = json.loads(output(*ours, "--json"))["systems"][run.name]["mean"]["AP"]
    assert abs(ap - float(output(*theirs))) < 1e-4
    sides = {"rankbench": lambda: output(*ours), "pytrec_eval": lambda: output(*theirs)}
    race(
        f"2 million lines with {shape}, six measures, whole process",
        sides | {"ranx, warm and in process": by_ranx},
    )


def robust03(folder: Path) -> None:
    data, names = public_data() / "robust03", ["AP", "P@10", "nDCG@10"]
    qrels, runs = data / "robust03_qrels.txt", []
    for packed in sorted(data.glob("*.gz")):
        runs.append(folder / packed.stem)
        runs[-1].write_bytes(gzip.decompress(packed.read_bytes()))

    def ours():
        statistics = Statistics(test="randomisation", pairs="all", permutations=10_000)
        results = compare(qrels, runs, names, statistics=statistics)
        return results.comparisons, results.verdict.sentences

    def theirs():
        loaded = [ranx.Run.from_file(str(run), "trec") for run in runs]
        measures = [MEASURES[name][1] for name in names]
        return ranx.compare(
            ranx.Qrels.from_file(str(qrels), "trec"), loaded, measures, "fisher", 10_000
        )

    race(
        "Six Robust03 runs, all pairs, 10,000 permutations, in process",
        {"rankbench": ours, "ranx, warm": theirs},
        rounds=3,
    )
