"""What an index holds under one analysis, as data frames."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from engine.index.forward import vectors_of
from engine.index.positions import FIELD_BITS, POSITION_BITS, documents_of, occurrences_of_term
from engine.index.view import View
from engine.rankers.tfidf import LETTERS_TO_TAKE, TFIDF, THREE_LETTERS
from engine.support.arrays import Ints, owners, sorted_set, starts_of
from engine.support.errors import InputError
from engine.text import words


def vocabulary(view: View) -> pl.DataFrame:
    statistics = view.statistics
    counts = {"df": statistics.df.astype(np.int64), "cf": statistics.cf.astype(np.int64)}
    return _commonest_first(pl.DataFrame({"term": view.terms, **counts}))


def word_forms(view: View) -> pl.DataFrame:
    frames = [pl.DataFrame(schema={"word": pl.String, "term": pl.String, "cf": pl.Int64})]
    for part in view.parts:
        spellings = part.inverted.words
        numbers = pl.Series(part.terms[: len(spellings)]).replace(-1, None)
        cf = part.word_counts().astype(np.int64)
        frames.append(
            pl.DataFrame({"word": spellings, "term": view.terms.gather(numbers), "cf": cf})
        )
    summed = pl.concat(frames).group_by("word", "term").sum()
    # A segment keeps the words of its deleted documents.
    return _commonest_first(summed.filter(pl.col("cf") > 0))


def _commonest_first(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.sort("cf", frame.columns[0], descending=[True, False])


def terms_in(view: View, text: str) -> Ints:
    """The numbers of the text's terms. A stop word has none, nor has a word in no document."""
    folded = list(map(words.fold, words.split([text])[0]))
    known = [term for term in view.analysis.terms(folded) if term and term in view]
    return np.unique(np.array([view.number_of(term) for term in known], dtype=np.int64))


def postings(view: View, terms: Ints) -> pl.DataFrame:
    """In order of term, and then of document."""
    frames = []
    for shard, numbers in zip(view.shards, view.numbers, strict=True):
        starts, documents, counts = shard.lists_of(terms)
        own = {"term": terms.repeat(np.diff(starts)), "document": numbers[documents], "tf": counts}
        frames.append(pl.DataFrame(own))
    found = pl.concat(frames).sort("term", "document") if frames[1:] else frames[0]
    return found.with_columns(
        term=view.terms.gather(found["term"]),
        document=view.ids.gather(found["document"]),
        tf=pl.col("tf").cast(pl.Int64),
    )


def positions(view: View, terms: Ints) -> pl.DataFrame:
    by_term = [occurrences_of_term(view, term) for term in terms]
    occurrences = np.concatenate([np.empty(0, np.int64), *by_term])
    rest, position = np.divmod(occurrences, 1 << POSITION_BITS)
    return pl.DataFrame(
        {
            "term": view.terms.gather(terms.repeat(list(map(len, by_term)))),
            "document": view.ids.gather(documents_of(occurrences)),
            "field": pl.Series(view.fields, dtype=pl.String).gather(rest % (1 << FIELD_BITS)),
            "position": position + 1,
        }
    )


def vectors(view: View, ids: Sequence[str] | None, scheme: str) -> pl.DataFrame:
    numbers = np.arange(view.size) if ids is None else [_number_of(view, id) for id in ids]
    documents = sorted_set(np.array(numbers, np.int32))
    if not re.fullmatch(THREE_LETTERS, scheme):
        raise InputError(f"'{scheme}' is not a SMART scheme such as ltc. Take {LETTERS_TO_TAKE}.")
    counts = vectors_of(view, documents)
    own = pl.DataFrame(
        {
            "document": view.ids.gather(documents[owners(counts.indptr)]),
            "term": view.terms.gather(counts.indices),
            "tf": counts.data.astype(np.int64),
            "df": view.statistics.df[counts.indices].astype(np.int64),
            "weight": vectors_of(view, documents, TFIDF(scheme=f"{scheme}.nnn").weight).data.astype(
                np.float64
            ),
        }
    )
    return own.sort("document", "weight", "term", descending=[False, True, False])


def _number_of(view: View, id: str) -> int:
    if (number := view.ids.index_of(str(id))) is None:
        raise InputError(f"There is no document '{id}'.")
    return number


def growth(view: View) -> pl.DataFrame:
    """After each document, in order of id: the terms read so far, and how many were distinct."""
    first_holders = np.full(len(view.terms), view.size)
    for shard, numbers in zip(view.shards, view.numbers, strict=True):
        own = numbers[shard.lists.documents[shard.lists.starts[:-1]]]
        first_holders[shard.terms] = np.minimum(first_holders[shard.terms], own)
    return pl.DataFrame(
        {
            "document": view.ids,
            "terms": np.cumsum(view.length).astype(np.int64),
            "distinct": starts_of(np.bincount(first_holders, minlength=view.size))[1:],
        }
    )
