"""The one tokeniser, for documents and queries alike."""

import unicodedata
from dataclasses import dataclass

import numpy as np
import polars as pl

from engine.arrays import Ints, starts_of

# Polars' \w takes in combining marks. They continue a word but cannot begin one, or every emoji's
# variation selector would be a word.
WORD = r"[\p{L}\p{Nl}\d_]\w*"


def split(texts: list[str]) -> list[list[str]]:
    """The words of a few texts, as they are spelt."""
    spellings: list[list[str]] = pl.Series(texts, dtype=pl.String).str.extract_all(WORD).to_list()
    return spellings


def fold(spelling: str) -> str:
    """The form in which a word is indexed."""
    return unicodedata.normalize("NFKC", spelling).lower()


@dataclass(frozen=True)
class Tokens:
    """The words of many texts, each as its number in a sorted vocabulary."""

    vocabulary: pl.Series
    numbers: Ints
    starts: Ints


def tokenise(texts: pl.Series) -> Tokens:
    """Splits and folds a whole collection, on all cores, folding each distinct spelling once."""
    spellings = pl.Categories.random()
    words = pl.first().str.extract_all(WORD).cast(pl.List(pl.Categorical(spellings)))
    per_text = texts.to_frame().lazy().select(words).collect(engine="streaming").to_series()
    codes = per_text.explode(empty_as_null=False).to_physical().to_numpy()
    vocabulary, numbers = numbered(pl.Series(map(fold, spellings.to_series()), dtype=pl.String))
    return Tokens(vocabulary, numbers[codes], starts_of(per_text.list.len().to_numpy()))


def numbered(names: pl.Series) -> tuple[pl.Series, Ints]:
    """The distinct names in order, and each name's number among them; a null's is -1."""
    distinct = names.drop_nulls().unique().sort()
    return distinct, numbers_in(distinct, names)


def numbers_in(distinct: pl.Series, names: pl.Series) -> Ints:
    """Each name's place in `distinct`, or -1 if it is not there."""
    codes = names.cast(pl.Enum(distinct), strict=False).to_physical()
    return np.asarray(codes.cast(pl.Int32).fill_null(-1))
