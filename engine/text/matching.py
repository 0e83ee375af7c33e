"""Matches the ids of one file with those of another, which may pad or encode them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

import polars as pl

from engine.support.arrays import Ints
from engine.support.errors import InputError, counted, some
from engine.support.ids import are_ascii, trec_form
from engine.support.numbering import numbers_in


def trec_list(ids: Iterable[str]) -> list[str]:
    return trec_form(pl.Series(list(ids), dtype=pl.String)).to_list()


def natural_order(id: str) -> tuple[list[str | tuple[int, str]], str]:
    """A sort key that puts q2 before q10."""
    pieces = re.split(r"0*([0-9]+)", id)
    return [(len(piece), piece) if place % 2 else piece for place, piece in enumerate(pieces)], id


def padding_matches(ids: Collection[str], known: Collection[str]) -> dict[str, str]:
    """For each numeric id that is not known, the known one that differs only in its zeros.

    Those are leading ones, or the ".0" that pandas gives to whole numbers in a column with gaps.
    Where a number is spelt alike on both sides, its zeros matter, and no other spelling matches.
    """
    ours, theirs, matches = _by_number(ids), _by_number(known), {}
    for number in ours.keys() & theirs.keys():
        if ours[number].isdisjoint(theirs[number]):
            if len(ours[number]) > 1 or len(theirs[number]) > 1:
                first, second = (" and ".join(sorted(side[number])) for side in (ours, theirs))
                raise InputError(
                    f"One file has the id {first} and another {second}, so it is unclear what "
                    "matches what. Spell the ids alike in both."
                )
            matches[min(ours[number])] = min(theirs[number])
    return matches


def _by_number(ids: Collection[str]) -> dict[str, set[str]]:
    spellings = defaultdict(set)
    for id in ids:
        if (digits := id.removesuffix(".0")).isdecimal():
            spellings[digits.lstrip("0")].add(id)
    return spellings


def matched_numbers(known: pl.Series, ids: pl.Series) -> Ints:
    """Each id's place among the distinct `known` ones, which are in TREC's form, or -1."""
    # Encoding millions of ids is slow, and an ASCII id can then only match one with an escape.
    if not are_ascii(ids) or known.str.contains("%").any():
        ids = trec_form(ids)
    known_numbers = _numbers_among(known)
    if len(known_numbers) and any(
        each.str.starts_with("0").any() or each.head(1).str.ends_with(".0").any()
        for each in (known, ids)
    ):
        own_numbers = _numbers_among(ids)
        # Either may be a whole collection's, so only the numbers that both have go to Python.
        if padded := padding_matches(*_with_shared_values(own_numbers, known_numbers)):
            ids = ids.replace(padded)
    return numbers_in(known, ids)


def _numbers_among(ids: pl.Series) -> pl.Series:
    return ids.filter(ids.str.contains(r"^\d+(\.0)?$"))


def _with_shared_values(*sides: pl.Series) -> list[list[str]]:
    first, second = (each.str.strip_suffix(".0").str.strip_chars_start("0") for each in sides)
    fewer, more = sorted((first, second), key=len)
    shared = more.filter(more.is_in(fewer.implode())).implode()
    pairs = zip(sides, (first, second), strict=True)
    return [numbers.filter(values.is_in(shared)).unique().to_list() for numbers, values in pairs]


def looked_up(topics: Mapping[str, str], ids: Sequence[str], origin: object) -> list[int]:
    """For each topic, its place among the ids of a file that must have them all."""
    rows = matched_numbers(pl.Series(trec_list(ids)), pl.Series(list(topics), dtype=pl.String))
    missing = [topic for topic, row in zip(topics, rows, strict=True) if row < 0]
    if missing == [""]:
        raise InputError(
            f"This system takes its queries from {origin}, so it answers only the collection's "
            "topics, word for word. For new queries, give it a function in place of that file."
        )
    if missing:
        raise InputError(f"{origin} lacks {counted(len(missing), 'topic')}: {some(missing)}.")
    return list(rows.tolist())


def topics_with(query: str, topics: Mapping[str, str]) -> list[str]:
    """The ids of the topics that have these words."""
    wording = query.lower().split()
    return [id for id, text in topics.items() if text.lower().split() == wording]


def topic_with(query: str, topics: Mapping[str, str]) -> str:
    """The id of the first such topic; empty if there is none."""
    return next(iter(topics_with(query, topics)), "")
