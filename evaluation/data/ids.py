"""Ids are text. These are the few ways in which two spellings still mean one id."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from urllib.parse import quote

import polars as pl

_WHITESPACE = {
    character: quote(character) for character in map(chr, range(0x3001)) if character.isspace()
}


def trec_form(ids: pl.Series) -> pl.Series:
    """Ids as TREC files hold them, with whitespace percent-encoded.

    Ids are matched in this form and never decoded, so a "%20" in a web address stays as it is.
    """
    return ids.str.replace_many(_WHITESPACE) if ids.str.contains(r"[\s\x1c-\x1f]").any() else ids


def trec_list(ids: Iterable[str]) -> list[str]:
    return trec_form(pl.Series(list(ids), dtype=pl.String)).to_list()


def natural_order(id: str) -> tuple[list[str | tuple[int, str]], str]:
    """A sort key that puts q2 before q10."""
    pieces = re.split(r"0*([0-9]+)", id)
    return [(len(piece), piece) if place % 2 else piece for place, piece in enumerate(pieces)], id


def padding_matches(ids: Collection[str], known: Collection[str]) -> dict[str, str]:
    """For each numeric id that is not known, the known one that differs only in leading zeros.

    If a number is spelt in two ways on either side, its zeros matter, and it gets no match.
    """
    ours, theirs = _by_number(ids), _by_number(known)
    return {id: theirs[number] for number, id in ours.items() if theirs.get(number, id) != id}


def _by_number(ids: Collection[str]) -> dict[str, str]:
    numbers = {id: id.lstrip("0") for id in ids if id.isdecimal()}
    spellings = Counter(numbers.values())
    return {number: id for id, number in numbers.items() if spellings[number] == 1}
