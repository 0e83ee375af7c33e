import gzip
import io
import tarfile
import zipfile
from pathlib import Path

import pytest


def bomb(write):
    write("docs.jsonl.gz", gzip.compress(b"\n" * 20_000_000) * 100)


def zip_bomb(write):
    with zipfile.ZipFile("docs.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
        zipped.writestr("docs.txt", b" " * 30_000_000)


def config(text):
    return lambda write: write("x.yaml", f"collection: everyday\n{text}")


def fused_over_and_over(levels=12):
    lines = ["systems:", "  a0: bm25", "  b0: tfidf", "  c0: dph"]
    lines += [
        f"  {name}{n + 1}: {{fuse: rrf, of: [a{n}, b{n}, c{n}]}}"
        for n in range(levels)
        for name in "abc"
    ]
    return "\n".join(lines)


NUMBERS = str(list(range(1, 101)))
ALIASES = "a0: &a0 [x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12)
)
RUN = ["run", "x.yaml"]
LIMITS = {
    "record": (
        lambda write: write("docs.jsonl", '{"id": 1, "text": "' + "a" * 51_000_000),
        ["index", "docs.jsonl", "--index", "ix"],
    ),
    "page": (
        lambda write: write("docs/a.txt", "a\n" * 26_000_000),
        ["index", "docs", "--index", "ix"],
    ),
    "gzip": (bomb, ["index", "docs.jsonl.gz", "--index", "ix"]),
    "zip": (zip_bomb, ["index", "docs.zip", "--index", "ix"]),
    "query": (lambda write: None, ["search", "kiwi " * 20_001, "--collection", "everyday"]),
    "yaml size": (config("#" * 300_000), RUN),
    "yaml nesting": (config("depth: " + "[" * 5000 + "]" * 5000), RUN),
    "yaml aliases": (config(ALIASES), RUN),
    "vary": (
        config(f"systems: {{bm25: {{vary: {{k1: {NUMBERS}, k3: {NUMBERS}, depth: {NUMBERS}}}}}}}"),
        RUN,
    ),
    "tune": (
        config(f"systems: {{bm25: {{tune: {{k1: {NUMBERS}, k3: {NUMBERS}, depth: {NUMBERS}}}}}}}"),
        RUN,
    ),
    "vary times tune": (
        config(
            f"systems: {{bm25: {{vary: {{depth: {NUMBERS}}}, tune: {{k1: {NUMBERS}, k3: {NUMBERS}}}}}}}"
        ),
        RUN,
    ),
    "nested systems": (config(fused_over_and_over()), RUN),
}


@pytest.mark.parametrize("name", LIMITS)
def test_each_limit_is_a_clear_refusal(rankbench, write, name):
    prepare, arguments = LIMITS[name]
    prepare(write)
    code, _, err = rankbench(*arguments)
    assert code == 2
    assert "limit" in err


def test_an_archive_cannot_write_outside_its_folder(rankbench, write, monkeypatch):
    import hashlib

    with tarfile.open("evil.tar", "w") as tar:
        for name in ["../../../escaped.tsv", str(Path("absolute.tsv").resolve()), "docs.tsv"]:
            entry = tarfile.TarInfo(name)
            entry.size = 6
            tar.addfile(entry, io.BytesIO(b"1\tkiwi"))
    md5 = hashlib.md5(Path("evil.tar").read_bytes()).hexdigest()
    write(
        "c.yaml",
        f"archive: {{url: 'http://127.0.0.1:1/evil.tar', md5: {md5}}}\ndocuments: docs.tsv",
    )
    monkeypatch.setenv("RANKBENCH_DATA", ".")
    assert rankbench("inspect", "c.yaml").code == 0
    assert not [*Path().rglob("escaped.tsv"), *Path().glob("absolute.tsv")]
