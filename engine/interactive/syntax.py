"""Whoosh's query syntax. It decides which documents match; the system's ranker then scores them."""

import re
from collections import Counter
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
from whoosh import qparser
from whoosh import query as nodes

from engine import words
from engine.arrays import Bools, Ints, rows_of
from engine.interactive.vocabulary import Vocabulary
from engine.positions import documents_of, occurrences_of_words
from engine.queries import Queries
from engine.view import View

_LONGEST = 1000
_MOST_PATTERNS = 10
"""Wildcards and fuzzy terms in one query. A query past either limit is taken as plain words."""
_TERMS_PER_PATTERN = 200
_MOST_SLIPS = 2


def parsed(query: str, fields: list[str]) -> Any | None:
    """Whoosh's tree, or None if the query is plain words or its syntax is broken."""
    if len(query) > _LONGEST or not words.MAY_BE_SYNTAX.search(query) or query.count('"') % 2:
        return None
    names = "|".join(map(re.escape, [*fields, "id"]))
    parser = qparser.QueryParser(None, None, group=qparser.OrGroup)
    for plugin in (qparser.SingleQuotePlugin, qparser.RangePlugin, qparser.EveryPlugin):
        parser.remove_plugin_class(plugin)
    parser.replace_plugin(qparser.FieldsPlugin(rf"(?i)(?<!\w)(?P<text>{names}):(?=\S)"))
    parser.replace_plugin(qparser.OperatorsPlugin(Require=None))
    parser.add_plugin(qparser.FuzzyTermPlugin())
    try:
        # A question's mark is not a wildcard.
        tree = parser.parse(re.sub(r'\?+(?=[\s)"]|$)', " ", query), normalize=False)
        every = list(_walk(tree))
    except Exception:  # the parser fails in many ways on nonsense
        return None
    patterns = sum(isinstance(node, nodes.MultiTerm) for node in every)
    is_plain = all(
        type(node) in (nodes.Or, nodes.Term)
        and node.boost == 1
        and not getattr(node, "fieldname", None)
        for node in every
    )
    return None if is_plain or patterns > _MOST_PATTERNS else tree


def _walk(node: Any) -> Any:
    yield node
    for child in node.children():
        yield from _walk(child)


def _without_brackets_around_not(node: Any) -> Any:
    is_bracketed = type(node) is nodes.Or and len(node) == 1 and isinstance(node[0], nodes.Not)
    return node[0] if is_bracketed else node


class Interpretation:
    """A tree under one analysis: the documents that match, and the terms that score them."""

    def __init__(self, tree: Any, view: View) -> None:
        self._view, self._vocabulary = view, Vocabulary.of(view)
        self._counts: Counter[int] = Counter()
        self._weights: Counter[int] = Counter()
        self._words: list[str] = []
        matches = self._matches(tree, 1.0, is_strict=False)
        self.matches = np.zeros(view.size, dtype=bool) if matches is None else matches

    def queries(self, topic: str) -> Queries:
        terms = np.array(sorted(self._counts), dtype=np.int64)
        counts = np.array([self._counts[term] for term in terms], dtype=np.int64)
        boosts = np.array([self._weights[term] for term in terms], dtype=np.float64) / counts
        plain = Queries.analysed({topic: " ".join(self._words)}, self._view)
        return replace(
            plain, starts=np.array([0, len(terms)]), terms=terms, counts=counts, boosts=boosts
        )

    def _matches(self, node: Any, boost: float, is_strict: bool) -> Bools | None:
        """None for a part that says nothing, such as a stop word. A boost of 0 adds no terms."""
        boost *= min(getattr(node, "boost", 1.0), 1e6)
        if isinstance(node, nodes.AndMaybe):
            self._matches(node.b, boost, is_strict)
            return self._matches(node.a, boost, True)
        if isinstance(node, nodes.AndNot):
            return self._group([node.a, nodes.Not(node.b)], np.logical_and, boost, True)
        if isinstance(node, nodes.And | nodes.Or | nodes.Not):
            is_and = isinstance(node, nodes.And)
            children = [node] if isinstance(node, nodes.Not) else node.subqueries
            return self._group(
                children, np.logical_and if is_and else np.logical_or, boost, is_strict or is_and
            )
        field = (getattr(node, "fieldname", None) or "").lower() or None
        if isinstance(node, nodes.Phrase):
            return self._phrase(" ".join(node.words), field, boost, node.slop)
        if isinstance(node, nodes.MultiTerm):
            return self._pattern(node, field, boost)
        return (
            self._term(node.text, field, boost, is_strict) if isinstance(node, nodes.Term) else None
        )

    def _group(self, children: list[Any], join: Any, boost: float, is_strict: bool) -> Bools | None:
        """NOT takes away from its group, as people mean it: "a NOT b" is not "a OR NOT b"."""
        children = list(map(_without_brackets_around_not, children))
        wanted = [
            self._matches(c, boost, is_strict) for c in children if not isinstance(c, nodes.Not)
        ]
        unwanted = [self._matches(c.query, 0, True) for c in children if isinstance(c, nodes.Not)]
        masks = [mask for mask in wanted if mask is not None]
        excluded = [~mask for mask in unwanted if mask is not None]
        parts = [reduce(join, masks), *excluded] if masks else excluded
        return reduce(np.logical_and, parts) if parts else None

    def _term(self, text: str, field: str | None, boost: float, is_strict: bool) -> Bools | None:
        if field == "id":
            return (self._view.ids == text).to_numpy()
        folded = [words.fold(word) for word in words.split([text])[0]]
        if len(folded) > 1 and (is_strict or field):  # "e-mail" is then one thing
            return self._phrase(text, field, boost, 1)
        kept = [
            word
            for word, term in zip(folded, self._view.analysis.terms(folded), strict=True)
            if term is not None
        ]
        if not kept:
            return None
        return self._holders(np.concatenate([self._scored(word, boost) for word in kept]), field)

    def _phrase(self, text: str, field: str | None, boost: float, slop: int) -> Bools | None:
        if field == "id":
            return self._term(text, field, boost, True)
        ends: Ints | None = None
        for word in map(words.fold, words.split([text])[0]):
            chosen = self._scored(word, boost)
            if ends is None or len(ends):
                found = occurrences_of_words(self._view, self._vocabulary.in_parts(chosen, field))
                if ends is not None:
                    found = found[
                        np.searchsorted(ends, found)
                        > np.searchsorted(ends, found - min(slop, 10_000))
                    ]
                ends = found
        return None if ends is None else self._mask(documents_of(ends))

    def _pattern(self, node: Any, field: str | None, boost: float) -> Bools | None:
        vocabulary = self._vocabulary
        if not node.text.strip("*?"):
            return None
        if isinstance(node, nodes.FuzzyTerm):
            near = vocabulary.near(words.fold(node.text), min(node.maxdist, _MOST_SLIPS))
            chosen: Ints = np.array([number for number, _ in near], dtype=np.int64)
        else:
            chosen = vocabulary.matching(node.text + "*" * isinstance(node, nodes.Prefix))
        commonest = chosen[np.argsort(-vocabulary.frequency[chosen], kind="stable")]
        self._add(
            np.array(
                list(dict.fromkeys(vocabulary.terms[commonest[: 5 * _TERMS_PER_PATTERN]]))[
                    :_TERMS_PER_PATTERN
                ]
            ),
            boost,
        )
        self._words += vocabulary.words.gather(commonest[:3]).to_list() * bool(boost)
        return self._holders(chosen, field)

    def _scored(self, word: str, boost: float) -> Ints:
        chosen = self._vocabulary.alike(word)
        self._add(self._vocabulary.terms[chosen[:1]], boost)
        self._words += [word] * bool(boost)
        return chosen

    def _add(self, terms: Ints, boost: float) -> None:
        for term in terms[terms >= 0].tolist() if boost > 0 else ():
            self._counts[term] += 1
            self._weights[term] += boost  # type: ignore[assignment]

    def _holders(self, chosen: Ints, field: str | None) -> Bools:
        found = [
            part.numbers[part.inverted.documents[rows_of(part.inverted.starts, own)[1]]]
            for part, own in zip(
                self._view.parts, self._vocabulary.in_parts(chosen, field), strict=True
            )
        ]
        return self._mask(np.concatenate([np.empty(0, np.int32), *found]))

    def _mask(self, documents: Ints) -> Bools:
        mask = np.zeros(self._view.size + 1, dtype=bool)  # the last place takes the deleted, at -1
        mask[documents] = True
        return mask[:-1]
