"""Tiny models with random weights, in folders and on a stand-in for the hub on loopback."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import version
from pathlib import Path

import pytest

from engine import CrossEncoder, Dense, InputError, Reranked, Retriever
from engine.rankers import neural

library = pytest.importorskip("sentence_transformers", reason="install the neural extra")
torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

PAGES = ["kiwi plum", "kiwi fig fig", "plum pear kiwi"]
WORDS = [
    "[PAD]",
    "[UNK]",
    "[CLS]",
    "[SEP]",
    "[MASK]",
    "kiwi",
    "plum",
    "fig",
    "pear",
    "query",
    "passage",
]


def save_bert(folder, architecture="BertModel", seed=0, labels=1):
    torch.manual_seed(seed)
    config = transformers.BertConfig(
        vocab_size=len(WORDS),
        hidden_size=8,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=8,
        initializer_range=0.5,
        num_labels=labels,
    )
    getattr(transformers, architecture)(config).save_pretrained(folder)
    vocabulary = {word: number for number, word in enumerate(WORDS)}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    return folder


def save_embedder(folder, seed=0, prompts=None):
    library.SentenceTransformer(save_bert(f"{folder}-bert", seed=seed), prompts=prompts).save(
        folder
    )
    return folder


def save_classifier(folder, seed=0, labels=1):
    return save_bert(folder, "BertForSequenceClassification", seed, labels)


def save_cross_encoder(folder):
    library.CrossEncoder(save_classifier(f"{folder}-bert")).save(folder)
    return folder


def cosines(folder, query, pages=PAGES):
    model = library.SentenceTransformer(folder)
    expected = model.similarity(model.encode([query]), model.encode(pages))[0].tolist()
    return pytest.approx(expected, abs=1e-5)


def scores(index, system):
    return [score for _, score in sorted(system.search(index, "kiwi"))]


def reranked(folder):
    return Reranked(Retriever(), CrossEncoder(model=folder))


@pytest.mark.parametrize("save", [save_embedder, save_bert])
def test_an_embedding_model_ranks_but_does_not_rerank(index_of, save):
    index = index_of(PAGES)
    assert scores(index, Retriever(Dense(model=save("model")))) == cosines("model", "kiwi")
    with pytest.raises(InputError, match=r"is not a cross-encoder.*`ranker: dense`"):
        scores(index, reranked("model"))


@pytest.mark.parametrize("save", [save_cross_encoder, save_classifier])
def test_a_cross_encoder_reranks_but_does_not_embed(index_of, save):
    index = index_of(PAGES)
    assert len(set(scores(index, reranked(save("model"))))) == 3
    with pytest.raises(InputError, match="A cross-encoder goes with `rerank`"):
        scores(index, Retriever(Dense(model="model")))


def test_a_classifier_of_several_classes_does_not_rerank(index_of):
    with pytest.raises(InputError, match="into 3 classes"):
        scores(index_of(PAGES), reranked(save_classifier("model", labels=3)))


@pytest.mark.parametrize("name", ["document", "passage", "corpus"])
def test_both_of_a_models_prompts_are_used_unless_a_prefix_is_given(index_of, name):
    index = index_of(PAGES)
    save_embedder("model", prompts={"query": "query ", name: "passage "})
    found = scores(index, Retriever(Dense(model="model")))
    assert found == cosines("model", "query kiwi", [f"passage {page}" for page in PAGES])
    found = scores(index, Retriever(Dense(model="model", document_prefix="fig ")))
    assert found == cosines("model", "query kiwi", [f"fig {page}" for page in PAGES])


def test_a_model_retrained_in_this_process_gives_its_new_scores(index_of):
    index = index_of(PAGES)
    dense = Retriever(Dense(model=save_embedder("embedder")))
    reranker = reranked(save_classifier("classifier"))
    old_dense = scores(index, dense)
    old_reranked = scores(index, reranker)
    save_embedder("embedder", seed=1)
    save_classifier("classifier", seed=1)
    assert old_dense != scores(index, dense) == cosines("embedder", "kiwi")
    expected = library.CrossEncoder("classifier").predict(
        [("kiwi", page) for page in PAGES], activation_fn=torch.nn.Identity()
    )
    assert old_reranked != scores(index, reranker) == pytest.approx(expected.tolist(), abs=1e-5)


@pytest.mark.parametrize("upgraded", ["torch", "transformers", "sentence-transformers"])
def test_an_upgrade_embeds_again_and_changes_the_key(index_of, monkeypatch, upgraded):
    index = index_of(PAGES)
    dense = Dense(model=save_embedder("model"))
    assert dense.fingerprint()[upgraded] == version(upgraded)
    old_key = Retriever(dense).key
    index.search("kiwi", dense)
    versions = neural.library_versions
    monkeypatch.setattr(
        neural, "library_versions", lambda *names: versions(*names) | {upgraded: "99"}
    )
    index.search("kiwi", dense)
    assert Retriever(dense).key != old_key
    assert len(list(Path("cache/embeddings").glob("*.sqlite"))) == 2


class Hub(BaseHTTPRequestHandler):
    """Serves one repository. A revision's files are in the folder named for it."""

    def do_GET(self):
        hub = self.server
        hub.requests.append(self.path)
        status, body = 404, b""
        headers = {"X-Error-Code": "RepoNotFound"}
        _, is_file, rest = self.path.partition("/sentence-transformers/tiny/resolve/")
        if hub.refuses:
            status, headers = 403, {}
        elif is_file:
            headers = {"X-Repo-Commit": rest[:40], "X-Error-Code": "EntryNotFound"}
            if Path(rest).is_file():
                status, body = 200, Path(rest).read_bytes()
                headers = {"X-Repo-Commit": rest[:40], "ETag": hashlib.sha256(body).hexdigest()}
        elif "/tree/" in self.path:
            headers = {"X-Error-Code": "EntryNotFound"}
        elif self.path.startswith("/api/models/sentence-transformers/tiny"):
            status, headers = 200, {}
            body = json.dumps({"id": "sentence-transformers/tiny", "sha": hub.revision}).encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def do_HEAD(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests = []
        server.refuses = False
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def in_a_new_process(hub, program, **variables):
    variables |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": "hub-cache"}
    program = f"import json, sys, engine, evaluation\n{program}\nprint(json.dumps(answer))"
    done = subprocess.run(
        [sys.executable, "-c", program], env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


EXPERIMENT = """
systems = {"dense": {"ranker": "dense", "model": "tiny"}}
run = evaluation.run_experiment({"collection": "fruit.yaml", "systems": systems}).systems["dense"].run
answer = [score for _, score in sorted(run["q1"])], "torch" in sys.modules
"""


@pytest.mark.slow
def test_a_hub_models_runs_are_reused_until_it_has_a_new_revision(hub, fruit):
    pages = ["kiwi kiwi plum", "kiwi fig fig", "plum fig pear"]
    hub.revision = save_embedder("a" * 40)
    old = cosines(hub.revision, "kiwi plum", pages)
    assert in_a_new_process(hub, EXPERIMENT) == [old, True]
    assert in_a_new_process(hub, EXPERIMENT) == [old, False]
    hub.revision = save_embedder("b" * 40, seed=1)
    new = cosines(hub.revision, "kiwi plum", pages)
    assert in_a_new_process(hub, EXPERIMENT) == [new, True]

    hub.refuses = True
    assert in_a_new_process(hub, EXPERIMENT) == [new, False]
    hub.shutdown()
    hub.server_close()
    assert in_a_new_process(hub, EXPERIMENT) == [new, False]
    cold = {"RANKBENCH_CACHE": "another-cache", "HF_HUB_OFFLINE": "1"}
    assert in_a_new_process(hub, EXPERIMENT, **cold) == [new, True]


def test_the_hub_is_asked_once_and_an_unknown_name_is_a_message(hub):
    hub.revision = "c" * 40
    program = """
answer = [engine.Dense(model="tiny").fingerprint()["revision"] for _ in range(2)]
try:
    engine.Dense(model="nobody/nothing").fingerprint()
except engine.InputError as error:
    answer.append(str(error).partition(":")[0])
"""
    answer = in_a_new_process(hub, program)
    assert answer == [hub.revision, hub.revision, "Cannot load the model nobody/nothing"]
    assert len([path for path in hub.requests if "tiny" in path]) == 1
