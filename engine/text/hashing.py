"""Numbers the words of a text in a compiled hash table, so that none becomes a Python string."""

import numpy as np

from engine.support.arrays import Ints
from engine.support.compiling import compiled_when_busy, inner_loop

PADDING = 8
"""The bytes that must follow a text's last word, since words are read eight bytes at a time."""
_NEWLINE = ord("\n")
_FIRST_SLOTS = 1 << 6
_MIXER = np.uint64(0x9E3779B97F4A7C15)
"""2^64 over the golden ratio. A product with it has well mixed high bits (Knuth)."""
_MASKS = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
"""Each keeps that many of eight bytes."""
_HALF = np.uint64(32)


def numbered_spellings(utf8: Ints, starts: Ints, ends: Ints) -> tuple[str, Ints]:
    """The distinct spellings, each on a line, and the number of each word's line."""
    numbers = np.empty(len(starts), np.int32)
    lines = np.empty(2 * len(utf8) + len(starts), np.uint8)  # a character is in two pairs at most
    eights = np.ndarray(len(utf8) - PADDING + 1, "<u8", utf8, 0, (1,))
    size = number_words(utf8, eights, starts, ends, numbers, lines)
    return lines[:size].tobytes().decode(), numbers


@compiled_when_busy
def number_words(
    text: Ints, eights: Ints, starts: Ints, ends: Ints, numbers: Ints, lines: Ints
) -> int:
    """Fills `numbers` and `lines`, and returns the number of bytes in `lines`.

    `eights[i]` is the eight bytes from byte i, as one number. That is all of most words, which so
    take no loop to hash or to compare. A slot of the table has a spelling's first eight bytes,
    and then its hash in the high half and its number plus one in the low half. A spelling is in
    the first free slot from where its hash points.
    """
    table: Ints = np.zeros((_FIRST_SLOTS, 2), np.uint64)
    first_words = np.empty(len(starts), np.int32)
    distinct = 0
    size = 0
    for word in range(len(starts)):
        start, end = int(starts[word]), int(ends[word])
        head = _bytes_at(eights, start, end)
        mixed = head * _MIXER
        for place in range(start + 8, end, 8):
            mixed = (mixed ^ mixed >> _HALF ^ _bytes_at(eights, place, end)) * _MIXER
        # The lowest bit tells a word that is all in its head from a longer one.
        hashed = np.int64(mixed >> _HALF) >> 2 << 1 | (end - start > 8)
        slot = hashed >> 1 & (len(table) - 1)
        entry = np.int64(table[np.uint64(slot), 1])
        while entry != 0:
            if entry >> 32 == hashed and table[np.uint64(slot), 0] == head:
                if end - start <= 8:
                    break
                first = first_words[(entry & 0xFFFFFFFF) - 1]
                if _are_equal(eights, start, end, int(starts[first]), int(ends[first])):
                    break
            slot = (slot + 1) & (len(table) - 1)
            entry = np.int64(table[np.uint64(slot), 1])
        if entry != 0:
            numbers[word] = (entry & 0xFFFFFFFF) - 1
            continue

        numbers[word], first_words[distinct] = distinct, word
        distinct += 1
        table[slot, 0], table[slot, 1] = head, hashed << 32 | distinct
        for place in range(start, end):
            lines[size] = text[place]
            size += 1
        lines[size] = _NEWLINE
        size += 1
        if 2 * distinct > len(table):  # a fuller table has long runs to search
            table = _larger(table)
    return size


@inner_loop
def _bytes_at(eights: Ints, start: int, end: int) -> np.uint64:
    """Up to eight of them."""
    return np.uint64(eights[np.uint64(start)] & _MASKS[np.uint64(min(end - start, 8))])


@inner_loop
def _are_equal(eights: Ints, start: int, end: int, other_start: int, other_end: int) -> bool:
    same = end - start == other_end - other_start
    for step in range(0, end - start if same else 0, 8):
        own = _bytes_at(eights, start + step, end)
        same &= own == _bytes_at(eights, other_start + step, other_end)
    return same


@inner_loop
def _larger(table: Ints) -> Ints:
    larger = np.zeros((4 * len(table), 2), np.uint64)
    for taken in range(len(table)):
        if table[taken, 1]:
            slot = np.int64(table[taken, 1]) >> 33 & (len(larger) - 1)
            while larger[slot, 1]:
                slot = (slot + 1) & (len(larger) - 1)
            larger[slot, 0], larger[slot, 1] = table[taken, 0], table[taken, 1]
    return larger
