"""Keeps terms and their postings in the cache. They are then mapped, and take no memory."""

import io
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from engine.index.bags import PostingLists
from engine.index.parts import Part
from engine.index.snapshot import Snapshot
from engine.index.statistics import Statistics
from engine.index.terms import Terms
from engine.support.array_files import load_array, load_bytes, save_array
from engine.support.arrays import Floats, Ints
from engine.support.cache import Arrays, cached, cached_arrays
from engine.support.disk import DiskError
from engine.support.hashes import value_hash

_STATISTICS = ("df", "cf_by_field", "lengths_by_field")


class Lexicon(NamedTuple):
    """What the shards of a view share."""

    names: Callable[[], pl.Series]
    """The terms of them all, in order."""
    statistics: Statistics
    length: Floats
    """Of each document."""
    terms: Ints
    """The numbers of the first shard's terms, then those of the second's, and so on."""
    seconds: float


def lasting_terms(snapshot: Snapshot, key: str, make: Callable[[], Terms]) -> Terms:
    def save(folder: Path) -> None:
        terms = make()
        _save_counts(terms, folder)
        for name, array in terms.lists._asdict().items():
            save_array(folder / f"{name}.npy", array)
        parts = terms.parts()
        words = [np.array([part.words, part.terms], np.int32) for part in parts]
        for number, array in enumerate(words):
            save_array(folder / f"{number}.words.npy", array)

    def load(folder: Path) -> Terms:
        count = len(list(folder.glob("*.words.npy")))
        # Opened now, since the cache may let go of the files before they are asked for.
        words = [load_array(folder / f"{number}.words.npy") for number in range(count)]

        def parts() -> list[Part]:
            fields = snapshot.inverted_fields()
            return [Part(*field, *own) for field, own in zip(fields, words, strict=True)]

        lists = PostingLists(*(load_array(folder / f"{name}.npy") for name in PostingLists._fields))
        return Terms(parts=parts, lists=lists, key=key, **_load_counts(folder))

    return cached("views", key, save, load)


def lasting_lexicon(key: str, make: Callable[[], Lexicon]) -> Lexicon:
    def save(folder: Path) -> None:
        lexicon = make()
        _save_counts(lexicon, folder)
        save_array(folder / "terms.npy", lexicon.terms)

    def load(folder: Path) -> Lexicon:
        return Lexicon(terms=load_array(folder / "terms.npy"), **_load_counts(folder))

    return cached("lexicons", key, save, load)


def lasting_part(terms: Terms, name: str, make: Callable[[], Arrays]) -> Arrays:
    """Arrays that follow from some terms' postings. They go into the cache if those are there."""
    if terms.key is not None:
        with suppress(DiskError):  # searching needs no folder to write to
            return cached_arrays("views", value_hash(terms.key, name), make)
    return make()


def _save_counts(counted: Terms | Lexicon, folder: Path) -> None:
    counted.names().to_frame().write_ipc(names := io.BytesIO())
    (folder / "names.arrow").write_bytes(names.getbuffer())
    save_array(folder / "length.npy", counted.length)
    statistics = counted.statistics
    for name in _STATISTICS:
        save_array(folder / f"{name}.npy", getattr(statistics, name))
    facts = [statistics.size, statistics.postings, statistics.field_names, counted.seconds]
    (folder / "facts.json").write_text(json.dumps(facts))


def _load_counts(folder: Path) -> dict[str, Any]:
    size, postings, fields, seconds = json.loads((folder / "facts.json").read_text())
    arrays = {name: load_array(folder / f"{name}.npy") for name in _STATISTICS}
    names = load_bytes(folder / "names.arrow")
    return {
        "names": lambda: pl.read_ipc(names.tobytes()).to_series().rechunk(),
        "statistics": Statistics(size, postings, field_names=fields, **arrays),
        "length": load_array(folder / "length.npy"),
        "seconds": seconds,
    }
