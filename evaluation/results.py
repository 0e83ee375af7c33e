"""The outcome of scoring several systems on the same topics and judgments."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import polars as pl

from engine.arrays import Floats
from engine.run import Run
from evaluation.measures.contract import Measure
from evaluation.measures.interpolated import RECALL_LEVELS, curves
from evaluation.rankings import Rankings
from evaluation.scores import Scores

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Cost:
    latency_median_ms: float
    latency_p95_ms: float
    index_seconds: float
    """To build the index, and to apply the system's analysis to it."""
    index_bytes: int


@dataclass(frozen=True, eq=False)
class SystemResult:
    run: Run
    rankings: Rankings
    scores: Scores
    settings: dict[str, Any] = field(default_factory=dict)
    cost: Cost | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    measures: list[Measure]
    systems: dict[str, SystemResult]
    title: str = ""
    notice: str = ""
    """What every report on this collection must say about it."""
    warnings: list[str] = field(default_factory=list)
    provenance: dict[str, Any] = field(default_factory=dict)
    """What it takes to get these results again."""

    @property
    def topics(self) -> list[str]:
        return next(iter(self.systems.values())).scores.topics

    def best(self, measure: Measure) -> list[str]:
        """The systems with the best figure on a measure, in the order in which they were given."""
        sign = -1 if measure.lower_is_better else 1
        merit = {name: sign * system.scores[str(measure)] for name, system in self.systems.items()}
        top = max(merit.values())
        return [name for name, value in merit.items() if top - value <= 1e-12 * abs(top)]

    @property
    def winner(self) -> str:
        """The best system on the first measure; of equals, the first."""
        return self.best(self.measures[0])[0]

    @cached_property
    def curves(self) -> dict[str, Floats]:
        """Each system's 11-point curve, at the first measure's relevance level."""
        level = getattr(self.measures[0], "rel", None)
        return {
            name: curves(system.rankings.seen_as(level, None, False)).mean(axis=1)
            for name, system in self.systems.items()
        }

    def to_frame(self) -> pl.DataFrame:
        """A row per system, and a column per measure."""
        return pl.DataFrame(
            [{"system": name, **system.scores} for name, system in self.systems.items()]
        )

    def to_json(self) -> dict[str, Any]:
        """What `results.json` holds."""
        return {
            "format": FORMAT_VERSION,
            "title": self.title,
            "notice": self.notice,
            "winner": self.winner,
            "measures": [str(measure) for measure in self.measures],
            "topics": len(self.topics),
            "warnings": self.warnings,
            "systems": {
                name: {
                    "settings": system.settings,
                    "mean": system.scores.mean,
                    "per_topic": system.scores.per_topic,
                    "curve": {"recall": RECALL_LEVELS, "precision": self.curves[name].tolist()},
                    "cost": system.cost and asdict(system.cost),
                }
                for name, system in self.systems.items()
            },
            "provenance": self.provenance,
        }

    def __repr__(self) -> str:
        return f"Results(winner={self.winner!r}, systems={list(self.systems)})"
