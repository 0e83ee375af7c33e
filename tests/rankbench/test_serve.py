import http.client
import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from evaluation.collection.store import Store
from evaluation.config.config import Config
from rankbench.web.app import create_app
from rankbench.web.guards import is_loopback


@pytest.fixture
def serve():
    """Starts `rankbench serve` on a free loopback port, and returns the process and its address."""
    servers = []

    def start(*arguments):
        command = [sys.executable, "-m", "rankbench", "serve", *arguments, "--port", "0"]
        servers.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return servers[-1], servers[-1].stdout.readline().split()[1]

    yield start
    for server in servers:
        server.kill()
        server.communicate()


@pytest.mark.slow
def test_from_a_folder_of_pages_to_a_winner(rankbench, write, serve, page):
    write(
        "site/muffins.html",
        "<title>Muffins &lt;script&gt;alert(1)&lt;/script&gt;</title><p>Bake healthy muffins with oats.",
    )
    write("site/spam.md", "# Offers\n\n" + "muffin tin deals, muffin cases, tyre offers. " * 9)
    write("site/tyre.txt", "Mend a flat tyre with a patch.")
    rankbench("init", "site")
    server, address = serve("site")

    page.goto(address)
    expect(page.get_by_label("Query")).to_be_focused()  # autofocus comes after the load event
    page.keyboard.type("healthy mufins\n")
    page.get_by_role("link", name="healthy muffins", exact=True).click()
    expect(page.locator(".results li").first).to_contain_text("Muffins <script>alert(1)</script>")
    expect(page.locator(".results li").first.locator("p mark")).to_have_text(["healthy", "muffins"])
    page.get_by_role("button", name="Save as a topic").click()
    page.get_by_role("link", name="Topics").click()
    page.get_by_label("New topics").fill("flat tyre")
    page.get_by_role("button", name="Save topics").click()

    expect(page.locator("#acknowledgement")).to_contain_text("flat tyre")

    def judge_all(name, spam_grade, most=99):
        page.goto(f"{address}name")
        page.get_by_label("Your name").fill(name)
        page.get_by_role("button", name="Start").click()
        expect(page.locator("#progress")).to_be_visible()
        for count in range(1, most + 1):
            if not page.locator(".grading").count():
                break
            topic, document = (
                page.locator(f"[name={key}]").input_value() for key in ("topic", "document")
            )
            is_right = (topic, document) in [("saved-1", "muffins"), ("saved-2", "tyre")]
            page.click(f"#grade-{2 if is_right else spam_grade if document == 'spam' else 0}")
            expect(page.get_by_role("link", name=f"My grades ({count})")).to_be_visible()

    judge_all("First", 0)
    server.kill()
    _, address = serve("site")
    page.goto(f"{address}judge")
    expect(page.locator("#progress")).to_have_text("6 of 6 judged, 0 left")
    judge_all("Second", 1)

    page.get_by_role("link", name="Agreement").click()
    expect(page.get_by_role("heading", name="2 conflicts")).to_be_visible()
    page.get_by_role("link", name="Report").click()
    expect(page.locator("#verdict")).to_contain_text("bm25 has ", timeout=60_000)
    expect(page.locator("#query")).to_contain_text("healthy muffins")
    assert "\nbm25 has " in rankbench("run", "site", "--no-report").out


def test_no_acknowledged_grade_edit_or_removal_is_lost_to_a_kill(serve, tmp_path):
    server, address = serve()
    store = Store(tmp_path / "quickstart.judgments.sqlite")
    acknowledged, enough = {}, threading.Event()

    def client(name):
        connection = http.client.HTTPConnection(urlsplit(address).netloc, timeout=60)

        def post(path, kind, **form):
            headers = {"Content-Type": "application/x-www-form-urlencoded"}
            connection.request("POST", path, urlencode(form | {"assessor": name}), headers)
            response = connection.getresponse()
            response.read()
            assert response.status == 303
            (action,) = map(int, parse_qs(urlsplit(response.headers["Location"]).query)["done"])
            acknowledged[action] = kind, name, form
            if len(acknowledged) >= 300:
                enough.set()
            return action

        with suppress(OSError, http.client.HTTPException), closing(connection):
            for number in range(1, 100):
                action = post("/topics", "topic", text=f"{name} {number}")
                id = store.history().action(action)[0].topic
                post("/judge", "grade", topic=id, document=f"p{number:03}", grade=number % 3)
                post("/topic", "edit", id=id, text=f"{name} {number} mended", description="why")
                if number % 2:
                    post("/topic/remove", "removal", id=id)

    with ThreadPoolExecutor(20) as pool:
        clients = [pool.submit(client, f"assessor {number}") for number in range(20)]
        had_enough = enough.wait(120)
        server.kill()
    assert [each.result() for each in clients] == [None] * 20
    assert had_enough and len(acknowledged) < 20 * 300

    history = store.history()
    for action, (kind, name, form) in acknowledged.items():
        (entry,) = history.action(action)
        stored = entry._asdict() | {"id": entry.topic}
        assert (entry.kind, entry.assessor) == (kind, name) and form.items() <= stored.items()
        if kind == "edit":
            assert (history.topics.texts | history.topics.removed)[entry.topic] == form["text"]
        if kind == "removal":
            assert entry.topic in history.topics.removed
    assert {kind for kind, _, _ in acknowledged.values()} == {"topic", "grade", "edit", "removal"}


def test_a_running_server_of_a_saved_folder_follows_a_sync(rankbench, serve, fruit, write):
    rankbench("save", write("x.yaml", "collection: fruit.yaml\nsystems: {bm25: {}}"), "shop")
    _, address = serve("shop")

    def found():
        with closing(http.client.HTTPConnection(urlsplit(address).netloc, timeout=60)) as server:
            server.request("GET", "/api/search?q=kiwi")
            return [hit["id"] for hit in json.load(server.getresponse())["hits"]]

    assert found() == ["d1", "d2"]
    write("docs.tsv", "d2\tfig\nd4\tkiwi\n")
    rankbench("index", "docs.tsv", "--index", "shop/index", "--sync")
    assert found() == ["d4"]


@pytest.fixture
def client(fruit, write):
    config = write(
        "x.yaml",
        "collection: fruit.yaml\nsystems: {bm25: {}, both: {fuse: rrf, of: [bm25]}, t: {ranker: bm25, tune: {b: [0, 1]}}}",
    )
    return lambda token=None: create_app(Config.load(config), token).test_client()


def test_guards(client):
    browser, topic = client(), {"text": "kiwi"}
    assert browser.get("/", headers={"Host": "rebound.example"}).status_code == 403
    for headers in [
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ]:
        assert browser.post("/topics", data=topic, headers=headers).status_code == 403
    assert (
        browser.post("/topics", data=topic, headers={"Origin": "http://localhost"}).status_code
        == 303
    )
    assert browser.post("/topics", data={"text": "x" * 4_000_001}).status_code == 413
    assert browser.get("/?q=" + "x" * 10_001).status_code == 413
    assert (
        browser.post(
            "/judge", data={"topic": "q1", "document": "d9", "assessor": "A", "grade": 1}
        ).status_code
        == 400
    )


def test_beyond_loopback_a_token_is_needed(client):
    assert [
        is_loopback(host)
        for host in ["127.0.0.1", "::1", "localhost", "0.0.0.0", "", "localhost.example"]
    ] == [True] * 3 + [False] * 3
    browser = client("secret")
    assert [browser.get(path).status_code for path in ["/", "/qrels.txt", "/?token=guess"]] == [
        403
    ] * 3
    assert browser.get("/?token=secret").location == "/"
    assert browser.get("/").status_code == 200


@pytest.mark.parametrize(
    "path",
    [
        "/?q=kiwi&page=99",
        "/?like=d1",
        "/document?id=d1&q=ki*",
        "/compare?q=kiwi+plum&a=both&b=t&c=bm25",
        "/topics",
        "/agreement",
    ],
)
def test_pages_answer(client, path):
    assert client().get(path).status_code == 200
