"""An experiment's config, checked whole before any work starts."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from os import PathLike, fspath
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from engine.formats.files import read_text
from engine.methods.importing import one_import_each
from engine.methods.references import Reference
from engine.methods.user_code import code_reference, is_built_in
from engine.stages.contract import System
from engine.stages.passages import Passages
from engine.support.errors import InputError, suggestion
from evaluation.collection.bundled import CONFIGS
from evaluation.collection.collection import Collection
from evaluation.collection.store import Store
from evaluation.config.assessors import Assessor, assessors_in
from evaluation.config.collections import collection_called, own_collections
from evaluation.config.expectations import Expectation, expectations
from evaluation.config.keys import Options, PoolKeys, ResidualKeys, StatisticsKeys
from evaluation.config.systems import Systems
from evaluation.config.untuned import untuned_systems
from evaluation.data.sections import Section
from evaluation.fitting.definitions import Fixed
from evaluation.fitting.protocol import Protocol, Residual
from evaluation.fitting.training import Definition
from evaluation.measures.contract import Measure
from evaluation.measures.names import parse_measures, rating_first
from evaluation.scoring.standings import Variant
from evaluation.statistics.settings import Statistics

ConfigSource = str | PathLike[str] | Mapping[str, Any]
_SECTIONS = (
    "collection",
    "collections",
    "analysis",
    "systems",
    "statistics",
    "residual",
    "pool",
    "expect",
)


@dataclass(frozen=True)
class Config:
    section: Section
    collection: Collection
    systems: dict[str, Definition]
    variants: dict[str, Variant]
    measures: list[Measure]
    baselines: list[str]
    protocol: Protocol
    pool: PoolKeys
    statistics: Statistics
    all_expectations: list[Expectation]
    update_cost: int | None
    """How many documents to replace, to time an update."""
    untuned: dict[str, Definition]
    """For each system with `tune` whose settings have defaults, itself with those."""
    assessors: dict[str, Assessor]
    train_on: Sequence[Config] = ()
    """The same experiment on each collection that its systems learn from, in place of this one."""
    is_for_training: bool = False
    arguments: Sequence[str] = ()
    """What names this config and collection to a command; none if no file holds them."""

    @property
    def expectations(self) -> list[Expectation]:
        names = (None, self.collection.name)
        return [each for each in self.all_expectations if each.collection in names]

    @property
    def has_judgments(self) -> bool:
        """Whether its systems have any to learn from."""
        return bool(self.train_on) or self.collection.can_be_scored

    @property
    def baseline(self) -> str:
        return self.baselines[0]

    @cached_property
    def examples(self) -> list[System]:
        """Every setting of every system."""
        return [each for definition in self.systems.values() for each in definition.examples()]

    @cached_property
    def references(self) -> list[Reference]:
        """To the files and the code that the systems and the measures name."""
        found = [reference for example in self.examples for reference in example.references()]
        own = (type(measure) for measure in self.measures if not is_built_in(type(measure)))
        return [*found, *map(code_reference, own)]

    def input_files(self) -> list[Path]:
        return [Path(each) for each in set(self.references) if each.kind == "file"]

    def definition(self, name: str) -> Definition:
        """For a name that a user typed."""
        if name not in self.systems:
            raise InputError(f"'{name}' is not a system. {suggestion(name, self.systems)}")
        return self.systems[name]

    def require_documents(self, names: Iterable[str]) -> None:
        if self.collection.document_files is not None:
            return
        for name in names:
            if any(method.needs_documents for method in self.systems[name].methods()):
                raise self.collection.section.error(
                    None, f"the system '{name}' needs the collection to have the key 'documents'."
                )

    @classmethod
    def load(cls, source: ConfigSource, collection: Any = None) -> Config:
        """From a YAML file, or the same keys in a dict. `collection` replaces the config's own."""
        first, *others = cls.load_each(source, collection)
        if others:
            raise first.section.error(
                "collections", "this works on one collection. Pick it with --collection."
            )
        return first

    @classmethod
    def load_each(cls, source: ConfigSource, collection: Any = None) -> list[Config]:
        """One for each of the `collections`."""
        path = None if isinstance(source, Mapping) else Path(source)
        section = Section.read(path) if path else Section.of(source, "the config", Path())  # type: ignore[arg-type]
        options = section.parse(Options, _SECTIONS)
        is_chosen = collection is not None

        def config_on(each: Collection, option: Any) -> Config:
            """`option` is what --collection would have to be; None for the config's only one."""
            if path:
                each = replace(each, store=_store(path, each, is_own=option is None))
            config = cls.on(each, section)
            if path and isinstance(option, str | PathLike):
                return replace(config, arguments=[_argument(path), "--collection", fspath(option)])
            return replace(config, arguments=[_argument(path)]) if path and not option else config

        with one_import_each():
            if is_chosen:
                configs = [config_on(collection_called(collection, section, Path()), collection)]
            else:
                configs = [
                    config_on(each, each.name if "collections" in section else None)
                    for each in own_collections(section)
                ]
            loaded = {each.collection.name: each for each in configs}
            trainers = {}
            for name in options.train_on or ():
                with section.blamed("train_on"):
                    each = collection_called(name, section, section.folder)
                trainers[each.name] = loaded.get(each.name) or config_on(each, name)
        if len({tuple(each.systems) for each in [*configs, *trainers.values()]}) > 1:
            raise section.error("systems", "with {collection} in `vary`, their names would differ.")
        return _with_train_on(configs, list(trainers.values()), is_chosen) if trainers else configs

    @classmethod
    def on(cls, collection: Collection, section: Section) -> Config:
        options = section.parse(Options, _SECTIONS)

        def systems_of(keys: Section) -> Systems:
            return Systems(keys, options.depth, options.seed, collection.name)

        @cache
        def collection_names() -> list[str]:
            has_own = section.keys() & {"collection", "collections"}
            own = own_collections(section) if has_own else []
            return list(dict.fromkeys(each.name for each in [collection, *own]))

        listed = systems_of(section)
        systems = listed.definitions
        baselines = _baselines(section, options, list(systems))

        def measures_called(*names: Any) -> list[Measure]:
            level, judged_only = options.relevance_level, options.judged_only
            return parse_measures(_rejoined(names), section.folder, level, judged_only)

        with section.blamed("measures"):
            measures = rating_first(measures_called(*_measures_given(section, options)))
        if measures[0].descriptive:
            raise section.error(
                "measures",
                f"{measures[0]} describes a run and does not rate it, so it cannot pick a winner. "
                "Add a measure such as AP.",
            )
        expected = list(
            expectations(
                section.child("expect"),
                systems,
                collection_names,
                lambda name: measures_called(name)[0],
            )
        )
        measures += [each.quantity for each in expected if isinstance(each.quantity, Measure)]
        keys = section.child("statistics", "test").parse(StatisticsKeys)
        with section.blamed("statistics"):
            statistics = Statistics(**keys.model_dump(), seed=options.seed)
        protocol = Protocol(
            options.folds,
            _train_topics(section, options, collection.name),
            _residual(section, listed, baselines[0]),
            options.seed,
        )
        pool = section.child("pool", "depth").parse(PoolKeys)
        collection = _with_parents(collection, systems.values())
        return cls(
            section,
            collection if pool.merge is None else replace(collection, merge=pool.merge),
            systems,
            listed.variants,
            parse_measures(measures),
            baselines,
            protocol,
            pool,
            statistics,
            expected,
            options.update_cost,
            untuned_systems(section, listed, systems_of),
            assessors_in(section),
        )


def _baselines(section: Section, options: Options, systems: list[str]) -> list[str]:
    baselines = list(dict.fromkeys(options.baseline or systems[:1]))
    for name in baselines:
        if name not in systems:
            raise section.error(
                "baseline", f"'{name}' is not a system. {suggestion(name, systems)}"
            )
    if len(baselines) > len(ascii_lowercase):
        raise section.error("baseline", "each gets a letter, so there can be at most 26.")
    return baselines


def _with_parents(collection: Collection, definitions: Iterable[Definition]) -> Collection:
    """If a system rolls chunks up, the judgments are of their parents."""
    for method in (method for definition in definitions for method in definition.methods()):
        if isinstance(method, Passages) and method.parent:
            return replace(collection, parent_column=method.parent)
    return collection


def _with_train_on(configs: list[Config], trainers: list[Config], is_chosen: bool) -> list[Config]:
    """A training collection that is asked for by itself is cross-validated as any other is."""
    section, names = configs[0].section, [each.collection.name for each in trainers]
    if "train_topics" in section:
        raise section.error("train_on", "give `train_on` or `train_topics`, and not both.")
    scored = [each for each in configs if each.collection.name not in names]
    if not scored and is_chosen:
        return configs
    if not scored:
        raise section.error(
            "train_on", "every collection is for training, so none is left to score."
        )
    learners = {name: each for name, each in trainers[0].systems.items() if each.learns}
    for name in learners:
        if not is_the_same_on_each(name, [*trainers, *scored]):
            raise section.error(
                "train_on",
                f"'{name}' names {{collection}} or data in memory, which may differ between "
                "collections, so what it learns on one cannot go to another. Use `folds`.",
            )
    for expected in configs[0].all_expectations:
        if expected.collection in names:
            raise InputError(
                f"{expected.place}: {expected.collection} is for training, so it has no figures."
            )
    return [
        replace(each, is_for_training=True)
        if each.collection.name in names
        else replace(each, train_on=trainers, systems=each.systems | learners)
        for each in configs
    ]


def is_the_same_on_each(system: str, configs: Iterable[Config]) -> bool:
    """False for a system with {collection} in a setting."""
    keys = {tuple(each.key for each in config.systems[system].examples()) for config in configs}
    return len(keys) == 1


def _argument(path: Path) -> str:
    text = path.as_posix()
    return f"./{text}" if text.startswith("-") else text


def _store(config: Path, collection: Collection, is_own: bool) -> Store:
    """Beside the config or, for one that comes with rankbench, in the current folder."""
    folder = Path() if config.resolve().is_relative_to(CONFIGS.resolve()) else config.parent
    stem = config.stem if is_own else f"{config.stem}-{collection.name}"
    public_name = collection.name if collection.origin == collection.name else ""
    return Store(folder.resolve() / f"{re.sub(r'[:/]', '-', stem)}.judgments.sqlite", public_name)


def _measures_given(section: Section, options: Options) -> list[Any]:
    """From Python they may be objects, of which `Options` has kept only the names."""
    given = section.get("measures", options.measures)
    return list(given) if isinstance(given, list | tuple) else [given]


def _rejoined(names: Iterable[Any]) -> list[Any]:
    """YAML splits [P(rel=2,judged_only=True)@5] at its comma."""
    whole: list[Any] = []
    for name in names:
        if whole and str(whole[-1]).count("(") > str(whole[-1]).count(")"):
            whole[-1] += f",{name}"
        else:
            whole.append(name)
    return whole


def _train_topics(section: Section, options: Options, collection: str) -> list[str]:
    """The ids as listed, or the first word on each line of a file."""
    names = [name.replace("{collection}", collection) for name in options.train_topics or ()]
    if len(names) == 1 and (file := section.folder / names[0]).is_file():
        names = [line.split()[0] for line in read_text(file).splitlines() if line.strip()]
        if not names:
            raise section.error("train_topics", f"{file} is empty.")
    return list(dict.fromkeys(names))


def _residual(section: Section, listed: Systems, baseline: str) -> Residual | None:
    def needs_judgments(definition: Definition) -> bool:
        return any(method.needs_judgments for method in definition.methods())

    if section.get("residual") is None:
        for name in (
            name for name, definition in listed.definitions.items() if needs_judgments(definition)
        ):
            raise section.error(
                "systems",
                f"'{name}' learns from judged results, so no system may be scored on those. Say "
                "how many the user has seen, as in 'residual: 10' at the top level.",
            )
        return None
    keys = section.child("residual", "documents").parse(ResidualKeys)
    definition = listed.named(keys.system or baseline, section, "residual")
    if not isinstance(definition, Fixed) or needs_judgments(definition):
        raise section.error(
            "residual",
            "the first results must come from a `system` that uses no judgments. Name one, as in "
            f"residual: {{documents: {keys.documents}, system: bm25}}.",
        )
    return Residual(definition.system, keys.documents)
