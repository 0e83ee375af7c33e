"""Results as data frames."""

from abc import ABC, abstractmethod
from typing import Any

import polars as pl


class Tabular(ABC):
    @abstractmethod
    def to_frame(self) -> pl.DataFrame: ...

    def to_pandas(self) -> Any:
        """`to_frame`, for pandas. Unlike Polars' own conversion, it does without pyarrow."""
        import pandas

        return pandas.DataFrame(self.to_frame().to_dict(as_series=False))
