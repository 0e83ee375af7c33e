"""Query likelihood: the log probability that the document's language model produces the query."""

from typing import ClassVar

import numpy as np
from pydantic import AliasChoices, Field

from engine.arrays import Floats
from engine.postings import Postings
from engine.rankers.formula import Formula


class Dirichlet(Formula):
    """Query likelihood with Dirichlet smoothing (Zhai and Lafferty, SIGIR 2001).

    sum of qtf * ln((tf + mu * p) / (length + mu)), where p = cf / total length
    """

    name: ClassVar[str] = "dirichlet"

    mu: float = Field(default=1000.0, gt=0, description="words borrowed from the collection")

    def weight(self, d: Postings) -> Floats:
        return np.log((d.tf + self.mu * d.cf / d.total_length) / (d.length + self.mu))

    def absent_weight(self, d: Postings) -> tuple[Floats, Floats]:
        return np.log(self.mu * d.cf / d.total_length), -np.log(d.length + self.mu)


class JelinekMercer(Formula):
    """Query likelihood with Jelinek-Mercer smoothing (Zhai and Lafferty, SIGIR 2001).

    sum of qtf * ln((1 - lambda) * tf / length + lambda * p), where p = cf / total length
    """

    name: ClassVar[str] = "jelinek-mercer"

    lambda_: float = Field(
        default=0.7,
        gt=0,
        le=1,
        description="the collection's share of the mixture",
        validation_alias=AliasChoices("lambda", "lambda_"),
        serialization_alias="lambda",
    )

    def weight(self, d: Postings) -> Floats:
        return np.log((1 - self.lambda_) * d.tf / d.length + self.lambda_ * d.cf / d.total_length)

    def absent_weight(self, d: Postings) -> tuple[Floats, float]:
        return np.log(self.lambda_ * d.cf / d.total_length), 0.0
