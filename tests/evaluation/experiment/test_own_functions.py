"""Users' functions as a rewriter, a reranker, a stemmer and a whole engine.

In the fruit collection, d1 is "kiwi kiwi plum", d2 "kiwi fig fig" and d3 "plum fig pear". The
topics are q1 "kiwi plum" and q2 "pears fig", and d3 is relevant to both.
"""

import json
import threading
from collections import Counter
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import InputError, Live, Retriever
from engine.index.corpus import Corpus
from evaluation import evaluate, load_system, read_run, run_experiment, write_run
from evaluation.config.config import Config
from rankbench.web.app import create_app

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

MINE = '''
def expand(query, extra="pear"):
    return f"{query} {extra}"

def by_id(query, documents, sign: int = 1):
    """The later the id, the better."""
    return [sign * int(document["id"][1:]) for document in documents]

def search(query, depth, first="d3"):
    return [first, "d1"]

def truncate(word, letters=3):
    return word[:letters]

def embed(query):
    return [0.0, 1.0]
'''
EACH = {
    "rewritten": '{ranker: bm25, rewrite: {call: "mine.py:expand", extra: pear}}',
    "given": "{ranker: bm25, rewrite: {topics: rewrites.tsv}}",
    "reranked": '{ranker: bm25, rerank: {call: "mine.py:by_id", documents: 3}}',
    "live": '{call: "mine.py:search"}',
    "stemmed": '{ranker: bm25, analysis: {stemmer: {call: "mine.py:truncate", letters: 2}}}',
    "vectors": "{ranker: dense, vectors: {documents: d.parquet, topics: q.parquet}}",
    "embedded": '{ranker: dense, vectors: {documents: d.parquet, topics: "mine.py:embed"}}',
}


@pytest.fixture(autouse=True)
def files(fruit, write):
    write("mine.py", MINE)
    write("rewrites.tsv", "q2\tpear\nq1\tplum fig\nq9\tunused\n")
    documents = {"id": ["d3", "d1", "d2"], "vector": [[0.0, 2.0], [1.0, 0.0], [3.0, 4.0]]}
    pl.DataFrame(documents).write_parquet("d.parquet")
    pl.DataFrame({"id": ["q1", "q2"], "vector": [[0.0, 1.0]] * 2}).write_parquet("q.parquet")


def config_of(**systems):
    lines = "".join(f"  {name}: {keys}\n" for name, keys in systems.items())
    Path("x.yaml").write_text(f"collection: fruit.yaml\nmeasures: [RR]\nsystems:\n{lines}")
    return "x.yaml"


def ranking(results, system, topic="q1"):
    return [hit.id for hit in results.systems[system].run[topic]]


def run(**systems):
    return run_experiment({"collection": "fruit.yaml", "systems": systems}, jobs=2)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("rewritten", ["d3", "d1", "d2"]),
        ("given", ["d3", "d2", "d1"]),
        ("reranked", ["d3", "d2", "d1"]),
        ("live", ["d3", "d1"]),
        ("stemmed", ["d1", "d3", "d2"]),
        ("vectors", ["d3", "d2", "d1"]),
        ("embedded", ["d3", "d2", "d1"]),
    ],
)
def test_each_gets_latency_the_pool_the_pages_and_a_winner(name, expected, rankbench, monkeypatch):
    config = config_of(**{name: EACH[name]})
    results = run_experiment(config, out="out", report=False)
    assert ranking(results, name) == expected
    assert results.systems[name].cost.latency_median_ms > 0

    assert rankbench("pool", config, "--out", "pool.csv").code == 0
    assert "d1" in Path("pool.csv").read_text()

    client = create_app(Config.load(config)).test_client()
    for address in ("/", "/compare"):
        page = client.get(
            address, query_string={"q": "kiwi plum", "system": name, "a": name, "b": ""}
        )
        assert page.status_code == 200, page.text
        places = [page.text.index(f"id={id}") for id in expected]
        assert places == sorted(places)

    assert str(Path.cwd()) not in Path("out/winner.yaml").read_text()
    monkeypatch.chdir("out")
    assert [hit.id for hit in load_system("winner.yaml").search("kiwi plum")] == expected
    found = rankbench("search", "kiwi plum", "--config", "winner.yaml", "--json", "--explain")
    assert [hit["id"] for hit in json.loads(found.out)] == expected


@pytest.mark.parametrize("name", ["given", "vectors"])
def test_a_system_that_looks_topics_up_says_so_of_a_new_query(name):
    with pytest.raises(InputError, match="answers only the collection's topics"):
        load_system(config_of(mine=EACH[name])).search("something new")


def test_rewritten_topics_must_cover_the_collection(write):
    write("rewrites.tsv", "q1\tplum\n")
    with pytest.raises(InputError, match=r"rewrites.tsv lacks 1 topic: q2"):
        run_experiment(config_of(given=EACH["given"]))


def test_keyword_arguments_vary_and_tune():
    results = run_experiment(
        config_of(
            live='{call: "mine.py:search", vary: {first: [d2, d3]}}',
            short='{ranker: bm25, rerank: "mine.py:by_id", tune: {rerank.sign: [-1, 1]}}',
            cut='{ranker: bm25, analysis: {stemmer: "mine.py:truncate"}, vary: {analysis.stemmer.letters: [4, 5]}}',
        )
    )
    assert ranking(results, "live[first=d2]") == ["d2", "d1"]
    assert results.systems["short"].settings["rerank"]["sign"] == 1
    assert results.systems["short"].scores["RR"] == 1
    assert ranking(results, "cut[letters=4]", "q2") == ["d3", "d2"]  # "pears" is "pear"
    assert ranking(results, "cut[letters=5]", "q2") == ["d2", "d3"]


def test_a_setting_gets_the_type_that_the_function_declares(write):
    write(
        "typed.py",
        "import json\n"
        "def search(query, depth, window: float = 1, cap: int = 1, code='7', loose=None):\n"
        "    with open('seen.jsonl', 'a') as file:\n"
        "        print(json.dumps([window, cap, code, loose]), file=file)\n"
        "    return ['d3']\n",
    )
    tune = "{window: {from: 0.1, to: 0.4}, cap: {from: 1, to: 9}}"
    keys = f'{{call: "typed.py:search", code: 010, loose: 8, trials: 5, tune: {tune}}}'
    run_experiment(config_of(mine=keys))
    seen = [json.loads(line) for line in Path("seen.jsonl").read_text().splitlines()]
    assert len({window for window, *_ in seen}) == 5
    for window, cap, code, loose in seen:
        assert 0.1 <= window <= 0.4
        assert (type(cap), code, loose) == (int, "010", 8)


def test_a_function_may_take_the_whole_batch():
    calls = []

    def search(queries, depth):
        calls.append(queries)
        return [["d3"] for _ in queries]

    def score(queries, documents):
        calls.append([len(each) for each in documents])
        return [[document["rank"] for document in each] for each in documents]

    results = run(
        live={"call": search, "batch": True},
        reversed={"ranker": "bm25", "rerank": {"call": score, "batch": True}},
    )
    assert ["kiwi plum", "pears fig"] in calls and [3, 2] in calls
    assert ranking(results, "reversed", "q2") == ["d2", "d3"]


def test_calls_can_run_several_at_a_time():
    both_asked = threading.Barrier(2, timeout=20)

    def search(query, depth):
        both_asked.wait()
        return [query]

    found = Live(call=search, concurrent=2).run(Corpus(None), {"1": "a", "2": "b"})
    assert [found[topic][0].id for topic in "12"] == ["a", "b"]


def test_a_live_engine_needs_no_documents(write, rankbench):
    write("fruit.yaml", "topics: topics.tsv\njudgments: qrels.txt\n")
    config = config_of(
        live='{call: "mine.py:search", vary: {first: [d2, d3]}}',
        reranked='{call: "mine.py:search", rerank: {call: "mine.py:by_id", sign: -1}}',
        fused='{fuse: rrf, of: ["live[first=d2]", reranked]}',
    )
    for command in ("run", "inspect", "pool"):
        outcome = rankbench(command, config, *["--out", "pool.csv"] * (command == "pool"))
        assert outcome.code == 0, outcome.err
    systems = json.loads(Path("results/x/results.json").read_text())["systems"]
    assert [each["mean"]["RR"] for each in systems.values()] == [0, 1, 1 / 2, 1 / 3]
    assert "d3" in rankbench("search", "kiwi", "--config", "results/x/winner.yaml").out
    client = create_app(Config.load(config)).test_client()
    for address in ("/?q=kiwi", "/compare?q=kiwi", "/judge", "/topics"):
        assert client.get(address, follow_redirects=True).status_code == 200
    with pytest.raises(InputError, match="'bm25' needs the collection to have the key 'documents'"):
        run_experiment(config_of(bm25="{}"))


@given(st.lists(st.floats() | st.sampled_from([0.0, 1.0, 1 + 1e-12]), max_size=8), st.booleans())
def test_an_engines_own_order_counts_whatever_its_scores(scores, falling):
    hits = [
        (f"d{n}", score)
        for n, score in enumerate(sorted(scores, reverse=True) if falling else scores)
    ]
    found = Live(call=lambda query, depth: hits).run(Corpus(None), {"q": "kiwi"})
    write_run(found, "live.run")
    for rank, (id, _) in enumerate(hits, 1):
        assert evaluate({"q": {id: 1}}, read_run("live.run"), ["RR"])["RR"] == 1 / rank


@pytest.mark.parametrize(
    ("slot", "body", "problem"),
    [
        ("call", "raise TimeoutError('slow')", "line 3, topic q2: TimeoutError: slow"),
        ("call", "raise SystemExit(0)", "line 3, topic q2: SystemExit"),
        ("call", "return None", "topic q2: it should return a list of ids.*`return` missing"),
        ("call", "return 'd1'", "topic q2: it should return a list of ids.*returned str"),
        ("call", "return {'d1': 2.0}", "topic q2: it should return a list of ids.*returned dict"),
        ("call", "return [{'id': 'd1'}]", "topic q2: it should return a list of ids"),
        ("call", "return ['d1', 'd1']", "topic q2: it returned 'd1' 2 times"),
        ("call", "return [('d1', 'high')]", "topic q2: ValueError"),
        ("call", "return [None]", "topic q2: it should return a list of ids"),
        ("rerank", "return [1]", "topic q2: it was given 2 documents, and returned 1 score"),
        ("rerank", "return [1, float('nan')]", "topic q2: it returned nan"),
        ("rewrite", "return ['pear']", "topic q2: it should return the new query as text"),
    ],
)
def test_a_failure_names_the_file_and_the_topic_and_keeps_finished_systems(
    slot, body, problem, write
):
    good = {"call": "['d1']", "rerank": "[1, 2, 3]", "rewrite": "query"}[slot]
    write(
        "bad.py",
        f"def f(query, *others):\n    if 'fig' in query:\n        {body}\n    return {good}\n",
    )
    ranker = "" if slot == "call" else "ranker: bm25, "
    config = config_of(live=EACH["live"], bad=f'{{{ranker}{slot}: "bad.py:f"}}')
    with pytest.raises(InputError, match=f"'bad' failed.*bad.py, {problem}"):
        run_experiment(config, out="out")
    assert [hit.id for hit in read_run("out/finished/live.run")["q2"]] == ["d3", "d1"]
    assert not Path("out/results.json").exists()
    run_experiment(config_of(live=EACH["live"]), out="out", report=False)
    assert not Path("out/finished").exists()


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ('{call: "mine.py:serch"}', "no class or function called 'serch'. Did you mean 'search'"),
        (
            '{call: "mine.py:search", frist: d1}',
            "no keyword argument 'frist'. Did you mean 'first'",
        ),
        ('{call: "mine.py:embed"}', r"is called as f\(query, depth, \*\*settings\)"),
        ('{call: "mine.py:search", feedback: rm3}', "`feedback` goes with a `ranker`"),
        ('{call: "mine.py:search", ranker: bm25}', "`call` or `ranker`, and not both"),
        (
            '{ranker: bm25, rerank: {call: "mine.py:by_id", sign: up}}',
            "'sign' should be a valid int",
        ),
        ("{ranker: bm25, rewrite: {topics: absent.tsv}}", "there is no file at"),
        ("{ranker: bm25, rewrite: {}}", "'rewrite' needs the key"),
    ],
)
def test_a_mistake_names_its_line_before_any_work(keys, problem):
    with pytest.raises(InputError, match=f"x.yaml, line 4: .*{problem}"):
        Config.load(config_of(mine=keys))


def test_the_steps_run_in_their_order(index_of):
    """The reranker gets the rewritten query, and the results after feedback."""
    seen = []

    def score(query, documents):
        seen.append((query, [document["id"] for document in documents]))
        return [0] * len(documents)

    system = Retriever(rerank=score, feedback="rm3", rewrite=lambda query: "kiwi")
    system.search(index_of(["kiwi plum", "plum fig", "pear"]), "pear")
    assert seen == [("kiwi", ["d1", "d2"])]


def test_finished_runs_outlive_an_interruption():
    def interrupted(query, depth):
        raise KeyboardInterrupt

    systems = {"first": lambda query, depth: ["d3"], "second": interrupted}
    with pytest.raises(KeyboardInterrupt):
        run_experiment({"collection": "fruit.yaml", "systems": systems}, out="out")
    assert read_run("out/finished/first.run")["q1"][0].id == "d3"


def test_a_mapping_reaches_the_function_as_it_was_given():
    def search(query, depth, best):
        return [best[len(query.split())], f"d{best['absent'] + 1}"]

    assert ranking(run(mine={"call": search, "best": Counter({2: "d3"})}), "mine") == ["d3", "d1"]
