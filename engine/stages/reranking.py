"""Reranking: a slower method puts a system's top documents in another order."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from pydantic import Field
lazy import torch

from engine.index.corpus import Corpus
from engine.index.run import Hit, Run
from engine.methods.calls import Call, listed, topics_named, unusable
from engine.rankers.neural import NeuralMethod
from engine.rankers.selection import best_of
from engine.rankers.windows import room_beside, windows_of
from engine.stages.batch import Batch
from engine.stages.combination import Chosen
from engine.stages.contract import Step, System
from engine.support.arrays import Floats, owners, places, starts_of
from engine.support.errors import InputError, counted


class Reranker(Step):
    """Reorders the top results. The others follow in their order, with scores 1 apart."""

    slot: ClassVar[str] = "rerank"

    documents: int = Field(default=20, ge=1, description="how many top results to rerank")

    @abstractmethod
    def scores(self, queries: Mapping[str, str], top: Run, index: Corpus) -> Floats:
        """A score for each row of `top`. The higher, the better."""

    def depth_needed(self, depth: int) -> int:
        return max(depth, self.documents)

    def after(self, run: Run, batch: Batch, rest: System, depth: int) -> Run:
        queries, topic = _plain_texts(batch, rest), owners(run.starts)
        has_text = np.array([bool(text) for text in queries.values()], dtype=bool)
        is_top = (places(run.starts) < self.documents) & has_text[topic]
        if self.needs_documents and (run.from_index or run.passage_of is None):
            is_top &= run.is_among(batch.index.ids)
        new_scores = self.scores(queries, run.keeping(is_top), batch.index)

        lowest = np.full(len(run), np.inf)
        np.minimum.at(lowest, topic[is_top], new_scores)
        lowest[np.isinf(lowest)] = 0
        # Beside a huge score, a step of 1 would be lost in rounding.
        step = np.maximum(1, np.abs(lowest) * 1e-6)
        others = topic[~is_top]
        scores = np.empty(len(topic))
        scores[is_top] = new_scores
        scores[~is_top] = lowest[others] - step[others] * (1 + places(run.keeping(~is_top).starts))
        rows = best_of(run.starts, run.documents, scores, len(run.ids), depth, batch.threads)
        return Run(run.topics, *rows, run.ids, run.from_index, passage_of=run.passage_of)


def _plain_texts(batch: Batch, rest: System) -> dict[str, str]:
    """What a ranker would get: of a query in syntax, no operators and no negated words."""
    texts = {topic: " ".join(text.split()) for topic, text in batch.topics.items()}
    for _, queries in rest.read(batch)[:1]:
        texts |= {topic: selection.text.strip() for topic, selection in queries.selections.items()}
    return texts


def Reranked(first: System, reranker: Any, depth: int = 1000) -> System:  # noqa: N802
    """Any system under a reranker, which may be a plain function."""
    return Chosen(of={"first": first}, rerank=reranker, depth=depth)


class CrossEncoder(NeuralMethod, Reranker):
    """Reranking with a cross-encoder (Nogueira and Cho, 2019).

    the model's raw score for the query and the document
    A document that is too long for the model is read in windows, and the best one counts.
    """

    name: ClassVar[str] = "cross-encoder"
    chosen_by: ClassVar[str] = "model"

    model: str = Field(
        default="cross-encoder/ms-marco-MiniLM-L6-v2",
        description="a name on huggingface.co, or a local folder",
    )

    @property
    def needs_documents(self) -> bool:
        return True

    def scores(self, queries: Mapping[str, str], top: Run, index: Corpus) -> Floats:
        # A sigmoid would round the best documents into ties.
        options = {"activation_fn": torch.nn.Identity(), "show_progress_bar": False}
        model, scores = self.loaded("CrossEncoder"), [np.empty(0)]
        for topic, query in queries.items():
            if not (documents := [_searched(hit, index) for hit in top[topic]]):
                continue
            room = math.inf if self.truncate else room_beside(model, query, is_pair=True)
            windows = windows_of(model, documents, room)
            pairs = [(query, window.text) for each in windows for window in each]
            by_window = model.predict(pairs, batch_size=4, **options)
            scores.append(np.maximum.reduceat(by_window, starts_of(list(map(len, windows)))[:-1]))
        return np.concatenate(scores)


def _searched(hit: Hit, index: Corpus) -> dict[str, str]:
    document = _document(hit, index)
    return {field: document[field] for field in index.fields}


def _document(hit: Hit, index: Corpus) -> dict[str, Any]:
    """A parent of chunks is not in the index itself, so its best chunk stands for it."""
    if hit.id not in index and (passage := hit.passage):
        return index.document_or_blank(passage.chunk) | {"id": hit.id}
    return index.document_or_blank(hit.id)


class CalledReranker(Call, Reranker):
    """Your own function.

    f(query, documents, **settings) returns a number for each document; the higher, the better
    A document is a dict of its id, its fields, and the `rank` and `score` that it has so far.
    """

    model_config = Call.model_config

    name: ClassVar[str] = "call"
    given: ClassVar[tuple[str, ...]] = ("query", "documents")

    def scores(self, queries: Mapping[str, str], top: Run, index: Corpus) -> Floats:
        asked = {topic: query for topic, query in queries.items() if top[topic]}
        documents = [
            [
                _document(hit, index) | {"rank": rank, "score": hit.score}
                for rank, hit in enumerate(top[topic], 1)
            ]
            for topic in asked
        ]
        counts = list(map(len, documents))

        def checked(answer: Any, number: int) -> Floats:
            items = listed(answer, "a list of numbers")
            for item in items:
                if isinstance(item, Mapping | list | tuple | str | None):
                    raise unusable(item, "a plain number for each document")
            scores = np.array(list(map(float, items)))
            if len(scores) != counts[number]:
                given = counted(counts[number], "document")
                raise InputError(f"it was given {given}, and returned {len(scores)} scores.")
            if not np.isfinite(scores).all():
                raise InputError(f"it returned {scores[~np.isfinite(scores)][0]} as a score.")
            return scores

        columns: list[Any] = [list(asked.values()), documents]
        return np.concatenate([np.empty(0), *self.answers(topics_named(asked), columns, checked)])
