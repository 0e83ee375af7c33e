"""Passages: a ranker scores parts of documents, and each document gets the score of its best."""

from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, Literal, Self

import polars as pl
from pydantic import Field, model_validator

from engine.formats.names import field_name
from engine.index import cuts
from engine.index.corpus import Corpus
from engine.index.passages import PassageSnapshot, longest_field, passage_at
from engine.index.run import Passage, Run
from engine.index.scope import Scope
from engine.methods.method import AnyCase
from engine.rankers.selection import best_of
from engine.rankers.special_cases import ranked
from engine.stages.batch import Batch
from engine.stages.contract import Place, Step, System
from engine.stages.division import Division
from engine.stages.retriever import Retriever
from engine.support.arrays import Floats, sorted_set, totals
from engine.support.errors import InputError, counted, some, suggestion
from engine.support.ids import normalised
from engine.support.numbering import numbered

_WORDS = 150
_KEPT = 3
"""Divisions of one index. Each takes about as much memory as its postings and positions."""
_MOST_OVERLAP = 0.9


class Passages(Step):
    """Ranks passages, and gives each document the score of its best (Callan, SIGIR 1994).

    The longest field is cut, and the others go with each passage. N, df and lengths are passages'.
    """

    slot: ClassVar[str] = "passages"
    place: ClassVar[Place] = Place.PASSAGES

    by: Annotated[Literal["words", "heading", "page"], AnyCase] = Field(
        default="words", description="where to cut: words, heading or page"
    )
    words: int | None = Field(
        default=None, ge=1, lt=2**31, description=f"a passage's most words; by words, {_WORDS}"
    )
    overlap: int | None = Field(
        default=None, ge=0, description="the words that neighbours share; by default, a fifth"
    )
    parent: str | None = Field(
        default=None, description="for documents that are chunks already: the column of their ids"
    )
    score: Annotated[Literal["best", "sum"], AnyCase] = Field(
        default="best", description="a document's score: its best passage's, or the sum"
    )

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.parent and (self.by != "words" or self.words or self.overlap):
            raise InputError("chunks with a `parent` are cut already, and are not cut again.")
        words, overlap = self._window
        if overlap and not words:
            raise InputError("`overlap` needs `words`.")
        if words and overlap > _MOST_OVERLAP * words:
            raise InputError(f"`overlap` may be at most nine tenths of `words`, which is {words}.")
        return self

    @property
    def _window(self) -> tuple[int, int]:
        """Its words and its overlap; 0 words if passages may have any length."""
        words = self.words or (_WORDS if self.by == "words" and not self.parent else 0)
        return words, words // 5 if self.overlap is None else self.overlap

    def parameters(self) -> dict[str, object]:
        words, overlap = self._window
        return super().parameters() | ({"words": words, "overlap": overlap} if words else {})

    def check(self, rest: System) -> None:
        if not isinstance(rest, Retriever):
            raise InputError(f"`passages` goes with a `ranker`, and not with `{rest.slot}`.")
        if self.score == "sum" and rest.ranker.scores_are_logs:
            raise InputError(f"{rest.ranker.label()}'s scores are logarithms, which have no sum.")

    def division(self, index: Corpus) -> Division:
        if self.parent:
            column = field_name(self.parent)
            return index.derived("chunks", column, lambda: _of_chunks(index, column), _KEPT)
        return index.derived("passages", (self.by, self._window), lambda: self._cut(index), _KEPT)

    def _cut(self, index: Corpus) -> Division:
        whole, (words, overlap) = index.snapshot, self._window
        found = cuts.uncut(whole) if self.by == "words" else cuts.into_sections(whole, self.by)
        if words:
            found = cuts.into_windows(found, words, overlap)
        snapshot = PassageSnapshot(whole, found)
        return Division(
            Corpus(None, snapshot, index.keeps_views), index.ids, snapshot.parents, snapshot.passage
        )

    def before(self, batch: Batch, rest: System) -> Batch:
        return batch.divided(self.division(batch.index), adds_up=self.score == "sum")

    def after(self, run: Run, batch: Batch, rest: System, depth: int) -> Run:
        """The ranker has returned only the best passage of each document."""
        assert batch.division is not None
        division = batch.division
        rows = run.starts, division.parents[run.documents], run.scores
        if self.parent:  # chunks are not in their parents' order, which decides ties
            rows = best_of(*rows, len(division.ids), depth, batch.threads)
        matches = run.matches
        return Run(
            run.topics,
            *rows,
            division.ids,
            from_index=not self.parent,
            matches=matches and (lambda topic: sorted_set(division.parents[matches(topic)])),
            passage_of=_Best(run, division).passage,
        )

    def score_parts(self, batch: Batch, run: Run, rest: System) -> dict[str, Floats]:
        divided = self.before(batch, rest)
        assert divided.division is not None
        if self.score == "sum":
            prepared = rest.prepared(divided)
            every = every_passage(prepared, rest)
            parents, size = divided.division.parents[every.documents], len(divided.division.ids)
            parts = rest.score_parts(prepared, every).items()
            return {name: totals(parents, part, size)[run.documents] for name, part in parts}
        best = divided.run(rest)
        row_of = {
            parent: row for row, parent in enumerate(divided.division.parents[best.documents])
        }
        rows = [row_of[document] for document in run.documents]
        return {name: part[rows] for name, part in rest.explained(divided, best).items()}


def every_passage(prepared: Batch, system: System) -> Run:
    """For one topic, all the passages that match, and not only the best of each document."""
    assert isinstance(system, Retriever)
    ((scope, _),) = prepared.scopes()
    queries = replace(system.queries(prepared), scope=Scope(allowed=scope.allowed))
    return ranked(system.ranker, queries, prepared.index.view, max(len(prepared.index), 1), 1)


@dataclass(frozen=True)
class _Best:
    """Finds a hit's passage only when it is asked for."""

    passages: Run
    division: Division

    def passage(self, topic: str, id: str) -> Passage | None:
        numbers, _ = self.passages.rows_of(self.passages.number_of[topic])
        parent = self.division.ids.search_sorted(id)
        if parent == len(self.division.ids) or self.division.ids[parent] != id:
            return None
        found = numbers[self.division.parents[numbers] == parent]
        return self.division.passage(int(found[0])) if len(found) else None


def _of_chunks(index: Corpus, column: str) -> Division:
    if column not in index.columns:
        hint = suggestion(column, index.columns) if index.columns else ""
        raise InputError(f"There is no column '{column}' to take each chunk's parent from. {hint}")
    cells = index.column(column)
    if cells.dtype != pl.String:
        raise InputError(f"The column '{column}' holds lists, and a chunk has one parent.")
    cells = normalised(cells.fill_null(""))
    if orphans := index.ids.filter(cells == "").to_list():
        raise InputError(f"No '{column}' in {counted(len(orphans), 'chunk')}: {some(orphans)}.")
    snapshot, field = index.snapshot, longest_field(index.snapshot)

    def passage(number: int) -> Passage:
        id = snapshot.ids[number]
        whole = passage_at(snapshot, id, field, 0, len(snapshot.searched(id)[field]))
        return replace(whole, chunk=id)

    return Division(index, *numbered(cells), passage)
