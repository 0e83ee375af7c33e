"""The guide "A course assignment"."""

import json
from pathlib import Path

import polars as pl
import pytest
from scipy.stats import ttest_rel

OUT = Path("results/homework")
BM25 = "bm25[stopwords=default,stemmer=porter]"
HANDOUT = "handout[stopwords=default,stemmer=porter]"


def cached(kind):
    return {path: path.stat().st_mtime_ns for path in Path("cache", kind).glob("*.finished")}


@pytest.mark.slow
def test_from_cranfield_to_the_hand_in(public_data, guide, save, write, succeed):
    inspection = succeed("inspect", "cranfield").out
    assert "1,400" in inspection
    assert "1,837, on 225 topics" in inspection

    save("homework.yaml")
    assert f"\n{BM25} has AP" in succeed("run", "homework.yaml", "--no-report").out
    assert len(list(OUT.glob("runs/*.run"))) == 20
    indexes, runs = cached("indexes"), cached("runs")
    assert len(indexes) == 1

    save("handout.py")
    config = guide["homework.yaml"] + guide["homework.yaml, continued"]
    assert len(config.splitlines()) <= 25
    succeed("run", write("homework.yaml", config))
    assert cached("indexes").keys() == indexes.keys()
    assert cached("runs") == runs  # none is made again, and the handout's are not kept
    systems = json.loads((OUT / "results.json").read_text(encoding="utf-8"))["systems"]
    assert len(systems) == 24

    table = pl.read_csv(OUT / "tables/vary-across-systems.csv")
    assert table.shape == (6, 5)
    for name, row in [
        ("tfidf lnc.ltc", "tfidf[scheme=lnc.ltc,"),
        ("bm25", "bm25["),
        ("handout", "handout["),
    ]:
        figure = systems[f"{row}stopwords=none,stemmer=porter]"]["mean"]["AP"]
        assert table.filter(System=name)["none, porter"].item() == pytest.approx(figure)

    assert (OUT / "plots/precision-recall.png").read_bytes().startswith(b"\x89PNG")
    curves = pl.read_csv(OUT / "plots/precision-recall.csv").drop("System")
    assert curves.shape == (24, 11)
    assert all(list(curve) == sorted(curve, reverse=True) for curve in curves.rows())

    per_topic = pl.read_csv(OUT / "tables/per-topic.csv")
    mine, baseline = (per_topic.filter(System=name).sort("Topic")["AP"] for name in (HANDOUT, BM25))
    assert len(mine) == 225
    assert mine.mean() == pytest.approx(systems[HANDOUT]["mean"]["AP"])
    assert systems[HANDOUT]["tests"]["AP"]["p"] == pytest.approx(ttest_rel(mine, baseline).pvalue)
    assert "t-test" in (OUT / "tables/comparisons.md").read_text(encoding="utf-8")
