"""Expansion: a query gets further terms, without a first search."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np
from pydantic import Field

from engine.formats.files import File
from engine.formats.synonyms import Rule, read_synonyms
from engine.index.queries import Queries
from engine.index.query_words import STOPPED
from engine.index.view import View
from engine.methods.method import InputFile
from engine.methods.references import unchanged
from engine.methods.user_code import blaming
from engine.stages.batch import Batch
from engine.stages.contract import System
from engine.stages.retriever import QueryStep, Retriever
from engine.support.arrays import starts_of
from engine.text import wordnet, words
from engine.text.analysis import Analysis


class Expansion(QueryStep):
    """Adds terms to the query, before any feedback."""

    slot: ClassVar[str] = "expansion"

    @abstractmethod
    def expand(self, queries: Queries) -> Queries: ...

    def changed_queries(self, queries: Queries, batch: Batch, rest: Retriever) -> Queries:
        with blaming(type(self)):
            return self.expand(queries)


class Synonyms(Expansion):
    """Adds WordNet's synonyms of each query word (Miller, CACM 1995).

    A synonym that is not in the query already counts for `weight` of a query word.
    """

    name: ClassVar[str] = "wordnet"

    senses: int = Field(default=1, ge=1, description="senses to use per part of speech")
    weight: float = Field(default=0.2, ge=0, description="what a synonym counts for")

    def check_installed(self) -> None:
        wordnet.wordnet()

    def expand(self, queries: Queries) -> Queries:
        synonyms = cache(lambda word: " ".join(wordnet.synonyms(words.fold(word), self.senses)))
        texts = [
            " ".join(
                synonyms(word) for word, term in zip(spelt, wording, strict=True) if term != STOPPED
            )
            for spelt, wording in zip(words.split(queries.texts), queries.wordings, strict=True)
        ]
        own = queries.matrix()
        found = Queries.analysed(
            dict(zip(queries.topics, texts, strict=True)), queries.view
        ).matrix()
        return queries.reweighted(own + self.weight * (found.sign() - found.multiply(own).sign()))


class SynonymFile(Expansion):
    """Applies a file of synonyms in Solr's format.

    `sofa, couch` adds each to a query with the other, and `telly => television` replaces a word.
    """

    name: ClassVar[str] = "synonyms"

    file: InputFile = Field(description="a rule on each line")
    weight: float = Field(
        default=1.0, ge=0, description="what an added word counts for; a replacement counts fully"
    )

    @cached_property
    def _rules(self) -> list[Rule]:
        file = File.at(Path(self.file))
        with unchanged(self.file):
            rules = read_synonyms(file)
        for rule in rules:
            entries = [*rule.found, *rule.meant]
            for entry, spellings in zip(entries, words.split(entries), strict=True):
                if not spellings:
                    raise file.error(rule.line, f"'{entry}' has no word to search for. Remove it")
        return rules

    def check(self, rest: System) -> None:
        super().check(rest)
        _ = self._rules  # a mistake in the file is reported before any slow work

    def _thesaurus(self, view: View) -> _Thesaurus:
        key = ("synonyms", self.file.digest)
        return view.derived(key, lambda: _Thesaurus(self._rules, view.analysis))

    def knows(self, text: str, view: View) -> bool:
        """Whether its rules look for all the words of a text."""
        return self._thesaurus(view).knows(text)

    def expand(self, queries: Queries) -> Queries:
        view = queries.view
        thesaurus = self._thesaurus(view)
        texts, additions = {}, {}
        for topic, text in zip(queries.topics, queries.texts, strict=True):
            # Syntax has chosen its documents by the words as typed, so those must still score.
            may_replace = topic not in queries.selections
            texts[topic], additions[topic] = thesaurus.applied(text, may_replace)
        replaced, added = Queries.analysed(texts, view), Queries.analysed(additions, view)
        sources = [
            queries if texts[topic] == text else replaced
            for topic, text in zip(queries.topics, queries.texts, strict=True)
        ]
        rows = [self._entries(query, own, added) for query, own in enumerate(sources)]
        entries = [entry for row in rows for entry in row]
        return replace(
            queries,
            wordings=[own.wordings[query] for query, own in enumerate(sources)],
            starts=starts_of(np.array(list(map(len, rows)), dtype=np.int64)),
            terms=np.array([term for term, _, _ in entries], dtype=np.int64),
            counts=np.array([count for _, count, _ in entries], dtype=np.int64),
            boosts=np.array([boost for _, _, boost in entries], dtype=np.float64),
        )

    def _entries(self, query: int, own: Queries, added: Queries) -> list[tuple[int, int, float]]:
        """The query's terms in order, with their counts and boosts. None is added twice."""
        rows = own.entries(query)
        entries = list(zip(own.terms[rows], own.counts[rows], own.boosts[rows], strict=True))
        if self.weight:
            new_terms = set(added.terms[added.entries(query)]) - set(own.terms[rows])
            entries += [(term, 1, self.weight) for term in new_terms]
        return sorted(entries)


class _Thesaurus:
    """Rules under one analysis, so that `sofa, couch` also applies to "Sofas"."""

    def __init__(self, rules: list[Rule], analysis: Analysis) -> None:
        self._analysis = analysis
        entries = list({entry for rule in rules for entry in (*rule.found, *rule.meant)})
        self._key_of = dict(zip(entries, map(self._key, words.split(entries)), strict=True))
        self._meanings: dict[tuple[str, ...], list[str]] = {}
        for rule in rules:
            for entry in rule.found:
                self._meanings.setdefault(self._key_of[entry], []).extend(rule.meant)
        self._longest = max(map(len, self._meanings), default=0)
        self._terms = {term for key in self._meanings for term in key}

    def knows(self, text: str) -> bool:
        return self._terms.issuperset(self._key(words.split([text])[0]))

    def _key(self, spellings: list[str]) -> tuple[str, ...]:
        """A stop word stands for itself, or "vitamin a" would be the same as "vitamin"."""
        folded = list(map(words.fold, spellings))
        terms = self._analysis.terms(folded)
        return tuple(term or f" {word}" for term, word in zip(terms, folded, strict=True))

    def applied(self, text: str, may_replace: bool) -> tuple[str, str]:
        """The text with its replacements made, and the words to add to it."""
        pieces, additions, copied = [], [], 0
        for key, start, end in self._matches(text):
            meanings = list(dict.fromkeys(self._meanings[key]))
            if may_replace and all(self._key_of[meaning] != key for meaning in meanings):
                pieces += [text[copied:start], *meanings]
                copied = end
            else:
                additions += meanings
        return " ".join([*pieces, text[copied:]]), " ".join(additions)

    def _matches(self, text: str) -> Iterator[tuple[tuple[str, ...], int, int]]:
        """As in Solr: from the left, the longest entry wins, and no two overlap."""
        spans = list(words.spans(text))
        terms = self._key([spelling for spelling, _, _ in spans])
        first = 0
        while first < len(terms):
            keys = (terms[first : first + length] for length in range(self._longest, 0, -1))
            key = next((key for key in keys if key in self._meanings), ())
            if key:
                yield key, spans[first][1], spans[first + len(key) - 1][2]
            first += max(len(key), 1)
