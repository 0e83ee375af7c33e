"""Filters: conditions on stored columns, which decide what may be returned and score nothing."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from engine.formats.cells import as_text
from engine.formats.names import field_name
from engine.index.corpus import Corpus
from engine.support.arrays import Bools, Ints, owners, starts_of
from engine.support.errors import InputError, suggestion
from engine.support.ids import normalised

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_DATE = r"\d{4}(?:-\d\d(?:-\d\d(?:[T ]\d\d[\d:.]*(?:Z|[-+][\d:]+)?)?)?)?"
_END = re.compile(f"{_NUMBER}|{_DATE}|", re.ASCII)
_COLUMNS_KEPT = 32
_FILTERS_KEPT = 16
_FORM = "A filter is a column and a value, as in brand=Bodum, or a range, as in price=20..50."


class FilterError(InputError):
    """A filter that cannot be read, or that does not fit the index."""


class Range(NamedTuple):
    """Of numbers or of ISO dates. Both ends are included, and an empty one is open."""

    low: str
    high: str


@dataclass(frozen=True)
class Filter:
    """A document passes if, in each of the columns, it meets one of the conditions."""

    conditions: tuple[tuple[str, tuple[str | Range, ...]], ...]

    @classmethod
    def of(cls, value: Any) -> Filter:
        """From "brand=Bodum; price=20..50", a list of such, or a mapping from columns.

        In a mapping, a tuple is a range and a list has several values.
        """
        if isinstance(value, Filter):
            return value
        by_column: dict[str, list[str | Range]] = defaultdict(list)
        for column, conditions in _pairs(value):
            by_column[field_name(str(column))] += conditions
        return cls(tuple((column, tuple(by_column[column])) for column in sorted(by_column)))

    def __bool__(self) -> bool:
        return bool(self.conditions)

    def allowed(self, index: Corpus) -> Bools:
        """For each of the index's documents, whether it passes. Callers must not change it."""
        return index.derived("filter", self, lambda: self._passes(index), _FILTERS_KEPT)

    def _passes(self, index: Corpus) -> Bools:
        passes = np.ones(len(index), dtype=bool)
        for name, conditions in self.conditions:
            passes &= _column(index, name).meets_any(conditions)
        return passes


def _pairs(value: Any) -> Iterable[tuple[Any, list[str | Range]]]:
    if isinstance(value, Mapping):
        return [(column, _conditions(given)) for column, given in value.items()]
    if value is None or isinstance(value, str):
        value = [value or ""]
    if not isinstance(value, Iterable):
        raise FilterError(f"{value!r} is not a filter. {_FORM}")
    return [_parsed(piece) for text in value for piece in _pieces(str(text)) if piece.strip()]


def _pieces(text: str) -> list[str]:
    """A semicolon parts two conditions, unless no = follows it."""
    return re.split(r";(?=[^;]*=|\s*$)", text)


def _parsed(text: str) -> tuple[str, list[str | Range]]:
    column, equals, value = text.partition("=")
    if not equals or not column.strip() or column.strip()[-1] in "<>!" or value.startswith("="):
        raise FilterError(f"'{text.strip()}' is not a filter. {_FORM}")
    return column, _conditions(value)


def _conditions(given: Any) -> list[str | Range]:
    if isinstance(given, list | set | frozenset):
        return [condition for each in given for condition in _conditions(each)]
    if isinstance(given, tuple):
        ends = [(as_text(end) or "").strip() for end in given]
        if len(ends) != 2 or not all(map(_END.fullmatch, ends)):
            raise FilterError(f"{given!r} is not a range. For several values, give a list.")
        return [Range(*ends)]
    if isinstance(given, Mapping | range):
        raise FilterError(f"{given!r} is not a value. A range is '20..50', or the tuple (20, 50).")
    text = (as_text(given) or "").strip()
    low, dots, high = (part.strip() for part in text.partition(".."))
    is_range = dots and (low or high) and _END.fullmatch(low) and _END.fullmatch(high)
    return [Range(low, high) if is_range else text]


def _column(index: Corpus, name: str) -> _Column:
    names = ["id", *index.columns, *index.fields]
    if name not in names:
        raise FilterError(f"There is no column '{name}' to filter by. {suggestion(name, names)}")
    return index.derived("column", name, lambda: _Column(name, index.column(name)), _COLUMNS_KEPT)


class _Column:
    """Its values, of which a document with a list has several."""

    def __init__(self, name: str, cells: pl.Series) -> None:
        self._name, self._size = name, len(cells)
        self._documents: Ints = np.arange(len(cells), dtype=np.int32)
        if cells.dtype == pl.List:
            # An empty list explodes into one null.
            sizes = cells.list.len().fill_null(0).clip(1).to_numpy()
            self._documents, cells = owners(starts_of(sizes)), cells.explode(empty_as_null=True)
        self._values = cells.fill_null("").str.strip_chars()

    def meets_any(self, conditions: Iterable[str | Range]) -> Bools:
        meets = np.zeros(self._size, dtype=bool)
        for each in conditions:
            found = self._within(each) if isinstance(each, Range) else self._equal_to(each)
            meets[self._documents[found.fill_null(False).to_numpy()]] = True
        return meets

    def _equal_to(self, value: str) -> pl.Series:
        wanted = pl.Series([value])
        if self._name == "id":
            return self._values == normalised(wanted)
        return self._plain == _plain(wanted)

    @cached_property
    def _plain(self) -> pl.Series:
        return _plain(self._values)

    def _within(self, span: Range) -> pl.Series:
        values = self._ordered
        if values.dtype == pl.String:
            self._check_ends(span, _DATE, "dates")
            low, high = (end.replace(" ", "T") for end in span)
            # Cut to the end's length, so that ..2024-06 takes in all of June.
            return (values >= low) & (values.str.head(len(high)) <= high)
        self._check_ends(span, _NUMBER, "numbers")
        return values.is_between(float(span.low or "-inf"), float(span.high or "inf"))

    def _check_ends(self, span: Range, form: str, kind: str) -> None:
        for end in filter(None, span):
            if not re.fullmatch(form, end):
                raise FilterError(f"The column '{self._name}' holds {kind}, and {end} is not one.")

    @cached_property
    def _ordered(self) -> pl.Series:
        """Numbers, or dates as text. A cell without a digit, such as n/a, is in no range."""
        values = self._values.set(~self._values.str.contains(r"\d"), None)
        if values.count() == 0 and (self._values != "").any():
            values = self._values.set(self._values == "", None)
        is_number, is_date = (values.str.contains(f"^(?:{form})$") for form in (_NUMBER, _DATE))
        if is_number.all():
            return values.cast(pl.Float64, strict=False)
        if is_date.all():
            return values.str.replace(" ", "T")
        odd = values.filter(~is_number & ~is_date).first() or values.filter(~is_date).first()
        raise FilterError(
            f"A range needs plain numbers, or dates such as 2024-06-30, and the column "
            f"'{self._name}' has '{odd!s:.40}'."
        )


def _plain(values: pl.Series) -> pl.Series:
    """Without what does not change a value: letter case, and the zeros that end 20.50."""
    lowered = normalised(values).str.to_lowercase()
    return lowered.str.replace(r"^(-?\d+)\.0+$|^(-?\d+\.\d*[1-9])0+$", "${1}${2}")
