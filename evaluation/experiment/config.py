"""An experiment's config, checked whole before any work starts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from engine.analysis import Analysis
from engine.errors import InputError, suggestion
from engine.rankers.contract import rankers
from evaluation.experiment.collection import Collection, OneOrMore, collection_in, load_collection
from evaluation.experiment.expectations import Expectation, expectations
from evaluation.experiment.sections import Section
from evaluation.experiment.systems import OutsideRun, RankerSystem, System
from evaluation.experiment.variants import variants
from evaluation.measures.contract import Measure
from evaluation.measures.names import DEFAULT_MEASURES, parse_measures
from evaluation.results import Variant
from evaluation.statistics.settings import Statistics

ConfigSource = str | PathLike[str] | Mapping[str, Any]
_SYSTEM_KEYS = ("ranker", "analysis", "depth", "vary")


class _Depth(BaseModel):
    depth: int = Field(default=1000, ge=1, lt=2**31)


class _Options(_Depth):
    measures: OneOrMore = list(DEFAULT_MEASURES)
    baseline: str | None = None
    seed: int = Field(default=0, ge=0)
    relevance_level: float | None = Field(default=None, ge=0)
    judged_only: bool = False


class _StatisticsKeys(BaseModel):
    test: str = Statistics.test
    correction: str | None = Statistics.correction
    pairs: str = Statistics.pairs
    alpha: float = Statistics.alpha
    permutations: int = Statistics.permutations


class _OutsideRunKeys(_Depth):
    run: Path


@dataclass(frozen=True)
class Config:
    section: Section
    collection: Collection
    systems: dict[str, System]
    variants: dict[str, Variant]
    measures: list[Measure]
    baseline: str
    statistics: Statistics
    expectations: list[Expectation]
    seed: int

    @classmethod
    def load(cls, source: ConfigSource, collection: str | PathLike[str] | None = None) -> "Config":
        """From a YAML file, or the same keys in a dict. `collection` replaces the config's own."""
        if isinstance(source, Mapping):
            section = Section.of(source, "the config", Path())
        else:
            section = Section.read(Path(source))
        options = section.parse(
            _Options, ["collection", "analysis", "systems", "statistics", "expect"]
        )
        section.child("analysis").parse(Analysis)
        systems, varied = _systems(section, options)
        if (baseline := options.baseline or next(iter(systems))) not in systems:
            hint = suggestion(baseline, systems)
            raise section.error("baseline", f"'{baseline}' is not a system. {hint}")

        def measures_called(*names: str) -> list[Measure]:
            level, judged_only = options.relevance_level, options.judged_only
            return parse_measures(_rejoined(names), section.folder, level, judged_only)

        with section.blamed("measures"):
            measures = measures_called(*options.measures)
        expected = list(
            expectations(section.child("expect"), systems, lambda name: measures_called(name)[0])
        )
        measures = parse_measures([*measures, *(each.measure for each in expected)])
        keys = section.child("statistics", "test").parse(_StatisticsKeys)
        with section.blamed("statistics"):
            statistics = Statistics(**keys.model_dump(), seed=options.seed)
        chosen = load_collection(collection) if collection else collection_in(section)
        return cls(
            section, chosen, systems, varied, measures, baseline, statistics, expected, options.seed
        )

    def searchable(self, name: str | None) -> RankerSystem:
        """A system that can answer new queries: by default, the baseline."""
        name = name or self.baseline
        if name not in self.systems:
            raise InputError(f"'{name}' is not a system. {suggestion(name, self.systems)}")
        if not isinstance(system := self.systems[name], RankerSystem):
            raise InputError(f"'{name}' is a finished run and cannot search. Use another --system.")
        return system


def _rejoined(names: Iterable[str]) -> list[str]:
    """YAML splits [P(rel=2,judged_only=True)@5] at its comma."""
    whole: list[str] = []
    for name in names:
        if whole and whole[-1].count("(") > whole[-1].count(")"):
            whole[-1] += f",{name}"
        else:
            whole.append(name)
    return whole


def _systems(config: Section, options: _Options) -> tuple[dict[str, System], dict[str, Variant]]:
    listed = config.child("systems")
    if not listed:
        raise config.error("systems", "list the systems, as in 'systems: {bm25: {ranker: bm25}}'.")
    systems: dict[str, System] = {}
    varied = {}
    for family in listed:
        for name, settings, chosen in variants(family, listed.child(family, "ranker")):
            if name in systems or not name.strip():
                raise listed.error(family, f"each system needs its own name, and '{name}' is not.")
            systems[name] = _system(family, settings, config, options)
            if chosen:
                varied[name] = Variant(family, chosen)
    return systems, varied


def _system(name: str, settings: Section, config: Section, options: _Options) -> System:
    def with_defaults(**defaults: Any) -> Section:
        return Section.of(defaults, settings.place, settings.folder).overridden(settings)

    settings = with_defaults(depth=options.depth)
    if "run" in settings:
        outside = settings.parse(_OutsideRunKeys)
        if not (path := settings.folder / outside.run.expanduser()).is_file():
            raise settings.error("run", f"there is no file at {path}.")
        return OutsideRun(path, outside.depth)

    known = rankers()
    if "ranker" not in settings and name.lower() not in known:
        parameters = {parameter for kind in known.values() for parameter in kind.model_fields}
        settings.allow_only([*_SYSTEM_KEYS, "run", *sorted(parameters)])
        raise settings.error(None, f"'{name}' needs a ranker, as in {{ranker: bm25}}.")
    ranker_name = str(settings.get("ranker", name)).lower().replace("_", "-")
    if (kind := known.get(ranker_name)) is None:
        hint = suggestion(ranker_name, known)
        raise settings.error("ranker", f"'{settings['ranker']}' is not a ranker. {hint}")
    if "seed" in kind.model_fields:
        settings = with_defaults(seed=options.seed)
    return RankerSystem(
        settings.parse(kind, _SYSTEM_KEYS),
        config.child("analysis").overridden(settings.child("analysis")).parse(Analysis),
        settings.parse(_Depth, settings.keys() - {"depth"}).depth,
    )
