"""A system is anything that answers a collection's topics with a run."""

import json
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Protocol, cast

import numpy as np

from engine.analysis import Analysis
from engine.arrays import Ints
from engine.index import Index
from engine.rankers.contract import Ranker, SetRanker
from engine.run import Hit, Run
from evaluation.data.runs import read_run
from evaluation.experiment.cache import cached, engine_hash
from evaluation.experiment.collection import Collection
from evaluation.provenance import file_hash, value_hash
from evaluation.results import Cost

_TIMED_QUERIES = 40
_RUN_ARRAYS = ("starts", "documents", "scores")


class System(Protocol):
    def settings(self) -> dict[str, Any]:
        """Everything that decides the run, defaults included."""

    def formulas(self) -> dict[str, list[str]]:
        """The description of each method that it uses."""

    def retrieve(self, collection: Collection, threads: int | None) -> tuple[Run, Cost | None]: ...


@dataclass(frozen=True)
class RankerSystem:
    ranker: Ranker
    analysis: Analysis
    depth: int

    def settings(self) -> dict[str, Any]:
        return {
            "ranker": self.ranker.name,
            **self.ranker.model_dump(mode="json", by_alias=True),
            "analysis": self.analysis.model_dump(mode="json"),
            "depth": self.depth,
        }

    def formulas(self) -> dict[str, list[str]]:
        return {self.ranker.name: self.ranker.description()}

    def search(self, index: Index, query: str, depth: int) -> list[Hit]:
        return index.search(query, self.ranker, depth, self.analysis)

    def retrieve(self, collection: Collection, threads: int | None) -> tuple[Run, Cost | None]:
        index, topics = collection.index, collection.judged_topics
        exclude_self = collection.about.exclude_self

        @cache
        def answer() -> Run:
            run = index.run(topics, self.ranker, self.depth + exclude_self, self.analysis, threads)
            return run.without_self().cut(self.depth) if exclude_self else run

        def matches(topic: int) -> Ints:
            """Whole sets are too large to keep, so they are found again if a measure asks."""
            return cast(Callable[[int], Ints], answer().matches)(topic)

        def make(folder: Path) -> None:
            run = answer()
            for name in _RUN_ARRAYS:
                np.save(folder / f"{name}.npy", getattr(run, name))
            answer.cache_clear()  # from here on, the run is mapped from disk
            (folder / "cost.json").write_text(json.dumps(asdict(self._cost(collection, topics))))

        def load(folder: Path) -> tuple[Run, Cost]:
            arrays = [np.asarray(np.load(folder / f"{name}.npy", "r")) for name in _RUN_ARRAYS]
            starts, documents, scores = arrays
            run = Run(list(topics), starts, documents, scores, index.ids, from_index=True)
            if isinstance(self.ranker, SetRanker):
                run = replace(run, matches=matches)
            return run, Cost(**json.loads((folder / "cost.json").read_text()))

        inputs = (collection.index_key, list(topics.items()), exclude_self)
        key = value_hash(inputs, self.settings(), engine_hash(with_rankers=True))
        return cached("runs", key, make, load)

    def _cost(self, collection: Collection, topics: Mapping[str, str]) -> Cost:
        """Times queries one at a time, spread evenly over the topics, on an index that is warm."""
        index, texts = collection.index, list(topics.values())
        milliseconds = []
        for number in np.linspace(0, len(texts) - 1, _TIMED_QUERIES).round().astype(int):
            start = time.perf_counter()
            self.search(index, texts[number], self.depth)
            milliseconds.append(1000 * (time.perf_counter() - start))
        median, p95 = np.percentile(milliseconds, [50, 95]).tolist()
        seconds = collection.index_seconds + index.view(self.analysis).build_seconds
        return Cost(median, p95, seconds, index.size_in_bytes)


@dataclass(frozen=True)
class OutsideRun:
    """A run that another engine made."""

    path: Path
    depth: int

    def settings(self) -> dict[str, Any]:
        return {"run": self.path.name, "sha256": file_hash(self.path), "depth": self.depth}

    def formulas(self) -> dict[str, list[str]]:
        return {}

    def retrieve(self, collection: Collection, threads: int | None) -> tuple[Run, Cost | None]:
        run = read_run(self.path)
        return (run.without_self() if collection.about.exclude_self else run).cut(self.depth), None
