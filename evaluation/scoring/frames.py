"""Results as data frames."""

from abc import ABC, abstractmethod
from importlib.util import find_spec
from typing import Any

import polars as pl
lazy import pandas

from engine.support.errors import InputError


class Tabular(ABC):
    @abstractmethod
    def to_frame(self) -> pl.DataFrame: ...

    def to_pandas(self) -> Any:
        """`to_frame`, for pandas. Unlike Polars' own conversion, it does without pyarrow."""
        if find_spec("pandas") is None:
            raise InputError("to_pandas needs pandas. Run `pip install pandas`, or use to_frame.")
        return pandas.DataFrame(self.to_frame().to_dict(as_series=False))
