"""Machines with few open files, little space or nowhere to write. Each limit is a real one."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import engine

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and mounts"),
]
PYTHON = shlex.quote(sys.executable)
RANKBENCH = f"{PYTHON} -m rankbench"


def shell(script, prefix=()):
    return subprocess.run([*prefix, "sh", "-ec", script], capture_output=True, text=True)


@pytest.fixture
def with_mounts():
    """Runs a script whose mounts no other process sees."""
    private = ["env", "unshare", "--map-root-user", "--mount"]
    Path("disk").mkdir()
    if shell("mount -t tmpfs tmpfs disk", private).returncode:
        pytest.skip("needs the right to mount")
    return lambda script: shell(script, private)


@pytest.fixture
def experiment(fruit, write):
    write("x.yaml", "collection: fruit.yaml\nsystems: {bm25: {}}")


def test_400_systems_need_few_open_files(fruit, write):
    values = [number / 100 for number in range(1, 401)]
    write("x.yaml", f"collection: fruit.yaml\nsystems: {{bm25: {{vary: {{k1: {values}}}}}}}")
    outcome = shell(f"ulimit -n 1024; {RANKBENCH} run x.yaml --no-report --out out")
    assert outcome.returncode == 0, outcome.stderr[-300:]
    assert len(list(Path("out/runs").iterdir())) == 400


@pytest.mark.parametrize(
    ("adds", "limit", "smallest_mapped"),
    [(127, 256, ""), (23, 128, "array_files._SMALLEST_MAPPED = 0")],
)
def test_single_adds_need_few_open_files(write, adds, limit, smallest_mapped):
    write(
        "add.py",
        f"""
from engine.support import array_files
from engine import Index
{smallest_mapped}
for number in range({adds}):
    index = Index.update("index", [{{"id": number, "title": "fig", "text": "kiwi"}}])
print(len(index.search("kiwi", depth=200)))
""",
    )
    outcome = shell(f"ulimit -n {limit}; {PYTHON} add.py")
    assert outcome.stdout == f"{adds}\n", outcome.stderr


@pytest.mark.parametrize(
    ("command", "remedy"),
    [
        (f"{RANKBENCH} index large.tsv --index disk/index", "name another folder"),
        (f"RANKBENCH_CACHE=disk {RANKBENCH} run --out out --no-report", "set RANKBENCH_CACHE"),
        (f"{RANKBENCH} run --out disk/out --no-report", "use another --out"),
    ],
    ids=["index", "cache", "out"],
)
def test_a_full_disk_gets_a_remedy(with_mounts, write, command, remedy):
    write("large.tsv", "".join(f"d{number}\tkiwi plum\n" for number in range(10_000)))
    outcome = with_mounts(f"mount -t tmpfs -o size=64k tmpfs disk; {command}")
    assert outcome.returncode == 2, outcome.stderr
    assert (
        f"the disk is full. Earlier work is unharmed. Free some space, or {remedy}"
        in outcome.stderr
    )


def test_an_index_outlives_a_disk_that_fills_at_any_point(with_mounts, write):
    write(
        "fill.py",
        """
import shutil
from pathlib import Path
from engine import Index, InputError
Index.build([{"id": "a", "text": "kiwi"}], "disk/index")
room, filler = shutil.disk_usage("disk").free, Path("disk/filler")
for blocks in range(30):
    filler.write_bytes(bytes(room - 4096 * blocks))
    try:
        Index.update("disk/index", [{"id": "b", "text": "kiwi"}])
        break
    except InputError as error:
        assert "the disk is full" in str(error), error
        assert [hit.id for hit in Index.open("disk/index").search("kiwi")] == ["a"]
print(blocks > 10, len(Index.open("disk/index").search("kiwi")))
""",
    )
    outcome = with_mounts(f"mount -t tmpfs -o size=256k tmpfs disk; {PYTHON} fill.py")
    assert outcome.stdout == "True 2\n", outcome.stderr


@pytest.mark.parametrize("is_warm", [False, True])
def test_a_read_only_cache_gets_a_remedy(with_mounts, experiment, is_warm):
    run = f"RANKBENCH_CACHE=disk {RANKBENCH} run x.yaml --no-report"
    outcome = with_mounts(
        f"mount -t tmpfs tmpfs disk; {run if is_warm else 'true'}; mount -o remount,ro disk; {run}"
    )
    assert outcome.returncode == 2, outcome.stderr
    assert "Change its permissions, or set RANKBENCH_CACHE" in outcome.stderr


def test_a_read_only_index_can_be_searched_and_not_changed(with_mounts, fruit):
    index = f"{RANKBENCH} index docs.tsv --index disk/index"
    outcome = with_mounts(
        f"mount -t tmpfs tmpfs disk; {index}; mount -o remount,ro disk; "
        f"{RANKBENCH} search pear --index disk/index; {index}"
    )
    assert "d3" in outcome.stdout
    assert "Cannot write to the index disk/index: Read-only file system" in outcome.stderr


@pytest.mark.parametrize(
    "account",
    ['HOME="$PWD/disk/none"', "env -u HOME unshare --user --map-user=54321"],
    ids=["a home that is not there", "an account with no name"],
)
def test_a_read_only_install_with_no_home_works(with_mounts, experiment, monkeypatch, account):
    for name in [name for name in os.environ if name.startswith(("XDG_", "NUMBA_CACHE"))]:
        monkeypatch.delenv(name)
    monkeypatch.delenv("RANKBENCH_CACHE")
    Path("temporary").mkdir()
    install = shlex.quote(str(Path(engine.__file__).parent))
    outcome = with_mounts(
        f"mount -t tmpfs -o ro tmpfs disk; mount --bind -o ro {install} {install}; "
        f'TMPDIR="$PWD/temporary" {account} {RANKBENCH} run x.yaml --out out'
    )
    assert outcome.returncode == 0, outcome.stderr
    assert "Set RANKBENCH_CACHE" in outcome.stderr
    assert Path("out/report.html").exists()
    assert not [*Path("temporary").iterdir(), *Path().glob("~")]
