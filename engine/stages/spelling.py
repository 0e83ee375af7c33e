"""Spelling correction: a word that no document holds gives way to the closest one that some do."""

import re
from functools import cache
from typing import ClassVar

from pydantic import Field
lazy from rapidfuzz.distance import OSA

from engine.index.corpus import DEFAULT_ANALYSIS
from engine.index.queries import check_length
from engine.index.view import View
from engine.stages.batch import Batch
from engine.stages.contract import Place, Step, System
from engine.stages.expansion import SynonymFile
from engine.syntax.vocabulary import did_you_mean
from engine.text import words


class Spelling(Step):
    """Corrects each query word that no document holds in any form (Damerau, CACM 1964).

    It becomes the index's closest word: by edits, then by first letter, then by frequency.
    """

    slot: ClassVar[str] = "spelling"
    place: ClassVar[Place] = Place.TEXT

    edits: int = Field(
        default=1, ge=1, le=2, description="the most letters added, dropped, changed or swapped"
    )
    shortest: int = Field(default=4, ge=4, description="the letters that a word needs to change")

    @property
    def needs_documents(self) -> bool:
        return True

    def before(self, batch: Batch, rest: System) -> Batch:
        analysis = next(iter(rest.analyses()), DEFAULT_ANALYSIS)
        view = batch.view(analysis)
        files = [method for method in rest.methods() if isinstance(method, SynonymFile)]
        key = (self.key, analysis, *(each.file.digest for each in files))
        topics = batch.shared(key, lambda: self._corrected(batch, view, files), is_small=True)
        return batch if topics == batch.topics else batch.with_topics(topics)

    def _corrected(self, batch: Batch, view: View, files: list[SynonymFile]) -> dict[str, str]:
        @cache
        def corrected(typed: str) -> str:
            """`typed` is a word with any signs around it, which show whether it is syntax."""
            if sum(map(str.isalpha, typed)) < self.shortest or "id:" in typed:
                return typed
            if any(synonyms.knows(typed, view) for synonyms in files):
                return typed  # a rule is often there because no document has the word
            suggestion = did_you_mean(view, typed) or typed
            edits = OSA.distance(words.fold(typed), words.fold(suggestion))
            return suggestion if edits <= self.edits else typed

        for topic, text in batch.topics.items():
            check_length(topic, text)
        return {
            topic: re.sub(r"\S+", lambda typed: corrected(typed[0]), text)
            for topic, text in batch.topics.items()
        }
