"""Numbers the words of a text in a compiled hash table, so that none becomes a Python string."""

import numpy as np

from engine.support.arrays import Ints
from engine.support.compiling import compiled_when_busy

_NEWLINE = ord("\n")
_FIRST_SLOTS = 1 << 6


def numbered_spellings(utf8: Ints, starts: Ints, ends: Ints) -> tuple[str, Ints]:
    """The distinct spellings, each on a line, and the number of each word's line."""
    numbers = np.empty(len(starts), np.int32)
    lines = np.empty(2 * len(utf8) + len(starts), np.uint8)  # a character is in two pairs at most
    size = number_words(utf8, starts, ends, numbers, lines)
    return lines[:size].tobytes().decode(), numbers


@compiled_when_busy
def number_words(text: Ints, starts: Ints, ends: Ints, numbers: Ints, lines: Ints) -> int:
    """Fills `numbers` and `lines`, and returns the number of bytes in `lines`.

    A slot of the table holds a spelling's hash, its number, and where its line starts and ends.
    An empty one ends at 0. A spelling is in the first free slot from where its hash points.
    """
    table = np.zeros((_FIRST_SLOTS, 4), np.uint32)
    distinct = 0
    size = 0
    for word in range(len(starts)):
        spelling = text[starts[word] : ends[word]]
        hashed = 0x811C9DC5  # FNV-1a
        for byte in spelling:
            hashed = (hashed ^ int(byte)) * 0x01000193 & 0xFFFFFFFF
        slot = hashed & (len(table) - 1)
        while table[slot, 3]:
            if table[slot, 0] == hashed and table[slot, 3] - table[slot, 2] == len(spelling):
                line, same = int(table[slot, 2]), 0
                while same < len(spelling) and lines[line + same] == spelling[same]:
                    same += 1
                if same == len(spelling):
                    break
            slot = (slot + 1) & (len(table) - 1)
        if not table[slot, 3]:
            table[slot, 0], table[slot, 1], table[slot, 2] = hashed, distinct, size
            for byte in spelling:
                lines[size] = byte
                size += 1
            table[slot, 3] = size
            lines[size] = _NEWLINE
            size += 1
            distinct += 1
        numbers[word] = table[slot, 1]

        if 2 * distinct > len(table):  # a fuller table has long runs to search
            old, table = table, np.zeros((2 * len(table), 4), np.uint32)
            for taken in range(len(old)):
                if old[taken, 3]:
                    slot = int(old[taken, 0]) & (len(table) - 1)
                    while table[slot, 3]:
                        slot = (slot + 1) & (len(table) - 1)
                    for column in range(4):
                        table[slot, column] = old[taken, column]
    return size
