"""The guide "A ranking with no typing", on PostgreSQL's manual."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

MANUAL = Path("/usr/share/doc/postgresql-doc-15/html")


@pytest.mark.skipif(not (MANUAL / "index.html").exists(), reason="install postgresql-doc-15")
@pytest.mark.slow
def test_three_commands_rank_the_systems(guide, succeed):
    shutil.copytree(MANUAL, "site")
    commands = guide["three commands"].splitlines()
    init, derive, run = (succeed(*shlex.split(command)[1:]) for command in commands)
    assert commands[1] in init.out and commands[2] in derive.out

    rows = map(json.loads, Path("site/link-topics.jsonl").read_text().splitlines())
    targets = {row["query"]: row["document"] for row in rows}
    assert 200 < len(targets) < 280
    assert targets["partial index"] == "indexes-partial"
    assert not {"Next", "Up", "Home", "CREATE TABLE", "pg_dump"} & targets.keys()
    assert not [query for query in targets if re.match(r"(Section|Chapter|Table) \d", query)]

    out = Path("results/site-link-topics")
    results = json.loads((out / "results.json").read_text())
    assert set(results["systems"]) >= {"bm25", "tfidf", "dirichlet", "rm3"}
    assert results["winner"] in results["systems"]
    for report in (run.out, json.dumps(results), (out / "report.html").read_text()):
        assert "Topics derived from link text" in report
