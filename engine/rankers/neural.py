"""sentence-transformers models: loading them and keeping their embeddings."""

import hashlib
import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field, field_validator
lazy import sentence_transformers
lazy from sentence_transformers.util import load_file_path
lazy from transformers.utils import logging

from engine.methods.method import Method
from engine.methods.references import Reference, located
from engine.rankers.contract import Ranker
from engine.rankers.saved_models import SavedModel, cannot_load, find_model
from engine.support.arrays import Floats
from engine.support.cache import growing_entry
from engine.support.errors import InputError
from engine.support.extras import require_extra
from engine.support.hashes import library_versions, value_hash

_TEXTS_PER_COMMIT = 1024
_LIBRARIES = ("sentence-transformers", "transformers", "tokenizers", "torch")
_REFUSALS = {
    "CrossEncoder": "is not a cross-encoder, so `rerank` would rank at random. Name one, such as "
    "cross-encoder/ms-marco-MiniLM-L6-v2. An embedding model goes with `ranker: dense`.",
    "SentenceTransformer": "was not trained to give a text one dense vector. Name an embedding "
    "model, such as sentence-transformers/all-MiniLM-L6-v2. A cross-encoder goes with `rerank`.",
}
# By kind and location, so that a retrained model takes the place of the old one in memory.
_loaded_models: dict[tuple[str, str], tuple[SavedModel, Any]] = {}


class NeuralMethod(Method):
    model: str = Field(description="a name on huggingface.co, or a local folder")
    truncate: bool = Field(default=False, description="read only the start of a long document")

    @field_validator("model")
    @classmethod
    def _local_folder(cls, model: str) -> str:
        # The reference needs no digest, since the fingerprint covers the folder.
        return Reference(str(located(model))) if located(model).is_dir() else model

    def check_installed(self) -> None:
        require_extra("neural", "sentence_transformers", f"The model {self.model}")

    def fingerprint(self) -> dict[str, str]:
        """The model's revision, or the hash of its folder, and the versions of what runs it."""
        saved = self._saved()
        versions = library_versions(*_LIBRARIES)
        if saved.revision is not None:
            return {"revision": saved.revision, **versions}
        return {"content_hash": str(saved.content_hash), **versions}

    def loaded(self, kind: str) -> Any:
        """The model as a "SentenceTransformer" or a "CrossEncoder", on a GPU if there is one."""
        saved = self._saved()
        loaded_from, model = _loaded_models.get((kind, saved.location), (None, None))
        if loaded_from != saved:
            model = _load(kind, saved)
            _loaded_models[kind, saved.location] = (saved, model)
        return model

    def _saved(self) -> SavedModel:
        self.check_installed()
        # A ranker embeds texts. Any other neural method reranks them.
        default_owner = "sentence-transformers" if isinstance(self, Ranker) else "cross-encoder"
        return find_model(self.model, default_owner)


def _load(kind: str, saved: SavedModel) -> Any:
    logging.disable_progress_bar()
    try:
        if kind not in _kinds_of(saved):
            raise InputError(f"The model {saved.location} {_REFUSALS[kind]}")
        model = getattr(sentence_transformers, kind)(saved.location, revision=saved.revision)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise cannot_load(saved.location, error) from None
    if kind == "SentenceTransformer":
        _choose_document_prompt(model.prompts)
    elif model.num_labels != 1:
        raise InputError(
            f"The model {saved.location} sorts texts into {model.num_labels} classes, and `rerank` "
            "needs one score. Name a reranker, such as cross-encoder/ms-marco-MiniLM-L6-v2."
        )
    return model


def _kinds_of(saved: SavedModel) -> set[str]:
    """What a model can be loaded as and keep its training.

    sentence-transformers loads any model as any kind. It makes up a missing classifier from random
    weights, and drops one that it has no use for.
    """
    if _read_json(saved, "modules.json") is not None:  # saved by sentence-transformers
        settings = _read_json(saved, "config_sentence_transformers.json") or {}
        return {settings.get("model_type", "SentenceTransformer")}
    settings = _read_json(saved, "config.json")
    if settings is None:
        raise FileNotFoundError("It has no config.json.")
    architectures = settings.get("architectures") or []
    if any(name.endswith("ForSequenceClassification") for name in architectures):
        return {"CrossEncoder"}
    if any(name.endswith("ForCausalLM") for name in architectures):  # reranks by its odds of "yes"
        return {"CrossEncoder", "SentenceTransformer"}
    return {"SentenceTransformer"}


def _read_json(saved: SavedModel, name: str) -> Any:
    """One of the model's files, or None if it has no such file."""
    path = load_file_path(saved.location, name, revision=saved.revision)
    if path is None:
        return None
    return json.loads(Path(path).read_bytes())


def _choose_document_prompt(prompts: dict[str, str]) -> None:
    """Models call it by one of three names.

    sentence-transformers takes the first name that is there, but itself adds an empty "document".
    """
    for name in ("document", "passage", "corpus"):
        if prompts.get(name):
            prompts["document"] = prompts[name]
            return


def document_embeddings(method: NeuralMethod, texts: Sequence[str], prompt: str | None) -> Floats:
    """Each text is embedded once: a changed collection pays only for what changed."""
    with growing_entry("embeddings", value_hash(method.fingerprint(), prompt), ".sqlite") as file:
        try:
            return _embeddings(method, texts, prompt, file)
        except sqlite3.OperationalError as error:  # locked, read-only or full, and still sound
            raise InputError(
                f"Cannot use {file}: {error}. Check its permissions and the free space, or set "
                "RANKBENCH_CACHE to another folder."
            ) from None
        except sqlite3.DatabaseError:  # damaged
            file.unlink()
            return _embeddings(method, texts, prompt, file)


def _embeddings(
    method: NeuralMethod, texts: Sequence[str], prompt: str | None, file: Path
) -> Floats:
    keys = [hashlib.sha256(text.encode()).digest() for text in texts]
    with closing(sqlite3.connect(file, timeout=600)) as store:
        store.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")

        def stored_row(key: bytes) -> Any:
            return store.execute("SELECT vector FROM vectors WHERE key = ?", [key]).fetchone()

        missing = {key: text for key, text in zip(keys, texts, strict=True) if not stored_row(key)}
        # Texts of like length waste the least padding.
        queue = sorted(missing, key=lambda key: (len(missing[key]), key))
        encoder = method.loaded("SentenceTransformer")
        for start in range(0, len(queue), _TEXTS_PER_COMMIT):
            batch = queue[start : start + _TEXTS_PER_COMMIT]
            vectors = encoder.encode_document(
                [missing[key] for key in batch], prompt=prompt, show_progress_bar=False
            )
            with store:
                rows = zip(batch, map(bytes, vectors.astype(np.float32)), strict=True)
                store.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
        matrix = np.empty((len(keys), len(stored_row(keys[0])[0]) // 4))
        for row, key in zip(matrix, keys, strict=True):
            row[:] = np.frombuffer(stored_row(key)[0], np.float32)
        return matrix
