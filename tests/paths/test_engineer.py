"""The guide "Search for your own pages", on PostgreSQL's manual.

The judgments are made by a rule, `grade_by_rule`. It favours titles, so the figures show that
tuning follows the judgments, and say nothing about which ranker serves people better.
"""

import csv
import re
import runpy
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml
from playwright.sync_api import expect

MANUAL = Path("/usr/share/doc/postgresql-doc-15/html")

# Each query, and a pattern for the titles of the pages that answer it.
ANSWERS = {
    "can't log in": "authentication|logging",
    "C++ SDK": r"C\+\+",
    "error: 0x80 (I/O)": "error",
    "create index": "create index",
    "vacuum": "vacuum",
    "json functions": "json",
    "backup and restore": "backup|restore",
    "foreign keys": "foreign key|constraints",
    "streaming replication": "replication",
    "window functions": "window",
    "table partitioning": "partition",
    "trigger": "trigger",
}

pytestmark = pytest.mark.skipif(
    not (MANUAL / "index.html").exists(), reason="install postgresql-doc-15 for its HTML pages"
)


def grade_by_rule(query, title):
    return 2 if re.search(ANSWERS[query], title, re.IGNORECASE) else 0


@contextmanager
def served(config):
    command = [sys.executable, "-m", "rankbench", "serve", config, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[1]
        finally:
            server.kill()


def judge_in_browser(page, address, count):
    page.goto(f"{address}judge")
    page.get_by_label("Your name").fill("rule")
    page.get_by_role("button", name="Start").click()
    for done in range(count):
        expect(page.locator("#progress")).to_contain_text(f"{done} of ")
        query = list(ANSWERS)[int(page.locator("[name=topic]").input_value()) - 1]
        grade = grade_by_rule(query, page.locator("article .title").inner_text())
        page.locator(f"[name=grade][value='{grade}']").click()
    expect(page.locator("#progress")).to_contain_text(f"{count} of ")


def judge_in_sheet(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    with path.open("w", encoding="utf-8", newline="") as file:
        sheet = csv.DictWriter(file, rows[0])
        sheet.writeheader()
        sheet.writerows(row | {"grade": grade_by_rule(row["query"], row["title"])} for row in rows)


@pytest.mark.slow
def test_from_a_folder_of_pages_to_a_gate(guide, save, write, succeed, rankbench, page, capsys):
    shutil.copytree(MANUAL, "site")
    succeed("init", "site")
    assert Path("site/rankbench.yaml").exists()
    config = save("site/rankbench.yaml")
    write("site/topics.tsv", "".join(f"{n}\t{query}\n" for n, query in enumerate(ANSWERS, 1)))
    assert f"{len(list(MANUAL.glob('*.html'))):,}" in succeed("inspect", "site").out
    assert "no winner" in succeed("run", "site", "--no-report").out

    with served("site") as address:
        for query in list(ANSWERS)[:3]:
            printed = succeed("search", query, "--config", config).out
            page.goto(address)
            page.get_by_label("Query").fill(query)
            page.get_by_role("button", name="Search").click()
            best = printed.splitlines()[2].split()[1]
            expect(page.locator(".results li").first).to_contain_text(f"{best} · score")
        judge_in_browser(page, address, count=5)

    succeed("pool", "site", "--out", "site/pool.csv")
    judge_in_sheet(Path("site/pool.csv"))
    write(config, guide["site/rankbench.yaml"].replace("# judgments", "judgments"))
    assert "\ntitled has " in succeed("run", "site").out
    winner = yaml.safe_load(Path("results/site/winner.yaml").read_text(encoding="utf-8"))
    assert winner["systems"]["titled"]["weights"]["title"] > 1

    runpy.run_path(str(save("app.py")))
    assert "sql-createindex" in capsys.readouterr().out.split()

    succeed("pool", "site", "--qrels", "site/qrels.txt")
    succeed("run", save("gate.yaml"), "--no-report")
    write("gate.yaml", guide["gate.yaml"].replace("bm25f, weights: {title: 10}", "frequency"))
    regression = rankbench("run", "gate.yaml", "--no-report")
    assert regression.code == 1
    assert "Expectation not met" in regression.err
