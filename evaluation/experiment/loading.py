"""Loads one of a config's systems, such as an experiment's winner, to search with."""

from dataclasses import dataclass
from os import PathLike

from engine.errors import InputError, suggestion
from engine.index import Index
from engine.interactive.batch import typed
from engine.run import Hit
from engine.systems.contract import Explanation, System
from engine.systems.retriever import Retriever
from evaluation.experiment.bench import Bench
from evaluation.experiment.config import Config, ConfigSource
from evaluation.experiment.costs import can_search
from evaluation.experiment.recipes import Fixed


@dataclass(frozen=True)
class Searcher:
    system: System
    index: Index

    def search(self, query: str, depth: int = 10) -> list[Hit]:
        return self.system.search(self.index, query, depth)

    def explain(self, query: str, depth: int = 10) -> Explanation:
        return self.system.explain(self.index, query, depth)

    def terms(self, query: str) -> list[str]:
        """What analysis leaves of the query, without the terms that no document holds."""
        batch = typed(self.index, query)
        analysed = (
            batch.queries(part.analysis)
            for part in self.system.all_systems()
            if isinstance(part, Retriever) and part.ranker.weighs_terms
        )
        return sorted({term for each in analysed for term in each.names.gather(each.terms)})


def load_system(
    config: ConfigSource,
    name: str | None = None,
    index: Index | str | PathLike[str] | None = None,
    collection: str | PathLike[str] | None = None,
) -> Searcher:
    """By default the config's baseline, on its collection. One that learns is fitted first."""
    loaded = Config.load(config, collection)
    system = fitted_system(loaded, name or loaded.baseline)
    if index is None:
        return Searcher(system, loaded.collection.index)
    return Searcher(system, index if isinstance(index, Index) else Index.open(index))


def fitted_system(config: Config, name: str) -> System:
    if (recipe := config.systems.get(name)) is None:
        raise InputError(f"'{name}' is not a system. {suggestion(name, config.systems)}")
    system = recipe.system if isinstance(recipe, Fixed) else Bench(config).refitted(recipe)
    if not can_search(system):
        raise InputError(
            f"'{name}' rests on a finished run or on judged results, so it cannot answer a new "
            "query. Use another --system."
        )
    return system
