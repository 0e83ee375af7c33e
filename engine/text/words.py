"""The one tokeniser, for documents, queries and highlights alike."""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl
import regex

from engine.support.arrays import Ints, starts_of
from engine.support.numbering import numbered, numbered_together
from engine.support.strings import pack
from engine.support.threads import CORES, share_out
from engine.text import boundaries
from engine.text.hashing import PADDING, numbered_spellings

FIRST_UNSPACED = "\N{THAI CHARACTER KO KAI}"
"""No letter before this one is in a script without spaces."""
_LEAST_SHARE, _LARGEST_SHARE = 500_000, 32_000_000
"""The bytes of text that a thread takes at a time."""
_INVISIBLE = regex.compile(boundaries.INVISIBLES)
_OTHER_DIGIT = regex.compile(r"[\d--0-9]", regex.VERSION1)
_SAME_LETTER = {
    "i\N{COMBINING DOT ABOVE}": "i",  # what Turkish's dotted capital I leaves in lower case
    "\N{ARABIC LETTER FARSI YEH}": "\N{ARABIC LETTER YEH}",
    "\N{ARABIC LETTER ALEF MAKSURA}": "\N{ARABIC LETTER YEH}",
    "\N{ARABIC LETTER KEHEH}": "\N{ARABIC LETTER KAF}",
    "\N{ARABIC LETTER HEH GOAL}": "\N{ARABIC LETTER HEH}",
    "\N{ARABIC LETTER HEH WITH YEH ABOVE}": "\N{ARABIC LETTER HEH}\N{ARABIC HAMZA ABOVE}",
    "\N{LATIN SMALL LETTER S WITH COMMA BELOW}": "\N{LATIN SMALL LETTER S WITH CEDILLA}",
    "\N{LATIN SMALL LETTER T WITH COMMA BELOW}": "\N{LATIN SMALL LETTER T WITH CEDILLA}",
    "\N{MUSIC SHARP SIGN}": "#",
    # Bengali's khanda ta and Malayalam's chillus are also typed as a consonant and a virama.
    "\u09ce": "\u09a4\u09cd",
    "\u0d7a": "\u0d23\u0d4d",
    "\u0d7b": "\u0d28\u0d4d",
    "\u0d7c": "\u0d30\u0d4d",
    "\u0d7d": "\u0d32\u0d4d",
    "\u0d7e": "\u0d33\u0d4d",
    "\u0d7f": "\u0d15\u0d4d",
}
"""Letters that keyboards write in more than one way, and that NFKC leaves apart."""


def bounds(text: str, in_pairs: bool = True) -> tuple[Ints, Ints]:
    """The character at which each word starts, and the one before which it ends."""
    utf8 = np.frombuffer(text.encode(errors="surrogatepass"), np.uint8)
    starts, ends = boundaries.word_bounds(utf8, text.isascii(), in_pairs)
    if len(utf8) == len(text):
        return starts, ends
    characters_before = starts_of(utf8 >> 6 != 0b10)
    return characters_before[starts], characters_before[ends]


def spans(text: str, in_pairs: bool = True) -> Iterator[tuple[str, int, int]]:
    """Each word of a text as it is spelt, with its start and end."""
    starts, ends = bounds(text, in_pairs)
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        yield text[start:end], start, end


def split(texts: list[str]) -> list[list[str]]:
    """The words of a few texts, as they are spelt."""
    joined = " ".join(texts)
    starts, ends = (each.tolist() for each in bounds(joined))
    spellings = [joined[start:end] for start, end in zip(starts, ends, strict=True)]
    by_text = []
    first_word = text_end = 0
    for text in texts:
        text_end += len(text) + 1
        next_word = bisect_left(starts, text_end, first_word)
        by_text.append(spellings[first_word:next_word])
        first_word = next_word
    return by_text


def with_wildcards(text: str) -> list[str]:
    """The words of a query's text, with * and ? as letters. A ? that ends a word is left out."""
    as_letters = text.replace("*", "_").replace("?", "_")
    found = [text[start:end].rstrip("?") for _, start, end in spans(as_letters)]
    return [word for word in found if word.strip("*?")] or list(filter(None, found))


def is_unspaced(word: str) -> bool:
    """Whether it is in a script whose words are pairs of characters."""
    if word < FIRST_UNSPACED:
        return False
    kind = boundaries.character_kinds(False)[ord(word[0])]
    return int(kind) in (boundaries.UNSPACED, boundaries.LEADING_VOWEL)


def fold(spelling: str) -> str:
    """The form in which a word is indexed. It keeps its accents."""
    if spelling.isascii():
        return spelling.lower()
    word = unicodedata.normalize("NFKC", _INVISIBLE.sub("", spelling)).lower()
    for variant, letter in _SAME_LETTER.items():
        word = word.replace(variant, letter)
    return _OTHER_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0], digit[0])), word)


@dataclass(frozen=True)
class Tokens:
    """The words of many texts, each as its number in a sorted vocabulary."""

    vocabulary: pl.Series
    numbers: Ints
    starts: Ints


def tokenise(texts: pl.Series, in_pairs: bool = True) -> Tokens:
    """Splits and folds a whole collection, on all cores."""
    text_starts = starts_of(texts.str.len_bytes().to_numpy() + 1)
    share = min(max(text_starts[-1] // CORES + 1, _LEAST_SHARE), _LARGEST_SHARE)
    cuts = np.searchsorted(text_starts, np.arange(share, text_starts[-1], share)).tolist()
    shares = [texts[start:end] for start, end in pairwise([0, *cuts, len(texts)])]
    done = share_out(_tokenise_share, [(share, in_pairs) for share in shares], CORES)
    words, numbers, lengths = zip(*done, strict=True)
    vocabulary, renumbered = numbered_together(words)
    tokens = [new.take(old) for new, old in zip(renumbered, numbers, strict=True)]
    return Tokens(vocabulary, np.concatenate(tokens), starts_of(np.concatenate(lengths)))


def _tokenise_share(texts: pl.Series, in_pairs: bool) -> tuple[pl.Series, Ints, Ints]:
    """Its vocabulary, each word's number in that, and each text's length."""
    utf8, text_starts = pack(texts.extend_constant("", PADDING), ending=" ")
    text_starts = text_starts[:-PADDING]
    utf8.flags.writeable = False  # as a query's is, so that the loop is compiled only once
    starts, ends = boundaries.word_bounds(utf8, bool(utf8.max(initial=0) < 128), in_pairs)
    lines, numbers = numbered_spellings(utf8, starts, ends)
    words = pl.Series([fold(lines)]).str.split("\n")[0][:-1]
    words, in_order = numbered(words)  # here, where each thread can sort its own
    return (
        words,
        in_order.take(numbers),
        np.diff(np.searchsorted(starts, text_starts.astype(starts.dtype))),
    )
