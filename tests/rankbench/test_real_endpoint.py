"""Against `transformers serve` on loopback, with a model too small to grade well."""

import socket
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import pytest

from evaluation.chat import Chat
from evaluation.config.config import Config
from evaluation.experiment.sampling import first_replies

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def url():
    for module in ("openai", "torch", "transformers", "accelerate", "fastapi", "uvicorn"):
        if find_spec(module) is None:
            pytest.skip("install the llm extra, torch and transformers[serving]")
    from huggingface_hub import snapshot_download

    try:
        snapshot_download(MODEL, allow_patterns=["*.json", "*.txt", "model.safetensors"])
    except OSError as error:
        pytest.skip(f"{MODEL} cannot be had: {error}")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    program = Path(sys.executable).with_name("transformers")
    options = ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    server = subprocess.Popen([program, "serve", MODEL, *options])
    try:
        deadline = time.monotonic() + 180
        while not is_listening(port):
            assert server.poll() is None and time.monotonic() < deadline
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.slow
def test_a_real_server_answers_and_its_replies_are_stored(url, write, rankbench):
    reply = Chat(model=MODEL, url=url).ask("Be brief.", "What is the capital of France?", 12)
    assert "Paris" in reply
    write("docs.tsv", "d1\tKiwis ripen in a paper bag.\nd2\tThe kiwi is a bird.\n")
    write("topics.tsv", "q1\tripen a kiwi\n")

    def assess(most_tokens):
        write(
            "c.yaml",
            "collection: {documents: docs.tsv, topics: topics.tsv}\nsystems: {bm25: {}}\n"
            f"assessors: {{llm: {{model: {MODEL}, url: '{url}', most_tokens: {most_tokens}}}}}",
        )
        return rankbench("assess", "c.yaml", "--retry").out

    # It recites the scale, which is no grade. Cut after one token, that leaves a digit.
    assert "No grade in the reply for 2" in assess(16)
    assert "2 of 2 graded" in assess(1)
    assert set(first_replies(Config.load("c.yaml"))) == {("q1", "d1"), ("q1", "d2")}
    assert "Making 0 calls" in assess(1)
