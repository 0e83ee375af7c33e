import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import InputError
from evaluation import compare
from evaluation.report.file_names import file_names
from evaluation.report.folder import write_results


def write_out(*names):
    runs = {name: {"q": ["a"]} for name in names}
    write_results(compare({"q": ["a"]}, runs), Path("out"), report=False)


def test_its_own_old_files_go_and_other_files_stay(write):
    write_out("old")
    write("out/runs/mine.run", "mine")
    write_out("new")
    assert sorted(file.name for file in Path("out/runs").iterdir()) == ["mine.run", "new.run"]


@pytest.mark.parametrize("name", ["results.json", "runs/a.run"])
def test_someone_elses_file_is_never_replaced(write, name):
    mine = write(f"out/{name}", "{}")
    with pytest.raises(InputError, match="did not write"):
        write_out("a")
    assert list(Path("out").rglob("*.*")) == [Path("out", name)]
    assert mine.read_text() == "{}"


@given(
    st.sets(st.text(min_size=1) | st.sampled_from(["lnc.ltc", "Lnc.ltc", "..", "CON", "é" * 300]))
)
def test_file_names_are_safe_and_distinct(names):
    stems = file_names(names).values()
    assert len({stem.casefold() for stem in stems}) == len(names)
    for stem in stems:
        assert not re.search(r'^[-.]|^CON$|[\s\x00-\x1f/\\:*?"<>|]', stem)
        assert len(stem.encode()) < 200


def test_an_edited_file_is_no_longer_its_own(write):
    write_out("a", "b")
    write("out/runs/a.run", "mine now")
    with pytest.raises(InputError, match="was edited"):
        write_out("a")
    write_out("b")
    assert Path("out/runs/a.run").read_text() == "mine now"


def test_runs_that_are_inputs_stay(rankbench, fruit, write):
    write("x.yaml", "collection: fruit.yaml\nsystems: {bm25: {}}")
    rankbench("run", "x.yaml", "--out", "out", "--no-report")
    assert rankbench("eval", "qrels.txt", "out/runs/bm25.run", "--out", "out").code == 0
    write("x.yaml", "collection: fruit.yaml\nsystems: {old: {run: out/runs/bm25.run}}")
    assert [rankbench("run", "x.yaml", "--out", "out", "--no-report").code for _ in range(2)] == [
        0,
        0,
    ]
