"""A batch of topics, analysed into the terms of a view."""

from collections import Counter
from collections.abc import Mapping
from itertools import chain

import numpy as np

from engine import words
from engine.arrays import Ints, owners, starts_of
from engine.bags import Bags
from engine.view import View

_UNKNOWN = -1


class Queries:
    """Query i has the entries of `terms` and `bags` from `starts[i]` up to `starts[i + 1]`.

    Terms that no document holds are left out. The others are in order, so that scores are summed
    in one order however the query is worded.
    """

    def __init__(self, topics: Mapping[str, str], view: View) -> None:
        self.topics = list(topics)
        self.texts = list(topics.values())
        spelt = words.split(self.texts)
        spellings = list(set(chain.from_iterable(spelt)))
        terms = view.analysis.terms([words.fold(spelling) for spelling in spellings])
        number_of = {
            spelling: view.number_of.get(term, _UNKNOWN)
            for spelling, term in zip(spellings, terms, strict=True)
            if term is not None
        }
        tallies = [
            Counter(sorted([number_of[spelling] for spelling in query if spelling in number_of]))
            for query in spelt
        ]
        self.has_unknown_term = [bool(tally.pop(_UNKNOWN, 0)) for tally in tallies]
        self.starts = starts_of([len(tally) for tally in tallies])
        self.terms: Ints = np.fromiter(chain.from_iterable(tallies), np.int64)
        self.bags = Bags(
            len(tallies),
            owners(self.starts),
            np.fromiter(chain.from_iterable(tally.values() for tally in tallies), np.int64),
            lambda: np.array([len(text) for text in self.texts], dtype=np.float64),
        )

    def __len__(self) -> int:
        return len(self.topics)

    def entries(self, query: int) -> slice:
        return slice(self.starts[query], self.starts[query + 1])
