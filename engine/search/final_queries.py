"""What a system's rankers really search for, once every step has changed the topic."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from engine.index.corpus import Corpus
from engine.index.forward import vectors_of
from engine.index.queries import Queries
from engine.index.query_words import STOPPED, UNKNOWN
from engine.rankers.special_cases import as_ranked
from engine.stages.batch import Batch
from engine.stages.contract import System
from engine.stages.feedback.contract import Feedback
from engine.stages.retriever import Retriever
from engine.text import words
from engine.text.analysis import Analysis


@dataclass(frozen=True)
class QueryWord:
    word: str
    fate: Literal["term", "stop word", "unknown"]
    """An unknown word is one that no document holds."""
    term: str | None


@dataclass(frozen=True)
class QueryTerm:
    term: str
    weight: float
    """Its count in the topic, or what steps such as feedback made of that. It has no idf."""
    df: int
    added: bool


@dataclass(frozen=True)
class FinalQuery:
    system: str
    """Which member of a combination it belongs to, as in "hybrid/bm25"; otherwise empty."""
    ranker: str
    text: str
    """After any rewriting. Query syntax has each operator spelt out."""
    words: list[QueryWord] = field(default_factory=list)
    """Empty, like `terms`, for a ranker that reads the text whole."""
    terms: list[QueryTerm] = field(default_factory=list)
    """The heaviest first."""
    feedback: list[str] = field(default_factory=list)
    """The documents that feedback learnt from, in their first order."""
    analysis: Analysis | None = None


@dataclass(frozen=True)
class Overlap:
    """How the words of a query meet those of a document."""

    holds: list[str]
    lacks: list[str]
    other_forms: dict[str, str]
    """For a word that it lacks, one that it has and that a stemmer would have matched."""
    stopped: list[str]
    """The stop words that they share, which count for nothing."""
    added: list[str]
    """The terms from feedback or expansion that it holds."""


def final_queries(system: System, batch: Batch, name: str = "") -> Iterator[FinalQuery]:
    """For a batch of one topic, a query for each of the system's rankers."""
    if isinstance(system, Retriever):
        yield _of_retriever(system, batch, name)
    for member_name, member in system.members().items():
        path = f"{name}/{member_name}" if name else member_name
        yield from final_queries(member, system.prepared(batch).unfiltered(), path)


def _of_retriever(system: Retriever, batch: Batch, name: str) -> FinalQuery:
    prepared, ranker = system.prepared(batch), system.ranker
    ((_, as_given),) = system.own_readings(prepared)
    given = as_ranked(ranker, as_given, 0, prepared.index.view)
    selection = given.selections.get(given.topics[0])
    text = selection.wording if selection else given.texts[0]
    if not ranker.reads_terms:
        return FinalQuery(name, ranker.label(), text, feedback=_feedback_documents(system, batch))
    final = as_ranked(ranker, system.queries(prepared), 0, prepared.index.view)
    return FinalQuery(
        name,
        ranker.label(),
        text,
        _words_of(given),
        _terms_of(final, given),
        _feedback_documents(system, batch),
        given.view.analysis,
    )


def _words_of(query: Queries) -> list[QueryWord]:
    found = {}
    for spelling, term in zip(words.split(query.texts)[0], query.wordings[0], strict=True):
        word = words.fold(spelling)
        if term == STOPPED:
            found[word] = QueryWord(word, "stop word", None)
        elif term == UNKNOWN:
            found[word] = QueryWord(word, "unknown", None)
        else:
            found[word] = QueryWord(word, "term", query.view.terms[term])
    return list(found.values())


def _terms_of(final: Queries, given: Queries) -> list[QueryTerm]:
    own = set(given.names.gather(given.terms))
    names, dfs = final.names.gather(final.terms), final.statistics.df[final.terms].tolist()
    terms = [
        QueryTerm(name, weight, int(df), added=name not in own)
        for name, weight, df in zip(names, final.weights.tolist(), dfs, strict=True)
    ]
    return sorted(terms, key=lambda each: -each.weight)


def _feedback_documents(system: Retriever, batch: Batch) -> list[str]:
    while system.steps:
        step, system = system.outermost
        if isinstance(step, Feedback):
            evidence = step.evidence(system.queries(batch), batch, system)
            documents = [*evidence.relevant.indices.tolist(), *evidence.rejected.indices.tolist()]
            if (division := batch.division) is None:
                return batch.index.ids.gather(documents).to_list()
            parents = division.ids.gather(division.parents[documents])
            return parents.unique(maintain_order=True).to_list()
        batch = step.before(batch, system)
    return []


def overlap(query: FinalQuery, index: Corpus, ids: list[str]) -> Overlap:
    """`ids` has the document or, where the index has it in chunks, each of those."""
    analysis = query.analysis
    assert analysis is not None
    view = index.view(analysis)
    rows = vectors_of(view, np.array([index.ids.search_sorted(id) for id in ids], np.int32))
    terms = set(view.terms.gather(rows.indices))
    spellings = words.split([index.text(id) for id in ids])
    own_words = sorted({words.fold(spelling) for text in spellings for spelling in text})

    searched = [each for each in query.words if each.fate != "stop word"]
    lacks = [each.word for each in searched if each.term not in terms]
    stemming = Analysis(language=analysis.language, stopwords="none")
    word_of_stem = dict(zip(stemming.terms(own_words), own_words, strict=True))
    stems = zip(lacks, stemming.terms(lacks), strict=True)
    return Overlap(
        holds=[each.word for each in searched if each.term in terms],
        lacks=lacks,
        other_forms={word: word_of_stem[stem] for word, stem in stems if stem in word_of_stem},
        stopped=[
            each.word for each in query.words if each.fate == "stop word" and each.word in own_words
        ],
        added=[each.term for each in query.terms if each.added and each.term in terms],
    )
