"""A query that a person typed, and the words that tell them how it was read."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.index.filters import Filter
from engine.index.queries import Queries, check_length
from engine.index.query_words import STOPPED, UNKNOWN
from engine.rankers.special_cases import as_ranked
from engine.search.index import Index
from engine.stages.batch import Batch
from engine.stages.contract import System
from engine.stages.retriever import Retriever
from engine.syntax.parsing import BrokenSyntaxError, is_pattern, is_plain, parsed, walk
from engine.text import words

_LONGEST = 1000
_MOST_PATTERNS = 10
"""Wildcards and fuzzy terms in one query. Both limits keep a search box quick."""


@dataclass(frozen=True)
class Reading:
    query: Queries
    """As the system's first ranker gets it, before any feedback."""
    is_syntax: bool
    sentences: str
    left_out: list[str]
    """The stop words that were left out."""

    @property
    def unknown(self) -> list[str]:
        """The words, as they were typed, whose terms no document has."""
        pairs = zip(words.split(self.query.texts)[0], self.query.wordings[0], strict=True)
        return list(dict.fromkeys(word for word, term in pairs if term == UNKNOWN))


@dataclass(frozen=True)
class TypedQuery:
    batch: Batch
    fault: str = ""
    """Why it is not read as syntax, if it was meant to be."""

    @classmethod
    def of(
        cls,
        index: Index,
        text: str,
        plain: bool = False,
        topic: str = "",
        filters: Sequence[str] = (),
    ) -> TypedQuery:
        """Text such as `12" pizza` is plain words. An unknown field or a range is an error.

        `topic` is its id, if it is one of a collection's topics.
        """
        check_length("", text)
        has_syntax, fault = False, ""
        try:
            has_syntax = not plain and _has_syntax(text, index.fields)
        except BrokenSyntaxError as error:
            fault = str(error)
        by_topic = {topic: Filter.of(filters)} if filters else {}
        return cls(Batch(index, {topic: text}, syntax=has_syntax, filters=by_topic), fault)

    def reading(self, system: System) -> Reading:
        ranker, given = (system.read(self.batch) or Retriever().read(self.batch))[0]
        query = as_ranked(ranker, given, 0, self.batch.index.view)
        if selection := query.selections.get(query.topics[0]):
            sentences = [f"Read as query syntax: {selection.wording or 'no words'}."]
            left_out = selection.left_out
        else:
            sentences = [self.fault, "Read as plain words."]
            pairs = zip(words.split(query.texts)[0], query.wordings[0], strict=True)
            left_out = [words.fold(word) for word, term in pairs if term == STOPPED]
        left_out = list(dict.fromkeys(left_out)) if selection or ranker.reads_terms else []
        if left_out:
            sentences.append(f"Stop words left out: {', '.join(left_out)}.")
        return Reading(query, selection is not None, " ".join(filter(None, sentences)), left_out)

    def terms(self, system: System) -> list[str]:
        """The terms that score, under any of the system's analyses."""
        queries = [
            as_ranked(ranker, given, 0, self.batch.index.view)
            for ranker, given in system.read(self.batch)
            if ranker.weighs_terms
        ]
        return sorted({term for query in queries for term in query.names.gather(query.terms)})


def _has_syntax(text: str, fields: list[str]) -> bool:
    tree = parsed(text, fields)
    if is_plain(tree):
        return False
    if len(text) > _LONGEST:
        raise BrokenSyntaxError(f"Query syntax may have at most {_LONGEST:,} characters.")
    if sum(map(is_pattern, walk(tree))) > _MOST_PATTERNS:
        raise BrokenSyntaxError(
            f"A query may have at most {_MOST_PATTERNS} wildcards and fuzzy terms."
        )
    return True
