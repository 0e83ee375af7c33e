import csv
import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from evaluation import run_experiment
from evaluation.report import drawing
from evaluation.report.pictures import picture
from evaluation.report.table import Number, Table

HOSTILE = "=1+1 & 50%_a"
SCRIPT = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    pages = [
        (SCRIPT, "kiwi kiwi kiwi and a great many other words"),
        ("Short", "kiwi"),
        ("Far", "fig"),
    ]
    lines = [json.dumps({"id": f"d{n}", "title": t, "text": x}) for n, (t, x) in enumerate(pages)]
    files = {
        "documents": "\n".join(lines),
        "topics": "1\tkiwi </select><b>\n2\tfig",
        "judgments": "1 0 d0 2\n1 0 d1 0\n1 0 d2 1\n2 0 d2 1",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    systems = {
        "$x^$": {"ranker": "bm25", "b": 1, "vary": {"k1": [1, 2], "analysis.stemmer": ["none"]}},
        HOSTILE: {"ranker": "frequency"},
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RANKBENCH_CACHE", str(folder / "cache"))
        collection = {name: folder / name for name in files}
        run_experiment({"collection": collection, "systems": systems}, out=folder / "out")
    return folder / "out"


def test_every_table_and_plot_is_written_in_each_format(out):
    plots = [
        "means",
        "topic-spread",
        "topic-differences",
        "precision-recall",
        "precision-at-k",
        "recall-at-k",
        "latency",
    ]
    assert {file.name for file in (out / "plots").iterdir()} == {
        f"{plot}.{kind}" for plot in plots for kind in ("svg", "png", "csv")
    }
    for table in [
        "effectiveness",
        "comparisons",
        "cost",
        "vary-%24x%5E%24-by-k1",
        "vary-%24x%5E%24-grid",
    ]:
        assert all((out / f"tables/{table}.{kind}").exists() for kind in ("csv", "md", "tex"))
    assert (out / "runs/%3D1+1%20%26%2050%25_a.run").exists()


def test_names_stay_text_in_tables(out):
    for file in ["tables/effectiveness.csv", "tables/per-topic.csv", "plots/means.csv"]:
        assert list(csv.reader((out / file).read_text().splitlines()))[-1][0] == f"'{HOSTILE}"
    assert r"=1+1 \& 50\%\_a & \textbf{0.7500}" in (out / "tables/effectiveness.tex").read_text()
    assert r"| =1+1 &amp; 50%\_a | **0.7500** |" in (out / "tables/effectiveness.md").read_text()


def test_a_negative_number_stays_a_number_in_csv():
    assert Table(["-a"], [[Number(-0.125, "-0.1")]]).csv().split() == ["'-a", "-0.125"]


def test_sorting(page, out):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((out / "report.html").as_uri())
    section = page.locator("#effectiveness")
    section.get_by_role("button", name="AP", exact=False).first.click()
    expect(section.locator("tbody th").first).to_have_text(HOSTILE)
    page.keyboard.press("Enter")
    expect(section.locator("tbody th").last).to_have_text(HOSTILE)
    assert [Path(url).name for url in requests if not url.startswith(("data:", "blob:"))] == [
        "report.html"
    ]


def test_the_topic_view(page, out):
    page.goto((out / "report.html").as_uri())
    expect(page.locator("#query")).to_have_text("Topic 1: kiwi </select><b>")
    left, right = page.locator("#sides > div").all()
    expect(left.locator(".top li")).to_contain_text(
        [f"1{SCRIPT} id d0✓ grade 2", "2Short id d1✗ not relevant"]
    )
    expect(right.locator(".top li")).to_contain_text(["Short", SCRIPT])
    expect(left.locator(".missed li")).to_contain_text(["Far id d2 · not retrieved"])
    page.get_by_label("Order").select_option("right")
    expect(page.locator("#query")).to_have_text("Topic 2: fig")
    expect(left.locator("h4").first).to_have_text(f"{HOSTILE}: AP 1.0000")


def test_a_plot_is_drawn_again_only_when_what_it_shows_has_changed(monkeypatch):
    drawn, saved = [], drawing.saved
    monkeypatch.setattr(drawing, "saved", lambda *given: drawn.append(1) or saved(*given))

    def bars(mean, notice=""):
        return picture("bars", notice, "AP", ["bm25"], ["#000000"], [mean], [(0.0, 1.0)])

    first = bars(0.5)
    assert bars(0.5) == first and len(drawn) == 1
    assert first not in (bars(0.25), bars(0.5, "Model-labelled."))
