import errno
import os
import pickle
import random
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import RM3, Index, InputError, Retriever
from engine.methods.registry import by_name
from engine.rankers.contract import Ranker
from engine.store import segment_writing
from tests.strategies import FRUIT, PLAIN, ids, queries, texts

SYSTEMS = [Retriever(kind()) for name, kind in by_name(Ranker).items() if name != "dense"] + [
    Retriever(feedback=RM3())
]
pages = st.fixed_dictionaries({"text": texts}, optional={"title": texts})
steps = st.lists(
    st.tuples(st.dictionaries(ids, pages, min_size=1, max_size=4), st.integers(0, 3)),
    min_size=1,
    max_size=12,
)


@settings(max_examples=20)
@given(steps, queries, st.randoms())
def test_any_updates_equal_a_fresh_build(tmp_path_factory, steps, query, random):
    folder, live = tmp_path_factory.mktemp("updated"), {}
    for added, count in steps:
        deleted = random.sample(sorted(live), min(count, len(live)))
        live = {id: page for id, page in live.items() if id not in deleted} | added
        updated = Index.update(folder, [{"id": id} | page for id, page in added.items()], deleted)
    fresh = Index.build(
        [{"id": id} | page for id, page in live.items()], tmp_path_factory.mktemp("fresh")
    )
    for system in SYSTEMS:
        assert system.search(updated, query, 100) == system.search(fresh, query, 100), system


def test_many_small_updates_leave_few_segments():
    for number in range(70):
        index = Index.update("index", [{"id": number, "text": "kiwi"}])
    assert len(index.search("kiwi", depth=100)) == 70
    assert len(list(Path("index").glob("*.ids.arrow"))) < 16


def test_a_newer_format_is_refused(index_of):
    folder = index_of(FRUIT).folder
    (folder / "rankbench.json").write_text('{"format": 99}')
    for use in (Index.open, lambda folder: Index.update(folder, delete=["d1"])):
        with pytest.raises(InputError, match=r"format 99.*Upgrade"):
            use(folder)


class Payload:
    def __reduce__(self):
        return os.mkdir, ("ran",)


def test_an_index_runs_no_code(index_of):
    folder = index_of(FRUIT).folder
    (contents,) = folder.glob("*.toc")
    data = contents.read_bytes()
    contents.write_bytes(
        data[: [*re.finditer(rb"\x80(\x02]|[\x04\x05]\x95)", data)][-1].start()]
        + pickle.dumps([Payload()], 2)
    )
    for use in (Index.open, lambda folder: Index.update(folder, delete=["d1"])):
        with pytest.raises(InputError, match="mkdir, which rankbench never writes"):
            use(folder)
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(OSError(errno.ENOSPC, "full"), InputError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_fault_midway_leaves_the_index_as_it_was(index_of, monkeypatch, fault, raised):
    folder, save = index_of(FRUIT).folder, segment_writing.save_array
    before = sorted(folder.glob("*.npy"))

    def failing(path, array):
        save(path, array)
        if "counts" in path.name:
            raise fault

    with monkeypatch.context() as patch, pytest.raises(raised):
        patch.setattr(segment_writing, "save_array", failing)
        Index.build([{"id": "x", "text": "kiwi"}], folder)
    assert sorted(folder.glob("*.npy")) == before
    assert len(Index.update(folder, delete=["d1"])) == 2


# In state n, documents n to n + 19 exist, and the last 10 of them say "state n".
WRITER = """
import sys
from engine import Index
def page(id, state): return {"id": id, "text": f"kiwi state{state}"}
first = int(sys.argv[1])
print(flush=True)
for n in range(first + 1, first + 1000):
    if n % 3:
        Index.update("index", [page(id, n) for id in range(n + 10, n + 20)], [n - 1])
    else:
        Index.build([page(id, n if id >= n + 10 else "") for id in range(n, n + 20)], "index")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_kills_at_random_moments_leave_a_whole_state():
    Index.build(
        [{"id": id, "text": "kiwi state0" if id >= 10 else "kiwi"} for id in range(20)], "index"
    )
    generator, state = random.Random(0), 0
    for _ in range(int(os.environ.get("RANKBENCH_TEST_KILLS", 8))):
        with subprocess.Popen(
            [sys.executable, "-c", WRITER, str(state)], stdout=subprocess.PIPE
        ) as writer:
            writer.stdout.readline()
            time.sleep(generator.uniform(0, 0.25))
            writer.kill()
        assert writer.returncode == -signal.SIGKILL
        index = Index.open("index")
        numbers = sorted(int(hit.id) for hit in index.search("kiwi", depth=100))
        assert numbers[0] >= state
        state = numbers[0]
        assert numbers == list(range(state, state + 20))
        assert len(index.search(f"state{state}", depth=100, analysis=PLAIN)) == 10
    assert state > 0
