import hashlib
import math
from collections.abc import Hashable, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from engine.index.passages import passage_at
from engine.index.queries import Movement, Queries
from engine.index.run import Passage, Run
from engine.index.snapshot import Snapshot
from engine.index.view import View
from engine.methods.method import fields_as_settings
from engine.methods.references import InMemory
from engine.rankers.contract import Ranker
from engine.rankers.neural import NeuralMethod, document_embeddings
from engine.rankers.selection import nearest
from engine.rankers.vectors import Vectors
from engine.rankers.windows import Window, room_beside, windows_of
from engine.support.arrays import Floats, Ints, rows_of, starts_of
from engine.support.errors import InputError
from engine.support.hashes import value_hash

_MODEL_KEYS = ("model", "query_prefix", "document_prefix", "truncate")
_DOCUMENTS_AT_ONCE = 256


class Dense(NeuralMethod, Ranker):
    """Dense retrieval with a sentence-transformers model (Reimers and Gurevych, EMNLP 2019).

    cosine of the query's and the document's embeddings; their dot product if the model asks for it
    A document that is too long for the model is read in windows, and the best one counts.
    """

    name: ClassVar[str] = "dense"
    reads_terms: ClassVar[bool] = False
    heeds_scope: ClassVar[bool] = True

    model: str = Field(
        default="sentence-transformers/all-MiniLM-L6-v2",
        description="a name on huggingface.co, or a local folder",
    )
    query_prefix: str = Field(default="", description="such as 'query: ' for the E5 models")
    document_prefix: str = Field(default="", description="such as 'passage: ' for the E5 models")
    vectors: Vectors | None = Field(default=None, description="in place of a model")

    @model_validator(mode="after")
    def _model_or_vectors(self) -> Self:
        if self.vectors and any(getattr(self, key) != _default(key) for key in _MODEL_KEYS):
            raise InputError("`vectors` are made already, so they take none of a model's settings.")
        return self

    def parameters(self) -> dict[str, Any]:
        return fields_as_settings(self, without=_MODEL_KEYS if self.vectors else ())

    def check_installed(self) -> None:
        if self.vectors is None:
            super().check_installed()

    def fingerprint(self) -> dict[str, str]:
        return {} if self.vectors else super().fingerprint()

    def rank(self, queries: Queries, depth: int, threads: int | None) -> Run:
        ids = queries.view.ids
        if not len(queries) or not len(ids):
            no_hits = (np.empty(0, int), np.empty(0))
            return Run.of_lists(queries.topics, [no_hits] * len(queries), ids)
        topics, documents = self._of_queries(queries), self._of_documents(queries.view)
        topics[[not text.strip() for text in queries.texts]] = 0
        if queries.movement is not None:
            topics = documents.moved(topics, queries.movement)
        rows = nearest(topics, documents.vectors, depth, threads, queries.scope, documents.starts)

        def passage_of(topic: str, id: str) -> Passage | None:
            query = topics[queries.topics.index(topic)]
            return documents.best_window(queries.view.snapshot, id, query)

        has_windows = len(documents.vectors) > len(ids)
        return Run(queries.topics, *rows, ids, True, passage_of=passage_of if has_windows else None)

    def directions(self, view: View) -> Floats:
        """A vector of length 1 for each document."""
        return _scaled(self._of_documents(view).means(np.arange(view.size)), "cosine")

    def digest_of_documents(self, view: View) -> str:
        """Changes with their vectors, whether a model, a file or a program gave them."""

        def digest() -> str:
            return hashlib.sha256(self.directions(view).data).hexdigest()

        return view.derived(("digest", self._documents_key()), digest)

    def _of_queries(self, queries: Queries) -> Floats:
        if self.vectors:
            length = self._of_documents(queries.view).vectors.shape[1]
            texts = dict(zip(queries.topics, queries.texts, strict=True))
            return _scaled(self.vectors.of_topics(texts, length), self.vectors.similarity)
        encoder = self.loaded("SentenceTransformer")
        prompt = self.query_prefix or None  # in place of the model's own, and not on top of it
        kept = queries.embeddings.setdefault((encoder, prompt), {})
        if new := [text for text in queries.texts if text not in kept]:
            # One at a time: padding in a batch would make a topic's scores depend on the others.
            made = encoder.encode_query(new, prompt=prompt, batch_size=1, show_progress_bar=False)
            kept.update(zip(new, made, strict=True))
        vectors = [kept[text] for text in queries.texts]
        return _scaled(np.array(vectors), encoder.similarity_fn_name)

    def _documents_key(self) -> Hashable:
        if not self.vectors:
            return value_hash(self.fingerprint(), self.document_prefix, self.truncate)
        given = self.vectors.documents
        return given if isinstance(given, InMemory) else given.digest, self.vectors.similarity

    def _of_documents(self, view: View) -> _Embedded:
        def embedded() -> _Embedded:
            if not self.vectors:
                return self._embed(view.snapshot)
            similarity = self.vectors.similarity
            return _Embedded(_scaled(self.vectors.of_documents(view.ids), similarity), similarity)

        return view.derived(("dense", self._documents_key()), embedded)

    def _embed(self, snapshot: Snapshot) -> _Embedded:
        encoder = self.loaded("SentenceTransformer")
        prompt = self.document_prefix or encoder.prompts.get("document", "")
        room = math.inf if self.truncate else room_beside(encoder, prompt)
        counts: list[int] = []
        windows: list[Window] = []
        # A share at a time, since a tokeniser's output is many times the size of its text.
        for first in range(0, snapshot.size, _DOCUMENTS_AT_ONCE):
            numbers = range(first, min(first + _DOCUMENTS_AT_ONCE, snapshot.size))
            for each in windows_of(encoder, list(map(snapshot.searched_at, numbers)), room):
                counts.append(len(each))
                windows += each
        texts = [window.text for window in windows]
        vectors = document_embeddings(self, texts, self.document_prefix or None)
        places = [window._replace(text="") for window in windows]
        similarity = encoder.similarity_fn_name
        return _Embedded(_scaled(vectors, similarity), similarity, starts_of(counts), places)


class _Embedded(NamedTuple):
    vectors: Floats
    similarity: str
    starts: Ints | None = None
    """Document i has the vectors from `starts[i]` up to `starts[i + 1]`; by default, one."""
    windows: Sequence[Window] = ()

    def means(self, documents: Ints) -> Floats:
        """One vector for each of these documents, however many windows it has."""
        if self.starts is None or not len(documents):
            return self.vectors[documents]
        starts, rows = rows_of(self.starts, documents)
        sums = np.add.reduceat(self.vectors[rows], starts[:-1])
        return _scaled(sums / np.diff(starts)[:, None], self.similarity)

    def moved(self, queries: Floats, movement: Movement) -> Floats:
        """A query with no documents to move towards stays as it is."""
        weights = movement.documents.sorted_indices()
        used = np.unique(weights.indices)
        moved = movement.own_share * queries + weights[:, used] @ self.means(used)
        has_documents = np.diff(weights.indptr) > 0
        return np.where(has_documents[:, None], _scaled(moved, self.similarity), queries)

    def best_window(self, snapshot: Snapshot, id: str, query: Floats) -> Passage | None:
        if self.starts is None or snapshot.find(id) is None:
            return None
        number = snapshot.ids.search_sorted(id)
        first, after = self.starts[number : number + 2]
        best = self.windows[first + np.argmax(self.vectors[first:after] @ query)]
        return passage_at(snapshot, id, best.field, best.start, best.end) if best.field else None


def _default(key: str) -> Any:
    return Dense.model_fields[key].default


def _scaled(vectors: Any, similarity: str) -> Floats:
    """So that the dot product of two is their similarity. Where it can, it does so in place."""
    exact: Floats = np.require(vectors, np.float64, "W")
    if similarity != "dot":
        lengths = np.sqrt(np.einsum("ij,ij->i", exact, exact))
        exact /= np.where(lengths > 0, lengths, 1)[:, None]
    return exact
