"""A run: the ranked documents of each topic, held as arrays."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from engine.arrays import Bools, Floats, Ints, owners, places, starts_of


class Hit(NamedTuple):
    id: str
    score: float


@dataclass(frozen=True, eq=False, repr=False)
class Run(Mapping[str, list[Hit]]):
    """Maps each topic to its hits: highest score first, and the larger id first in a tie."""

    topics: Sequence[str]
    starts: Ints
    """Topic i has the rows from `starts[i]` up to `starts[i + 1]`."""
    documents: Ints
    """Each row's document, as a place in `ids`."""
    scores: Floats
    ids: pl.Series
    from_index: bool = False
    """Whether `ids` lists the whole collection, once and in order."""
    matches: Callable[[int], Ints] | None = None
    """For an unranked system: all the documents that topic i matches, whatever the depth."""

    def __getitem__(self, topic: str) -> list[Hit]:
        number = self._numbers[topic]
        rows = slice(self.starts[number], self.starts[number + 1])
        ids = self.ids.gather(self.documents[rows]).to_list()
        return list(map(Hit, ids, self.scores[rows].tolist()))

    def __iter__(self) -> Iterator[str]:
        return iter(self.topics)

    def __len__(self) -> int:
        return len(self.topics)

    def __repr__(self) -> str:
        return f"Run(topics={len(self)}, rows={len(self.scores)})"

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {topic: number for number, topic in enumerate(self.topics)}

    def to_frame(self) -> pl.DataFrame:
        """A row per hit, with the columns topic, document, rank (from 1) and score."""
        return pl.DataFrame(
            {
                "topic": pl.Series(self.topics, dtype=pl.String).gather(owners(self.starts)),
                "document": self.ids.gather(self.documents),
                "rank": places(self.starts) + 1,
                "score": self.scores,
            }
        )

    def cut(self, depth: int) -> Self:
        """The first `depth` hits of each topic."""
        return self.keeping(places(self.starts) < depth)

    def keeping(self, rows: Bools) -> Self:
        starts = starts_of(rows)[self.starts]
        return replace(
            self, starts=starts, documents=self.documents[rows], scores=self.scores[rows]
        )

    def without_self(self) -> Self:
        """The run in which no topic retrieves the document that has its own id."""
        others = self.keeping(
            self.to_frame().select(pl.col("topic") != pl.col("document"))[:, 0].to_numpy()
        )
        if (matches := self.matches) is None:
            return others

        def other_matches(topic: int) -> Ints:
            documents = matches(topic)
            return documents.compress(documents != self.ids.index_of(self.topics[topic]))

        return replace(others, matches=other_matches)

    @classmethod
    def of_lists(
        cls, topics: Sequence[str], rankings: Sequence[tuple[Ints, Floats]], ids: pl.Series
    ) -> Self:
        """The run of an index, from each topic's ordered documents and their scores."""
        return cls(
            topics,
            starts_of([len(documents) for documents, _ in rankings]),
            np.concatenate([np.empty(0, np.int32), *(documents for documents, _ in rankings)]),
            np.concatenate([np.empty(0), *(scores for _, scores in rankings)]),
            ids,
            from_index=True,
        )
