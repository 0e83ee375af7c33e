"""WordNet, through NLTK: lemmas and synonyms."""

import io
import os
import warnings
from functools import cache
from pathlib import Path
from typing import Any

lazy import nltk
lazy from nltk.corpus.reader.wordnet import WordNetCorpusReader

from engine.support.errors import InputError


@cache
def wordnet() -> Any:
    """NLTK's copy, or else one in Princeton's own layout, as Debian's wordnet-base has."""

    class PrincetonReader(WordNetCorpusReader):  # type: ignore[misc]
        """Does without the names of lexicographers' files and the map to other versions."""

        def open(self, file: str) -> Any:
            if file == "lexnames":
                return io.StringIO("".join(f"{number} file{number} 0\n" for number in range(45)))
            return super().open(file)

        def map_wn(self, version: str = "wordnet") -> None:
            return None

    try:
        nltk.corpus.wordnet.ensure_loaded()
        return nltk.corpus.wordnet
    except LookupError:
        folder = Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet"))
    if not (folder / "data.noun").exists():
        raise InputError("WordNet's data is missing. Install it: python -m nltk.downloader wordnet")
    nltk.data.path.append(str(folder))  # NLTK reads only from the folders on its path
    with warnings.catch_warnings(action="ignore"):  # about other languages, which are not used
        return PrincetonReader(str(folder), None)


def lemma(word: str) -> str:
    """With no tagger to go by, the shortest base form as a noun, a verb or an adjective."""
    forms = (wordnet().morphy(word, part) for part in "nva")
    return min(filter(None, forms), key=len, default=word)


def synonyms(word: str, senses: int) -> list[str]:
    """The one-word synonyms in the word's most common senses, for each part of speech."""
    synsets = [synset for part in "nvar" for synset in wordnet().synsets(word, part)[:senses]]
    names = {name.lower() for synset in synsets for name in synset.lemma_names()}
    return sorted(name for name in names if name.isalnum())
