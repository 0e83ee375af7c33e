"""Users' code is never stale, and each folder's imports are its own."""

import hashlib
import os
from pathlib import Path

import pytest

from evaluation import run_experiment

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

RANKER = """
{imports}
from engine import Formula

class R(Formula):
    def weight(self, d):
        return {factor} * d.tf
"""


def top_scores(systems):
    results = run_experiment({"collection": "fruit.yaml", "systems": systems})
    return [system.run["q1"][0].score for system in results.systems.values()]


def edit(name, old, new):
    """To the same size and time."""
    path, before = Path(name), Path(name).stat()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


@pytest.mark.parametrize("imports", ["import helper", "lazy import helper"])
def test_each_folder_has_its_own_helper(fruit, write, imports):
    for folder, factor in [("v1", 1), ("v2", 2)]:
        write(f"{folder}/helper.py", f"FACTOR = {factor}\n")
        write(f"{folder}/r.py", RANKER.format(imports=imports, factor="helper.FACTOR"))
    # d1 holds the words of q1 three times.
    assert top_scores({"a": {"ranker": "v1/r.py:R"}, "b": {"ranker": "v2/r.py:R"}}) == [3, 6]


@pytest.mark.parametrize(
    ("file", "imports", "factor"),
    [
        ("r.py", "FACTOR = 1", "FACTOR"),
        ("helper.py", "from helper import FACTOR", "FACTOR"),
        ("helper.py", "lazy from helper import FACTOR", "FACTOR"),
        ("helper.py", "import os, helper as h", "h.FACTOR"),
        ("helper.py", "", "__import__('helper').FACTOR"),
        ("tools/numbers.py", "import tools.numbers", "tools.numbers.FACTOR"),
        ("tools/__init__.py", "import tools", "tools.FACTOR"),
        ("factor.txt", "from pathlib import Path", "int(Path('factor.txt').read_text()[-2])"),
    ],
)
def test_an_edit_gives_fresh_figures(fruit, write, file, imports, factor):
    write(file, "FACTOR = 1\n")
    write("r.py", RANKER.format(imports=imports, factor=factor))
    systems = {
        "mine": {"ranker": "r.py:R"},
        "sum": {"fuse": "combsum", "normalise": "none", "of": ["mine"]},
    }
    assert top_scores(systems) == [3, 3]
    edit(file, "FACTOR = 1", "FACTOR = 2")
    assert top_scores(systems) == [6, 6]


def test_an_edited_stemmer_gives_fresh_terms(fruit, write):
    write("stem.py", "def stem(word):\n    return word[:9]\n")
    systems = {"mine": {"ranker": "frequency", "analysis": {"stemmer": "stem.py:stem"}}}
    assert top_scores(systems) == [3]
    edit("stem.py", "word[:9]", "'x' * 1 ")
    assert top_scores(systems) == [6]  # each of the query's two words matches all three


def test_a_slow_system_is_reused_until_what_it_depends_on_changes(fruit, write):
    write("answer.txt", "1")
    write("helper.py", "FACTOR = 1\n")
    write(
        "slow.py",
        "from pathlib import Path\nfrom helper import FACTOR\n"
        "def search(query, depth):\n"
        "    Path('asked').touch()\n"
        "    return [('d3', FACTOR * int(Path('answer.txt').read_text()))]\n",
    )
    systems = {"slow": {"call": "slow.py:search", "depends_on": ["answer.txt"]}}
    assert top_scores(systems) == [1]
    Path("asked").unlink()
    assert top_scores(systems) == [1]
    assert not Path("asked").exists()
    edit("answer.txt", "1", "2")
    assert top_scores(systems) == [2]
    edit("helper.py", "1", "3")
    assert top_scores(systems) == [6]


def test_the_provenance_has_the_hash_of_each_file_of_code(fruit, write):
    files = [
        write("helper.py", "FACTOR = 1\n"),
        write("r.py", RANKER.format(imports="import helper", factor="helper.FACTOR")),
    ]
    results = run_experiment({"collection": fruit, "systems": {"mine": {"ranker": "r.py:R"}}})
    expected = {str(file): hashlib.sha256(file.read_bytes()).hexdigest() for file in files}
    assert results.provenance["code"] == expected


def test_a_formula_is_tuned_in_the_types_that_it_declares(fruit, write):
    source = RANKER.format(imports="", factor="self.window * len(range(self.cap))")
    write("r.py", source.replace("    def", "    window: float = 1\n    cap: int = 1\n    def"))
    tune = {"window": {"from": 0.1, "to": 0.4}, "cap": {"from": 1, "to": 9}}
    systems = {"mine": {"ranker": "r.py:R", "tune": tune, "trials": 6}}
    mine = run_experiment({"collection": fruit, "systems": systems}).systems["mine"]
    windows = {float(trial["values"]["window"]) for trial in mine.tuning["trials"]}
    assert len(windows) == 6 and min(windows) >= 0.1 and max(windows) <= 0.4


def test_classes_as_feedback_and_fusion(fruit, write):
    write(
        "mine.py",
        """
from engine import Feedback, FusionMethod

class Doubled(Feedback):
    times: float = 2
    def rewrite(self, queries, evidence):
        return self.times * queries.matrix()

class Count(FusionMethod):
    def votes(self, candidates):
        return candidates.ranks > 0
""",
    )
    systems = {
        "fed": {
            "ranker": "frequency",
            "feedback": "mine.py:Doubled",
            "vary": {"feedback.times": [2, 3]},
        },
        "votes": {"fuse": "mine.py:Count", "of": ["fed[times=2]", "fed[times=3]"]},
    }
    assert top_scores(systems) == [6, 9, 2]
