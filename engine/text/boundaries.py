"""Where words begin and end: the kinds of character, and the compiled loop that reads them."""

from functools import cache

import numpy as np
import regex

from engine.support.arrays import Ints
from engine.support.compiling import compiled_when_busy

SEPARATOR, LETTER, DIGIT, MARK, INVISIBLE, UNSPACED, LEADING_VOWEL, PLUS, SHARP = range(9)

INVISIBLES = r"[\p{Default_Ignorable_Code_Point}\N{ARABIC TATWEEL}]"
"""Soft hyphens, joiners, direction marks and the like, and the stroke that stretches Arabic."""
_UNSPACED_SCRIPTS = (
    r"\p{Line_Break=Complex_Context}"  # Thai, Lao, Khmer, Myanmar and the Tai scripts
    r"\p{Ideographic}\p{Han}\p{Hiragana}\p{Katakana}\u30fc\uff70\p{Bopomofo}\p{Yi}"
    r"\p{Javanese}\p{Balinese}\p{Buginese}"
    r"\p{Hangul}"  # Korean has spaces, but none between a noun and its particles
)
_LETTERS = r"\p{L}\p{Nl}"
# Where patterns overlap, the later one holds.
_PATTERNS = [
    (LETTER, rf"[{_LETTERS}_]"),
    (UNSPACED, rf"[[{_LETTERS}]&&[{_UNSPACED_SCRIPTS}]]"),
    (DIGIT, r"\d"),
    (MARK, r"[\p{Mn}\p{Mc}]"),
    # Letters that only ever complete the one before: vowels of Thai and Lao, the rest of a
    # decomposed Korean syllable, and the voicing of half-width kana.
    (MARK, r"[\u0e30\u0e32\u0e33\u0e45\u0eb0\u0eb2\u0eb3\u1160-\u11ff\ud7b0-\ud7fb\uff9e\uff9f]"),
    (LEADING_VOWEL, r"\p{Logical_Order_Exception}"),
    (INVISIBLE, INVISIBLES),
    (SEPARATOR, r"[\u02bb\u02bc]"),  # apostrophes that Unicode counts as letters
    (PLUS, r"[+\uff0b]"),
    (SHARP, r"[#\uff03\u266f]"),
]
_ASCII = (range(0x80),)
_UNICODE = (range(0x40000), range(0xE0000, 0xE1000))
"""The rest is unassigned or for private use."""


@cache
def character_kinds(is_ascii: bool) -> Ints:
    """The kind of each code point. The table for ASCII alone is much quicker to make."""
    kinds = np.zeros(0x110000, np.uint8)
    for block in _ASCII if is_ascii else _UNICODE:
        codes = np.arange(block.start, block.stop, dtype="<u4")
        characters = codes.tobytes().decode("utf-32-le", "surrogatepass")
        for kind, pattern in _PATTERNS:
            for run in regex.finditer(f"{pattern}+", characters, regex.VERSION1):
                kinds[block.start + run.start() : block.start + run.end()] = kind
    return kinds


def word_bounds(utf8: Ints, is_ascii: bool, in_pairs: bool) -> tuple[Ints, Ints]:
    """The byte at which each word starts, and the one before which it ends."""
    starts, ends = np.empty(len(utf8), np.int32), np.empty(len(utf8), np.int32)
    count = find_words(utf8, character_kinds(is_ascii), in_pairs, starts, ends)
    return starts[:count], ends[:count]


@compiled_when_busy
def find_words(text: Ints, kinds: Ints, in_pairs: bool, starts: Ints, ends: Ints) -> int:
    """Fills `starts` and `ends` from UTF-8, and returns the number of words.

    A word is a run of letters and digits. A script without spaces gives each two neighbouring
    characters as a word, or each one if not `in_pairs`. A character includes its marks.
    """
    count = 0
    inside = SEPARATOR  # or what the open word is made of: LETTER, UNSPACED, or PLUS after "C+"
    previous = SEPARATOR
    characters = 0  # in this run
    character_start = 0
    word_end = 0
    end = 0
    while end < len(text):
        start = end
        code = int(text[np.uint64(start)]) & 0xFF
        end += 1
        if code >= 0x80:
            following = 1 + int(code >= 0xE0) + int(code >= 0xF0)
            code &= 0x3F >> following
            for _ in range(following):
                code = code << 6 | int(text[np.uint64(end)]) & 0x3F
                end += 1
        kind = int(kinds[np.uint64(code)]) & 0xFF

        if kind <= DIGIT:
            # Most of any text. It has no branch, since the processor cannot tell where a word ends.
            is_letter = kind != SEPARATOR
            is_first = is_letter & (inside != LETTER)
            starts[np.uint64(count)] = start
            count += is_first
            characters = 1 if is_first else characters + 1
            inside = LETTER * is_letter
            word_end = end if is_letter else word_end
            ends[np.uint64(max(count - 1, 0))] = word_end
            previous = kind
            continue
        if kind == INVISIBLE:
            continue
        if kind in (UNSPACED, LEADING_VOWEL):
            if inside != UNSPACED:
                inside, characters = UNSPACED, 0
            if characters == 0 or previous != LEADING_VOWEL:
                characters += 1
                if characters == 1 or not in_pairs:
                    starts[count] = start
                    count += 1
                elif characters > 2:  # the second only completes the first pair
                    starts[count] = character_start
                    count += 1
                character_start = start
        elif kind == PLUS and inside == LETTER:
            inside = PLUS
            continue
        elif kind == PLUS and inside == PLUS:  # noqa: SIM114 (C++)
            inside = SEPARATOR
        elif kind == SHARP and inside == LETTER and characters == 1 and previous == LETTER:  # C#
            inside = SEPARATOR
        elif kind != MARK or inside not in (LETTER, UNSPACED):
            inside = SEPARATOR
            continue
        ends[np.uint64(count - 1)] = word_end = end
        previous = kind
    return count
