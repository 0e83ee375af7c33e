"""The large benchmark: GCIDE's entries as documents, WordNet's glosses as topics.

The text comes from the Debian packages dict-gcide and wordnet-base. The judgments are derived
(an entry is relevant when its headword is in the gloss's synset) and serve timing only.
"""

import gzip
import random
import re
import string
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import polars as pl

DICTIONARY = Path("/usr/share/dictd")
WORDNET = Path("/usr/share/wordnet")
BASE64_DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
TOPIC_COUNT = 2000
SEED = 0


@dataclass(frozen=True)
class LargeCollection:
    documents: pl.DataFrame
    topics: dict[str, str]
    relevant: dict[str, list[str]]

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.documents.write_ndjson(folder / "documents.jsonl")
        files = {
            "topics.tsv": [f"{topic}\t{text}" for topic, text in self.topics.items()],
            "qrels.txt": [
                f"{topic} 0 {entry} 1"
                for topic, entries in self.relevant.items()
                for entry in entries
            ],
            "collection.yaml": [
                "documents: documents.jsonl",
                "topics: topics.tsv",
                "judgments: qrels.txt",
            ],
        }
        for name, lines in files.items():
            (folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8")


def build() -> LargeCollection:
    if not (DICTIONARY / "gcide.index").exists() or not (WORDNET / "data.noun").exists():
        sys.exit("The large benchmark needs: apt-get install dict-gcide wordnet-base")
    documents, entries_of = _entries()
    answerable = [
        (gloss, entries)
        for words, gloss in _synsets()
        if (entries := sorted({entry for word in words for entry in entries_of.get(word, ())}))
    ]
    chosen = random.Random(SEED).sample(answerable, TOPIC_COUNT)
    return LargeCollection(
        documents,
        topics={f"q{number}": gloss for number, (gloss, _) in enumerate(chosen)},
        relevant={f"q{number}": entries for number, (_, entries) in enumerate(chosen)},
    )


def _entries() -> tuple[pl.DataFrame, dict[str, list[str]]]:
    """The dictionary's entries, and the entries of each headword."""
    data = gzip.decompress((DICTIONARY / "gcide.dict.dz").read_bytes())
    texts = {}
    entries_of = defaultdict(list)
    for line in (DICTIONARY / "gcide.index").read_text(encoding="utf-8").splitlines():
        headword, start, size = line.split("\t")
        if headword.startswith("00-"):  # the dictionary's notes on itself
            continue
        offset = _number(start)
        texts[f"e{offset}"] = data[offset : offset + _number(size)].decode("latin-1")
        entries_of[headword.lower()].append(f"e{offset}")
    return pl.DataFrame({"id": list(texts), "text": list(texts.values())}), entries_of


def _number(digits: str) -> int:
    return sum(BASE64_DIGITS.index(digit) * 64**place for place, digit in enumerate(digits[::-1]))


def _synsets() -> list[tuple[list[str], str]]:
    """Each synset's words, and its gloss up to the first semicolon."""
    synsets = []
    for part in ("noun", "verb", "adj", "adv"):
        for line in (WORDNET / f"data.{part}").read_text(encoding="utf-8").splitlines():
            if line.startswith(" "):  # the licence
                continue
            head, gloss = line.split("|", 1)
            columns = head.split()
            words = columns[4 : 4 + 2 * int(columns[3], 16) : 2]
            plain = [re.sub(r"\(.*", "", word).replace("_", " ").lower() for word in words]
            synsets.append((plain, gloss.split(";")[0].strip()))
    return synsets


if __name__ == "__main__":
    build().write(Path(sys.argv[1]))
