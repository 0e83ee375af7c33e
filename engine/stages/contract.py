"""The one contract: a system finds documents for a batch of topics, within any number of steps.

A `System` is where a run comes from: a ranker, a fusion, another engine. A `Step` works around one.
It may change the topics on their way in, and the run on its way out. Both are frozen models, and a
class in this folder that sets a `slot` is a new key of every config.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar, Self

import polars as pl
from pydantic import Field, InstanceOf

from engine.formats.documents import as_topics
from engine.index.corpus import Corpus
from engine.index.filters import Filter
from engine.index.queries import Queries
from engine.index.run import Hit, Run
from engine.methods.method import InputFile, Method, as_setting, fields_as_settings
from engine.methods.references import Reference, references_in
from engine.methods.user_code import is_built_in
from engine.rankers.contract import Ranker
from engine.stages import slots
from engine.stages.batch import Batch
from engine.support.arrays import Bools, Floats, Ints
from engine.support.errors import InputError
from engine.support.hashes import value_hash
from engine.text.analysis import Analysis

EVERY_RESULT = 2**31 - 1
"""The depth at which no result is cut."""


class Place(IntEnum):
    """Topics pass the steps in this order, and results come back in reverse."""

    TEXT = 1
    """Rewrites the topics' text."""
    RESULTS = 2
    """Reorders the results."""
    PASSAGES = 3
    """Changes what is ranked."""
    TERMS = 4
    """Changes the analysed queries."""
    FEEDBACK = 5
    DOCUMENTS = 6
    """Changes the counts of the documents' terms, for the first results of feedback too."""


@dataclass(frozen=True)
class Examples:
    """What a stage may learn from one collection. It is given one of these for each."""

    batch: Batch
    is_training: Bools
    """For each of the batch's topics."""
    grades: Callable[[Ints, pl.Series], Floats]
    """Of pairs of a topic's number and a document's id. 0 if unjudged, or not for training."""
    seed: int


@dataclass(frozen=True)
class Explanation:
    hits: list[Hit]
    parts: list[dict[str, float]]
    """For each hit, named parts that add up to its score."""
    added: dict[str, float]
    """The terms that feedback or expansion added to the query, with their weights."""


class Stage(Method):
    slot: ClassVar[str]
    """Its key in a config. The class that sets it is a kind, and its subclasses are its methods."""

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """Everything that decides what it does, defaults included, as a config would give it."""

    @cached_property
    def key(self) -> str:
        """Within one process, equal for stages that do the same."""
        settings = self.settings()
        digests = [reference.digest for reference in references_in(settings)]
        fingerprints = [method.fingerprint() for method in self.methods()]
        return value_hash(self.slot, settings, digests, fingerprints)

    def changed(self, **fields: Any) -> Self:
        """A copy with other values, which are not checked."""
        copy = self.model_copy(update=fields)
        for worked_out in vars(copy).keys() - type(self).model_fields.keys():
            del vars(copy)[worked_out]
        return copy


class Step(Stage):
    """In each method, `rest` is the system that the step works around."""

    place: ClassVar[Place] = Place.RESULTS
    chosen_by: ClassVar[str | None] = None
    """A key of its own that picks this method, as `call` does, in place of `method: name`."""

    def check(self, rest: System) -> None:
        """Refuses a system that it cannot work with."""

    def depth_needed(self, depth: int) -> int:
        """How many results it needs of `rest`, to give this many itself."""
        return depth

    def before(self, batch: Batch, rest: System) -> Batch:
        return batch

    def after(self, run: Run, batch: Batch, rest: System, depth: int) -> Run:
        return run

    def score_parts(self, batch: Batch, run: Run, rest: System) -> dict[str, Floats]:
        """For what `after` gave for one topic, named parts that add up to each score."""
        if type(self).after is not Step.after:
            return {}
        return rest.explained(self.before(batch, rest), run)

    def fit(self, examples: Sequence[Examples], rest: System) -> Self:
        """For one that `learns`: itself, with what it has learnt among its settings."""
        return self

    def settings(self) -> dict[str, Any]:
        is_implied = is_built_in(type(self)) and (self.chosen_by or "slot" in vars(type(self)))
        return ({} if is_implied else {"method": self.label()}) | self.parameters()


class System(Stage):
    """Takes each step under its slot, as a config does: `Retriever(feedback=RM3(), rerank=f)`."""

    method_field: ClassVar[str | None] = None
    """A field that holds a method, which the slot names. Its parameters go beside the slot."""

    steps: tuple[InstanceOf[Step], ...] = ()
    depends_on: tuple[InputFile, ...] | None = Field(
        default=None, description="lets runs of your own code be reused until these files change"
    )
    depth: int = Field(default=1000, ge=1, lt=2**31, description="overrides the experiment's")

    def __init__(self, **keys: Any) -> None:
        # Finding the kinds imports every stage, which a plain search does without.
        has_other_keys = keys.keys() - type(self).model_fields.keys()
        kinds = slots.kinds_of(Step) if has_other_keys else {}
        given = [slots.step_of(kinds[slot], keys.pop(slot)) for slot in list(keys) if slot in kinds]
        steps = [*keys.pop("steps", ()), *filter(None, given)]
        steps.sort(key=lambda step: (step.place, step.slot))
        super().__init__(**keys, steps=tuple(steps))  # type: ignore[call-arg]
        self.check()
        for step in self.steps:
            step.check(self)

    # What a kind of system defines.

    @abstractmethod
    def retrieve(self, batch: Batch, depth: int) -> Run:
        """The run before any step has changed it."""

    def check(self) -> None:
        """Refuses settings that do not fit together."""

    def members(self) -> Mapping[str, System]:
        return {}

    def analyses(self) -> list[Analysis]:
        """Those with which it reads topics. The first stands for the whole system."""
        return [analysis for member in self.members().values() for analysis in member.analyses()]

    def fit(self, examples: Sequence[Examples]) -> Self:
        """For one that `learns`: itself, with what it has learnt among its settings."""
        return self

    def score_parts(self, batch: Batch, run: Run) -> dict[str, Floats]:
        """For what `retrieve` gave for one topic, named parts that add up to each score."""
        return {}

    def own_readings(self, batch: Batch) -> list[tuple[Ranker, Queries]]:
        return [reading for member in self.members().values() for reading in member.read(batch)]

    def added_terms(self, batch: Batch) -> dict[str, float]:
        added: dict[str, float] = {}
        for member in self.members().values():
            added |= member.added_terms(member.prepared(batch))
        return added

    # How it runs.

    def answer(self, batch: Batch) -> Run:
        """Call `batch.run(system)` and not this, so that work is shared."""
        if not self.steps:
            return self.retrieve(batch, self.depth)
        step, rest = self.outermost
        changed = step.before(batch, rest)
        # Other settings of the step can use the same run, unless it changed the topics.
        run = changed.run(rest) if changed is batch else rest.answer(changed)
        return step.after(run, changed, rest, self.depth)

    @cached_property
    def outermost(self) -> tuple[Step, Self]:
        """Its first step, and the system that the step works around."""
        step = self.steps[0]
        return step, self.changed(steps=self.steps[1:], depth=step.depth_needed(self.depth))

    def prepared(self, batch: Batch, up_to: Place = Place.DOCUMENTS) -> Batch:
        """The batch as its steps pass it on."""
        if not self.steps or self.steps[0].place > up_to:
            return batch
        step, rest = self.outermost
        return rest.prepared(step.before(batch, rest), up_to)

    def read(self, batch: Batch) -> list[tuple[Ranker, Queries]]:
        """Each of its rankers, with the topics as that one reads them, before any feedback."""
        return self.own_readings(self.prepared(batch, up_to=Place.RESULTS))

    def explained(self, batch: Batch, run: Run) -> dict[str, Floats]:
        """For what `answer` gave for one topic, named parts that add up to each score."""
        if not self.steps:
            return self.score_parts(batch, run)
        step, rest = self.outermost
        return step.score_parts(batch, run, rest)

    def fitted(self, examples: Sequence[Examples]) -> Self:
        """With all that it must learn learnt, from the inside out."""
        if not self.any_method("learns"):
            return self
        if not self.steps:
            return self.fit(examples)
        step, rest = self.outermost
        rest = rest.fitted(
            [replace(each, batch=step.before(each.batch, rest)) for each in examples]
        )
        return rest.changed(steps=(step.fit(examples, rest), *rest.steps), depth=self.depth)

    # What it is.

    def settings(self) -> dict[str, Any]:
        settings = {}
        if self.method_field:
            method = getattr(self, self.method_field)
            settings = {self.slot: method.label(), **method.parameters()}
        settings |= fields_as_settings(
            self, without=(*System.model_fields, self.method_field or "")
        )
        settings |= {step.slot: step.settings() for step in self.steps}
        if self.depends_on is not None:
            settings["depends_on"] = as_setting(self.depends_on)
        return settings | {"depth": self.depth}

    def parameters(self) -> dict[str, Any]:
        return self.settings()

    def step(self, slot: str) -> Step | None:
        return next((step for step in self.steps if step.slot == slot), None)

    def methods(self) -> Iterator[Method]:
        return chain([self], self._inner_methods)

    @cached_property
    def _inner_methods(self) -> tuple[Method, ...]:
        """Kept, since a member that is used many times would be gone through each time."""
        return tuple(super().methods())[1:]

    def all_systems(self) -> Iterator[System]:
        return (method for method in self.methods() if isinstance(method, System))

    @cached_property
    def size(self) -> int:
        """How many systems it is made of, counting each use of one."""
        return 1 + sum(member.size for member in self.members().values())

    def any_method(self, trait: str) -> bool:
        """Whether a property such as `learns` holds of it, or of anything within it."""
        return any(getattr(method, trait) for method in self.methods())

    @property
    def needs_training(self) -> bool:
        """Whether it cannot rank at all until it has learnt from judgments."""
        return any(method.learns and not method.works_untrained for method in self.methods())

    @property
    def can_search(self) -> bool:
        """Whether it can be asked a query, which a finished run or judged feedback cannot."""
        return not self.any_method("is_finished") and not self.any_method("needs_judgments")

    def references(self) -> list[Reference]:
        return list(references_in(self.settings()))

    # How it is used from Python.

    def run(
        self, index: Corpus, topics: Any, threads: int | None = None, filter: Any = None
    ) -> Run:
        """The filter applies to every topic."""
        texts = as_topics(topics)
        filters = None if filter is None else dict.fromkeys(texts, Filter.of(filter))
        return Batch(index, texts, threads, filters=filters).run(self)

    def search(
        self,
        index: Corpus,
        query: str,
        depth: int = 10,
        syntax: bool | None = None,
        filter: Any = None,
    ) -> list[Hit]:
        """The query is read as a topic would be, unless `syntax` says how to read it."""
        return self.with_depth(depth).answer(_one_query(index, query, syntax, filter))[""]

    def explain(
        self,
        index: Corpus,
        query: str,
        depth: int = 10,
        syntax: bool | None = None,
        filter: Any = None,
    ) -> Explanation:
        return self.explain_in(_one_query(index, query, syntax, filter), depth)

    def with_depth(self, depth: int) -> Self:
        if depth < 1:
            raise InputError(f"The depth must be 1 or more, not {depth}.")
        # Kept, since a search box asks for the same depth each time, and a key takes a while.
        if depth not in self._at_depth:
            self._at_depth[depth] = self.changed(depth=depth)
        return self._at_depth[depth]

    @cached_property
    def _at_depth(self) -> dict[int, Self]:
        return {}

    def explain_in(self, batch: Batch, depth: int) -> Explanation:
        """For a batch of one topic."""
        system = self.with_depth(depth)
        run = batch.run(system)
        parts = system.explained(batch, run) or {"score": run.scores}
        per_hit = [
            {name: float(part[row]) for name, part in parts.items() if part[row]}
            for row in range(len(run.scores))
        ]
        return Explanation(run[run.topics[0]], per_hit, self.added_terms(self.prepared(batch)))


def _one_query(index: Corpus, query: str, syntax: bool | None, filter: Any) -> Batch:
    filters = None if filter is None else {"": Filter.of(filter)}
    return Batch(index, {"": query}, syntax=syntax, filters=filters)
