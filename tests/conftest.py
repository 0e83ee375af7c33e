import gc
import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import Keyboard, Locator, sync_playwright

from engine import Index, InputError
from engine.support.hashes import value_hash
from engine.support.threads import CORES
from engine.text.wordnet import wordnet
from evaluation.experiment import costs
from evaluation.report import drawing
from rankbench.cli import main

# Hugging Face's client hands this to epoll, which takes no more than some 24 days.
if int(os.environ.get("HF_HUB_ETAG_TIMEOUT", 0)) > 86_400:
    os.environ["HF_HUB_ETAG_TIMEOUT"] = "86400"

# Or the collector would go through all that the tests import, again and again.
gc.set_threshold(50_000)

# The tests commit thousands of small indexes, and on a real disk each commit waits for it.
_MEMORY_DISK = Path("/dev/shm")
if os.access(_MEMORY_DISK, os.W_OK) and shutil.disk_usage(_MEMORY_DISK).free > 4e9:
    os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", str(_MEMORY_DISK))

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("RANKBENCH_TEST_EXAMPLES", 20)),
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for a server or a browser."""
    return CORES + 1


@pytest.fixture(scope="session", autouse=True)
def less_repetition():
    """Hundreds of tests run an experiment. They time fewer queries, and share equal plots."""
    draw, drawn = drawing.saved, {}

    def drawn_once(chart, shown, notice):
        key = value_hash(chart.__name__, shown, notice)
        if key not in drawn:
            drawn[key] = draw(chart, shown, notice)
        return drawn[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(costs, "_TIMED_QUERIES", range(5, 8))
        patch.setattr(drawing, "saved", drawn_once)
        yield


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    """Each test runs in its own folder, with its own cache."""
    monkeypatch.setenv("RANKBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("RANKBENCH_DATA", raising=False)
    monkeypatch.chdir(tmp_path)


_PUBLIC_DATA = os.environ.get("RANKBENCH_TEST_DATA")
_PUBLIC_DATA = _PUBLIC_DATA and Path(_PUBLIC_DATA).resolve()


@pytest.fixture
def public_data(private_folders, monkeypatch):
    if not _PUBLIC_DATA:
        pytest.skip("set RANKBENCH_TEST_DATA to the folder of public collections")
    monkeypatch.setenv("RANKBENCH_DATA", str(_PUBLIC_DATA / "archives"))
    return _PUBLIC_DATA


@pytest.fixture
def index_of(tmp_path_factory):
    """Indexes texts as d1, d2, ..., or a dict of them by id."""

    def build(texts):
        if not isinstance(texts, dict):
            texts = {f"d{number}": text for number, text in enumerate(texts, 1)}
        documents = [{"id": id, "text": text} for id, text in texts.items()]
        return Index.build(documents, tmp_path_factory.mktemp("index"))

    return build


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def fruit(write):
    """A collection file for three documents and two topics."""
    write("docs.tsv", "d1\tkiwi kiwi plum\nd2\tkiwi fig fig\nd3\tplum fig pear\n")
    write("topics.tsv", "q1\tkiwi plum\nq2\tpears fig\n")
    write("qrels.txt", "q1 0 d3 1\nq2 0 d3 1\n")
    return write("fruit.yaml", "documents: docs.tsv\ntopics: topics.tsv\njudgments: qrels.txt\n")


@pytest.fixture(scope="session")
def browser():
    if (chromium := shutil.which("chromium") or shutil.which("google-chrome")) is None:
        pytest.skip("install Chromium to test the pages")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, monkeypatch):
    """A browser tab. A script error or a dialog fails the test."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))

    def once_loaded(action):
        """Playwright is quicker than any person, and would act before a page's scripts have run."""

        def act(self, *arguments, **options):
            getattr(self, "page", page).wait_for_load_state()
            return action(self, *arguments, **options)

        return act

    monkeypatch.setattr(Keyboard, "press", once_loaded(Keyboard.press))
    for name in ("click", "dblclick", "fill", "press", "check", "select_option"):
        monkeypatch.setattr(Locator, name, once_loaded(getattr(Locator, name)))
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def needs_wordnet():
    try:
        wordnet()
    except InputError as error:
        pytest.skip(str(error))


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def rankbench(capsys, monkeypatch):
    """Runs the command line in this process."""

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["rankbench", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return command
