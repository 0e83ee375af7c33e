"""What `compare` and `run_experiment` give back: the standings, their verdict and their forms."""

import html
import math
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from engine.support.errors import counted
from evaluation.measures.interpolated import RECALL_LEVELS
from evaluation.report import tables
from evaluation.report.against import Against
from evaluation.report.model_verdicts import verdict_on
from evaluation.report.table import Table
from evaluation.report.tuning_notes import tuning_notes
from evaluation.report.verdict import Verdict
from evaluation.results.winner import winner_config
from evaluation.scoring.contest import Contest
from evaluation.scoring.standings import Standings
lazy from evaluation.report.pictures import Plot
lazy from evaluation.report.plots import plots

FORMAT_VERSION = 1


class Conclusions:
    """What follows alike from the results on one collection and from those on several."""

    if TYPE_CHECKING:  # each is a field of one subclass, or a property of the other

        @property
        def against(self) -> Against | None: ...
        @property
        def warnings(self) -> list[str]: ...
        @property
        def unmet(self) -> list[str]: ...
        @property
        def tuning_notes(self) -> list[str]: ...
        @property
        def verdict(self) -> Verdict: ...
        def table(self) -> Table: ...

    @property
    def has_lost(self) -> bool:
        return bool(self.against and self.against.losses)

    @property
    def passed(self) -> bool:
        """Whether it met its expectations, and has no significant loss against earlier results."""
        return not self.unmet and not self.has_lost

    def _remarks_json(self) -> dict[str, Any]:
        return {
            "warnings": self.warnings,
            "unmet_expectations": self.unmet,
            "tuning_notes": self.tuning_notes,
            "against": self.against and self.against.to_json(),
        }

    def _repr_html_(self) -> str:
        return notebook_html(
            self.table(), [*self.verdict.sentences, *self.tuning_notes, *self.warnings]
        )


@dataclass(frozen=True, eq=False, repr=False)
class Results(Standings, Conclusions):
    against: Against | None = None
    """The comparison with earlier results, if one was asked for."""

    @property
    def winner_config(self) -> dict[str, Any] | None:
        return winner_config(self, self.winner, self.systems[self.winner].settings)

    @cached_property
    def tuning_notes(self) -> list[str]:
        return list(tuning_notes(self.ranking, {"": self}))

    @cached_property
    def verdict(self) -> Verdict:
        return verdict_on(self, {"": self})

    def to_json(self) -> dict[str, Any]:
        """What `results.json` holds. A figure that is undefined or unbounded is None."""
        return {
            **contest_json(self, self.verdict),
            "title": self.subject.title,
            "notice": self.subject.notice,
            "protocol": self.subject.protocol,
            **self._remarks_json(),
            "systems": {name: self._system_json(name) for name in self.systems},
            "formulas": self.formulas,
            "provenance": self.provenance,
        }

    def _system_json(self, name: str) -> dict[str, Any]:
        system = self.systems[name]
        return {
            "settings": system.shown_settings,
            "tuning": system.tuning,
            "member_tuning": system.member_tuning,
            "untuned_figure": system.untuned_figure,
            "mean": system.scores.mean,
            "bounds" if self.provisional else "interval": _finite(
                {str(each): self.interval(name, each) for each in self.measures}
            ),
            "tests": tests_json(self, name),
            "per_topic": system.scores.per_topic,
            "curve": {"recall": list(RECALL_LEVELS), "precision": self.curves[name].tolist()},
            "cost": system.cost and asdict(system.cost),
        }

    def table(self) -> Table:
        """The figures with their marks. It has `latex()`, `markdown()` and `csv()`."""
        return tables.effectiveness(self)

    @property
    def heading(self) -> str:
        return f"{self.subject.title}, {self.counted_topics}"

    @property
    def counted_topics(self) -> str:
        """While a pool is being judged, the figures also cover its topics that have no grade."""
        if self.is_model_labelled:
            return counted(len(self.topics), "model-labelled topic")
        judgments = next(iter(self.systems.values())).rankings.judgments
        judged = len(set(judgments.topic[judgments.grade >= 0].tolist()))
        if self.provisional and judged < len(self.topics):
            return f"{counted(len(self.topics), 'topic')}, {judged:,} judged so far"
        return counted(len(self.topics), "judged topic")

    def summary_table(self, most_rows: int) -> Table:
        """The leading systems in order."""
        columns = tables.measure_columns(self)
        return tables.summary(self, columns, most_rows, self.subject.protocol, self.subject.notice)

    def plots(self) -> dict[str, Plot]:
        """By name. A notebook shows each as a picture."""
        return dict(self._plots)

    @cached_property
    def _plots(self) -> dict[str, Plot]:
        return {plot.name: plot for plot in plots(self)}

    def __repr__(self) -> str:
        winner = self.winner if self.has_winner else None
        return f"Results(winner={winner!r}, systems={list(self.systems)})"


def contest_json(contest: Contest, verdict: Verdict) -> dict[str, Any]:
    """What `results.json` says alike of one collection and of several."""
    facts = {
        "format": FORMAT_VERSION,
        "winner": contest.winner if contest.has_winner else None,
        "verdict": _finite(verdict.to_json()),
        "provisional": contest.is_provisional,
        "model_labelled": contest.is_model_labelled,
        "baseline": contest.baselines[0],
        "baselines": contest.baselines,
        "measures": [str(measure) for measure in contest.measures],
        "topics": len(contest.topics),
        "statistics": asdict(contest.statistics),
    }
    if contest.statistics.pairs == "all" or len(contest.baselines) > 1:
        facts["pairs"] = [_finite(vars(comparison)) for comparison in contest.comparisons]
    return facts


def tests_json(contest: Contest, system: str) -> dict[str, Any]:
    return {measure: _finite(vars(test)) for measure, test in contest.tests[system].items()}


def notebook_html(table: Table, sentences: list[str]) -> str:
    return table._repr_html_() + "".join(f"<p>{html.escape(each)}</p>" for each in sentences)


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
