import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from pydantic import Field, field_validator

from engine.index.postings import Postings
from engine.rankers.formula import Formula
from engine.support.arrays import Floats

TERM_FREQUENCY: dict[str, Callable[[Postings], Floats]] = {
    "n": lambda t: t.tf,
    "l": lambda t: 1 + np.log10(t.tf),
    "a": lambda t: 0.5 + 0.5 * t.tf / t.max_tf,
    "b": lambda t: np.ones_like(t.tf),
    "L": lambda t: (1 + np.log10(t.tf)) / (1 + np.log10(t.length / t.distinct)),
    "d": lambda t: 1 + np.log10(1 + np.log10(t.tf)),
}
DOCUMENT_FREQUENCY: dict[str, Callable[[Postings], Floats | float]] = {
    "n": lambda t: 1.0,
    "t": lambda t: np.log10(t.N / t.df),
    "p": lambda t: np.log10(np.maximum(1, (t.N - t.df) / t.df)),
}
NORMALISATIONS = "ncub"
_LETTERS = ["".join(TERM_FREQUENCY), "".join(DOCUMENT_FREQUENCY), NORMALISATIONS]
THREE_LETTERS = "".join(f"[{choices}]" for choices in _LETTERS)
LETTERS_TO_TAKE = f"one letter from each of: {', '.join(_LETTERS)}"


@dataclass(frozen=True)
class _Unnormalised:
    """A scheme's first two letters. Being a value, it lets equal schemes share cosine norms."""

    tf: str
    df: str

    def __call__(self, t: Postings) -> Floats:
        return TERM_FREQUENCY[self.tf](t) * DOCUMENT_FREQUENCY[self.df](t)


class TFIDF(Formula):
    """The vector space model in SMART notation (Manning, Raghavan and Schütze, 2008, ch. 6).

    sum of query weight * document weight. A scheme ddd.qqq has three letters for each, and a
    weight is first * second / third. Logarithms are base 10.
    first: n = tf; l = 1 + log tf; a = 0.5 + 0.5 * tf / max tf; b = 1;
    L = (1 + log tf) / (1 + log mean tf); d = 1 + log(1 + log tf)
    second: n = 1; t = log(N / df); p = max(0, log((N - df) / df))
    third: n = 1; c = Euclidean norm; b = characters ^ alpha;
    u = (1 - slope) * average distinct terms + slope * distinct terms
    """

    name: ClassVar[str] = "tfidf"
    weighs_query_terms_alone: ClassVar[bool] = False

    scheme: str = Field(default="lnc.ltc", description="document letters, a dot, query letters")
    slope: float = Field(default=0.2, ge=0, le=1, description="for the third letter u")
    alpha: float = Field(default=0.5, ge=0, le=1, description="for the third letter b")

    @field_validator("scheme")
    @classmethod
    def _well_formed(cls, scheme: str) -> str:
        if not re.fullmatch(rf"{THREE_LETTERS}\.{THREE_LETTERS}", scheme):
            raise ValueError(
                f"'{scheme}' is not a SMART scheme such as lnc.ltc. On each side of the dot, take "
                f"{LETTERS_TO_TAKE}."
            )
        return scheme

    def idf(self, q: Postings) -> Floats | float:
        """The query's second letter or, if that is n, the document's."""
        letter = self.scheme[1] if self.scheme[5] == "n" else self.scheme[5]
        return DOCUMENT_FREQUENCY[letter](q)

    def weight(self, d: Postings) -> Floats:
        return self._weigh(d, self.scheme[:3])

    def query_weight(self, q: Postings) -> Floats:
        return self._weigh(q, self.scheme[4:])

    def _weigh(self, t: Postings, letters: str) -> Floats:
        weight = _Unnormalised(letters[0], letters[1])
        match letters[2]:
            case "c":
                norm = t.norm(weight)
                return weight(t) / np.where(norm > 0, norm, 1)
            case "u":
                return weight(t) / ((1 - self.slope) * t.average_distinct + self.slope * t.distinct)
            case "b":
                return weight(t) / t.characters**self.alpha
        return weight(t)
