"""A collection: documents, topics and judgments, from its files and from the browser."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from engine.index.filters import Filter, FilterError
from engine.index.run import Run
from engine.stages.passages import Passages
from engine.support.ids import trec_form
from engine.text.matching import matched_numbers, padding_matches, trec_list
from evaluation.collection.fingerprints import differ
from evaluation.collection.history import History, Judgment
from evaluation.collection.parts import PAIR, CollectionParts
from evaluation.data.judgment_files import FINGERPRINT
from evaluation.data.judgments import Judgments, graded
from evaluation.scoring.grader import Grader
from evaluation.scoring.model_labels import MODEL_WRITTEN

_MOST_TOPICS_POOLED = 1000
_IS_OUTDATED = pl.col("is_outdated")


@dataclass(frozen=True)
class Collection(CollectionParts):
    """A grade is outdated, and does not count, if its document now has another text."""

    pending: tuple[tuple[str, str], ...] = ()
    """The pairs of topic and document that are in the pool and not yet judged."""
    parent_column: str | None = None
    """If the documents are chunks, and systems return their parents: the column of those ids."""
    model_judgments: Judgments | None = None
    """If set, systems learn from these and are scored by them, and people's are left aside."""

    @cached_property
    def known_ids(self) -> pl.Series | None:
        if self.parent_column is None:
            return super().known_ids
        return Passages(parent=self.parent_column).division(self.index).ids

    def refreshed(self, **changes: Any) -> Collection:
        """With other values of its fields, and the same files, index and history."""
        fresh = replace(self, **changes)
        kept = {
            *vars(CollectionParts),
            "_checked_rows",
            "judgments_in_files",
            "_file_topics",
            "filters",
            "history",
        }
        worked_out = vars(self).copy()  # another thread may be adding to it
        for key in (kept & worked_out.keys()) - vars(fresh).keys():
            vars(fresh)[key] = worked_out[key]
        return fresh

    def caught_up(self) -> Collection:
        """With what has been done in the browser since it was read. Itself, if that is nothing."""
        if self.store is None or (history := self.store.history(self.history)) is self.history:
            return self
        fresh = self.refreshed()
        vars(fresh)["history"] = history
        return fresh

    @cached_property
    def history(self) -> History:
        return self.store.history() if self.store else History()

    @cached_property
    def _checked_rows(self) -> list[pl.DataFrame]:
        """The files' rows, with the column `is_outdated`."""
        return [rows.with_columns(is_outdated=self._are_outdated(rows)) for rows in self.file_rows]

    def _are_outdated(self, rows: pl.DataFrame) -> pl.Expr:
        if not rows[FINGERPRINT].count():
            return pl.lit(False)
        ids = self.index.ids
        numbers = matched_numbers(trec_form(ids), rows["document"]).tolist()
        differences = [
            number >= 0 and differ(recorded, self.fingerprint(ids[number]))
            for number, recorded in zip(numbers, rows[FINGERPRINT], strict=True)
        ]
        return pl.lit(pl.Series(differences)) & pl.col("grade").is_not_null()

    @property
    def _file_rows(self) -> list[pl.DataFrame]:
        """An outdated grade is blank."""
        grade = pl.when(~_IS_OUTDATED).then("grade")
        return [rows.with_columns(grade=grade).drop("is_outdated") for rows in self._checked_rows]

    @cached_property
    def outdated_in_store(self) -> dict[int, tuple[str, str]]:
        """The topic and document of each outdated grade, by its number in the store."""
        return {
            entry.number: entry.pair
            for entry in self.history.grades
            if entry.fingerprint and differ(entry.fingerprint, self.fingerprint(entry.document))
        }

    @cached_property
    def outdated(self) -> pl.DataFrame:
        """The pairs that have an outdated grade, whether or not they were judged again."""
        stored = pl.DataFrame(list(self.outdated_in_store.values()), PAIR, orient="row")
        tables = [rows.filter(_IS_OUTDATED).select(*PAIR) for rows in self._checked_rows]
        tables.append(pl.DataFrame({name: trec_form(stored[name]) for name in PAIR}))
        return pl.concat(tables).unique(maintain_order=True)

    @cached_property
    def browser_judgments(self) -> list[Judgment]:
        """Each assessor's latest grade for each pair as it now reads, oldest first."""
        return self.history.latest("grade", without=self.outdated_in_store)

    @cached_property
    def decisions(self) -> list[Judgment]:
        """Each settles a conflict, and counts in place of all other grades for its pair."""
        return self.history.latest("decision", without=self.outdated_in_store)

    def as_run(self, topics: Iterable[str], pairs: pl.DataFrame) -> Run:
        """For each topic, the documents that it is paired with and that the index has."""
        topics, ids = list(topics), self.index.ids
        documents_of = {}
        if pairs.height:
            numbered = pairs.with_columns(number=matched_numbers(trec_form(ids), pairs["document"]))
            found = numbered.filter(pl.col("number") >= 0).group_by("topic")
            documents_of = dict(found.agg(pl.col("number").unique().sort()).rows())
        lists = [np.array(documents_of.get(topic, []), np.int32) for topic in trec_list(topics)]
        return Run.of_lists(topics, [(each, np.zeros(len(each))) for each in lists], ids)

    def _merged(self, sources: list[pl.DataFrame]) -> Judgments | None:
        has_grades = any(rows["grade"].count() for rows in sources)
        return Judgments.of_rows(sources, self.merge) if has_grades else None

    @cached_property
    def judgments_in_files(self) -> Judgments | None:
        return self._merged(self._file_rows)

    @cached_property
    def judgments_so_far(self) -> Judgments | None:
        """Those of the files and of the store, and a negative grade for each pair in `pending`."""
        if self.model_judgments is not None:
            return self.model_judgments
        made = [*self.browser_judgments, *(Judgment(*pair, "", -1) for pair in self.pending)]
        if not made and not self.decisions and not self.history.topics.removed:
            return self.judgments_in_files
        decided = _as_rows(self.decisions)
        sources = [self._on_kept_topics(rows) for rows in self._file_rows]
        undecided = [
            rows.join(decided, list(PAIR), how="anti", maintain_order="left")
            for rows in [*sources, _as_rows(made)]
        ]
        return self._merged([*undecided, decided])

    @property
    def has_model_written_files(self) -> bool:
        return MODEL_WRITTEN in self.derivation_of_judgments

    @property
    def peoples_judgments(self) -> Judgments | None:
        """Where a model wrote some of the files' judgments, only those made in the browser."""
        if self.has_model_written_files:
            return self._merged([_as_rows(self.browser_judgments)])
        return self.judgments_so_far

    @cached_property
    def topics_in_sheets(self) -> set[str]:
        """A sheet, known by its fingerprints, covers only the pool from which it was written."""
        in_sheets = (rows.filter(pl.col(FINGERPRINT).is_not_null()) for rows in self.file_rows)
        return {topic for rows in in_sheets for topic in rows["topic"]}

    def _on_kept_topics(self, rows: pl.DataFrame) -> pl.DataFrame:
        """A sheet may have rows for a topic that was removed since."""
        return rows.filter(~pl.col("topic").is_in(list(self.history.topics.removed)))

    @property
    def judgments(self) -> Judgments:
        if self.judgments_so_far is None:
            raise self.section.error(
                None, "there are no judgments yet. Name a file of them, or use `rankbench serve`."
            )
        return self.judgments_so_far

    @cached_property
    def topics_under_way(self) -> dict[str, str]:
        """Those whose pool people are working through, in the browser or in a sheet."""
        if not self.judgment_files:
            return self.topics
        blanks = (
            rows.filter(pl.col("grade").is_null().all().over("topic", "document"))
            for rows in self._file_rows
        )
        begun = {topic for rows in blanks for topic in rows["topic"]}
        begun |= set(trec_list(each.topic for each in self.history.grades))
        begun |= {*self.outdated["topic"], *self.history.topics.texts}
        return {
            id: text
            for (id, text), form in zip(self.topics.items(), trec_list(self.topics), strict=True)
            if form in begun
        }

    @property
    def topics_to_judge(self) -> dict[str, str]:
        """All topics, unless there are a great many of which the files judge only some."""
        if len(self.topics) <= _MOST_TOPICS_POOLED or self.judgments_in_files is None:
            return self.topics
        return self.judged_topics | self.topics_under_way

    @property
    def can_be_scored(self) -> bool:
        """False while judging has not yet found anything relevant."""
        has_relevant = self.judgments_so_far is not None and self.judgments_so_far.grade.max() > 0
        return bool(has_relevant or (self.judgment_files and not self.topics_under_way))

    @cached_property
    def _file_topics(self) -> dict[str, str]:
        """Where the judgments pad an id otherwise, their spelling is used."""
        if not (topics := self.file_topics):
            return {}
        padded = (
            padding_matches(topics, self.judgments_in_files.topics)
            if self.judgments_in_files
            else {}
        )
        return {padded.get(id, id): text for id, text in topics.items()}

    @cached_property
    def filters(self) -> dict[str, Filter]:
        """For each topic that has one, what its results must meet."""
        filters: dict[str, Filter] = {}
        given = self._topics_read.content.filters
        for topic, file_topic in zip(self._file_topics, self.file_topics, strict=True):
            try:
                if filter := Filter.of(given.get(file_topic)):
                    filter.allowed(self.index)  # a mistake is found before any system runs
                    filters[topic] = filter
            except FilterError as error:
                raise self.section.error("topics", f"topic {topic}: {error}") from None
        return filters

    @cached_property
    def topics(self) -> dict[str, str]:
        """Each topic's text: those of the files, then those saved in the browser."""
        return self._file_topics | self.history.topics.texts

    @cached_property
    def judged_topics(self) -> dict[str, str]:
        judged, pairs = (
            set(self.judgments.topics),
            zip(trec_list(self.topics), self.topics.items(), strict=True),
        )
        return dict(topic for id, topic in pairs if id in judged)

    @cached_property
    def grader(self) -> Grader:
        return Grader(self.judgments, self.known_ids)


def _as_rows(judgments: list[Judgment]) -> pl.DataFrame:
    """In the form of a file's."""
    schema = {**PAIR, "assessor": pl.String, "grade": pl.Float64}
    rows = pl.DataFrame(judgments, schema, orient="row")
    rows = rows.with_columns(pl.col("grade").cast(pl.String), line=0, fingerprint=None)
    return graded(rows, "the judgments made in the browser")
