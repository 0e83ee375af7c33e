"""A ranker that is a formula over arrays, and runs on the compiled loop."""

from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine.index.postings import Postings
from engine.index.queries import Queries
from engine.index.run import Run
from engine.index.shard import Shard
from engine.index.shard_queries import ShardQueries
from engine.methods.user_code import blaming, is_built_in
from engine.rankers.contract import Ranker
from engine.rankers.independence import check_independence
from engine.rankers.merging import ranked_by_shard
from engine.rankers.selection import NOTHING, Rows, Weights, top_k
from engine.support.arrays import Floats, Ints, among, owners, totals
from engine.support.errors import InputError

_MOST_POSTINGS_KEPT = 20_000_000


class _Weighed(NamedTuple):
    """Some postings, as `Weights` has them."""

    documents: Ints
    weights: Floats
    document_base: Floats


class Formula(Ranker):
    """score(query, document) = sum, over the query's terms, of query_weight * weight.

    Plain words return only documents that hold a query term. Scores may be zero or negative.
    """

    weighs_terms: ClassVar[bool] = True
    heeds_scope: ClassVar[bool] = True
    weighs_query_terms_alone: ClassVar[bool] = True
    """Whether a built-in `query_weight` reads nothing of the query but the term's own count."""
    _weighs_ahead: ClassVar[bool]
    """Whether, in steady use, it weighs all terms and postings once and keeps the weights."""

    def __init_subclass__(cls, **keys: Any) -> None:
        super().__init_subclass__(**keys)
        # A user's formula may fail on a term that nobody has asked for.
        cls._weighs_ahead = is_built_in(cls)

    @abstractmethod
    def weight(self, d: Postings) -> Floats:
        """What a term is worth in a document that holds it."""

    def query_weight(self, q: Postings) -> Floats:
        """What a term is worth in the query. By default, a repeated word counts each time."""
        return q.tf

    def absent_weight(self, d: Postings) -> tuple[ArrayLike, ArrayLike] | None:
        """What a term is worth in a document that lacks it; by default, nothing.

        It comes as two parts that are added: one that depends only on the term, and one that
        depends only on the document. That way, only the query terms' postings are ever read.
        """
        return None

    def rank(self, queries: Queries, depth: int, threads: int | None) -> Run:
        rank = partial(self._rank_shard, self._query_weights(queries))
        return ranked_by_shard(rank, queries, depth, threads)

    def _rank_shard(
        self,
        query_weights: Floats,
        queries: ShardQueries,
        depth: int,
        threads: int | None,
        floors: Floats,
    ) -> Rows:
        weights = self._weights(query_weights, queries)
        return top_k(weights, queries.shard.size, depth, threads, queries.scope, floors)

    def scores_without_terms(self, query: Queries, documents: Ints) -> Floats:
        scores, query_weights = np.zeros(len(documents)), self._query_weights(query)
        for shard, places, own in query.view.by_shard(documents):
            term_base, document_base = self._absent_parts(query.in_shard(shard), own)
            query_base = sum((query_weights * term_base).tolist())
            scores[places] = query_base + query_weights.sum() * document_base
        return scores

    def explain(self, query: Queries, documents: Ints) -> dict[str, Floats]:
        query_weights = self._query_weights(query)
        parts = np.zeros((len(query.terms), len(documents)))
        for shard, places, own in query.view.by_shard(documents):
            queries = query.in_shard(shard)
            weights = self._weights(query_weights, queries)
            term_base, document_base = self._absent_parts(queries, own)
            for entry, rows in enumerate(map(slice, weights.firsts, weights.ends, strict=True)):
                holders, part = weights.documents[rows], term_base[entry] + document_base
                held = among(own, holders)
                part[held] += weights.posting_weights[rows][np.searchsorted(holders, own[held])]
                parts[entry, places] = query_weights[entry] * part
        return dict(zip(query.names.gather(query.terms), parts, strict=True))

    def _query_weights(self, queries: Queries) -> Floats:
        """One for each entry."""
        kept = self._kept_term_weights(queries)
        if kept is not None and not np.count_nonzero(queries.counts > 1):
            return kept[queries.terms] * queries.boosts
        queries.view.term_weights.count_part()
        q = queries.own_postings
        with blaming(type(self)):
            if not is_built_in(type(self)):
                _quietly(partial(check_independence, self), queries.view)
            return self._checked(_quietly(self.query_weight, q), q) * queries.boosts

    def _weights(self, query_weights: Floats, queries: ShardQueries) -> Weights:
        """What the loop adds up in one shard."""
        if (weighed := self._kept_posting_weights(queries.shard)) is not None:
            firsts, ends = queries.shard.spans(queries.terms)
        else:
            d, terms = queries.postings
            assert d.starts is not None
            all_postings = max(1, len(queries.shard.lists.documents))
            queries.shard.posting_weights.count_part(len(d.documents) / all_postings)
            firsts, ends, weighed = (
                d.starts[terms],
                d.starts[1:][terms],
                self._weighed(d, queries.shard),
            )
        documents, weights, document_base = weighed
        query_base = NOTHING
        if len(document_base) and len(documents):
            term_base, _ = self._absent_parts(queries, np.empty(0, np.int32))
            count = len(queries.starts) - 1
            query_base = totals(owners(queries.starts), query_weights * term_base, count)
        return Weights(
            queries.starts,
            firsts,
            ends,
            query_weights,
            documents,
            weights,
            query_base,
            document_base,
        )

    def _weighed(self, d: Postings, shard: Shard) -> _Weighed:
        with blaming(type(self)):
            weights = self._checked(_quietly(self.weight, d), d)
            documents = np.require(d.documents, np.int32, "W")  # one type to compile the loop for
            if (absent := _quietly(self.absent_weight, d)) is None:
                return _Weighed(documents, weights, NOTHING)
            # Score each document as if it lacked every term, then correct for those it holds.
            term_base, document_base = (self._checked(part, d) for part in absent)
        by_document = np.zeros(shard.size)
        by_document[documents] = document_base
        return _Weighed(documents, weights - term_base - document_base, by_document)

    def _absent_parts(self, queries: ShardQueries, documents: Ints) -> tuple[Floats, Floats]:
        """The part of the absent weight that is each entry's, and that which is each document's.

        For the first, any document gives the same, and for the second, any term.
        """
        terms = queries.terms
        holder = queries.shard.own.lists.documents[:1]  # not an empty one, if there is a choice
        if not len(terms):
            return NOTHING, np.zeros(len(documents))
        d = Postings.absent(
            queries.shard,
            terms=np.concatenate([terms, terms[:1].repeat(len(documents))]),
            documents=np.concatenate([np.resize(holder, len(terms)), documents]),
        )
        with blaming(type(self)):
            absent = _quietly(self.absent_weight, d) or (0, 0)
            term_base, document_base = (self._checked(part, d) for part in absent)
        return term_base[: len(terms)], document_base[len(terms) :]

    def _kept_term_weights(self, queries: Queries) -> Floats | None:
        """What each of the view's terms is worth in a query that has it once."""
        if not self.weighs_query_terms_alone or not self._weighs_ahead or queries.phrases:
            return None

        def weigh_all() -> Floats:
            q = Postings.of_one_term_each(queries.statistics)
            return self._checked(_quietly(self.query_weight, q), q)

        return queries.view.term_weights.whole(self, weigh_all)

    def _kept_posting_weights(self, shard: Shard) -> _Weighed | None:
        postings = max(shard.statistics.postings, len(shard.lists.documents))
        if not self._weighs_ahead or postings > _MOST_POSTINGS_KEPT:
            return None
        return shard.posting_weights.whole(
            self, lambda: self._weighed(Postings.of_all(shard), shard)
        )

    def _checked(self, values: ArrayLike | None, postings: Postings) -> Floats:
        """One finite float per posting: the loop checks nothing itself."""
        if values is None:
            raise InputError(f"{self!r} gave no weights. Is a `return` missing?")
        weights: Floats = np.asarray(values, np.float64, order="C")
        weights = weights if weights.flags.writeable else weights.copy()  # one type to compile for
        if weights.shape != postings.documents.shape:
            weights = np.full(postings.documents.shape, weights)
        if np.count_nonzero(np.isfinite(weights)) < len(weights):
            bad = np.isfinite(weights).argmin()
            raise InputError(
                f"{self!r} gave {weights[bad]}, which is not a finite number, where tf is "
                f"{postings.tf[bad]:g}, df {postings.df[bad]:g}, length {postings.length[bad]:g}."
            )
        return weights


@np.errstate(all="ignore")
def _quietly[Given](method: Callable[[Any], Given], argument: Any) -> Given:
    """NumPy would warn of a division by 0 in a branch that the formula does not take."""
    return method(argument)
