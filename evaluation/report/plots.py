"""The plots of a report, each with the data that it shows."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from engine.support.arrays import Floats
from engine.support.errors import counted
from evaluation.measures.interpolated import RECALL_LEVELS
from evaluation.measures.ranked import P, R
from evaluation.report.file_names import file_names
from evaluation.report.look import COLOURS, GREY
from evaluation.report.pictures import Plot, picture
from evaluation.report.table import Cell, Table
from evaluation.report.tables import number, tuned_systems
from evaluation.scoring.standings import Standings

_MOST_ROWS = 25
_CUTOFFS = (1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 500, 1000)


def plots(results: Standings) -> list[Plot]:
    return list(_Painter(results).all())


class _Painter:
    """Chooses what each plot shows, and gives a system the same colour in all of them."""

    def __init__(self, results: Standings) -> None:
        self.results = results
        self.measure = str(results.measures[0])
        self.coloured = results.leaders(len(COLOURS))[: len(COLOURS)]
        self.rows = results.leaders(_MOST_ROWS)
        self.values = {
            name: each.scores.by_topic[self.measure] for name, each in results.systems.items()
        }

    def all(self) -> Iterator[Plot]:
        yield self.bars()
        yield self.boxes()
        yield self.lines(
            "precision-recall",
            "Recall",
            "Interpolated precision",
            RECALL_LEVELS,
            self.results.curves,
        )
        if len(self.results.systems) > 1:
            yield self.differences()
        yield self.against_k("precision", P)
        yield self.against_k("recall", R)
        if any(system.cost for system in self.results.systems.values()):
            yield self.latency()
        tuned = dict(islice(tuned_systems(self.results), _MOST_ROWS))
        for name, stem in file_names(tuned).items():
            yield self.tuning(name, tuned[name]["trials"], f"tuning-{stem}")

    def _picture(self, kind: str, *shown: Any) -> tuple[bytes, bytes]:
        return picture(kind, self.results.subject.notice, *shown)

    def bars(self) -> Plot:
        results = self.results
        means = {name: system.scores[self.measure] for name, system in results.systems.items()}
        intervals = {name: results.interval(name, results.measures[0]) for name in means}
        shown = [means[name] for name in self.rows], [intervals[name] for name in self.rows]
        files = self._picture("bars", self.measure, self.rows, self._fills(), *shown)
        data: list[list[Cell]] = [
            [name, *map(number, (means[name], *intervals[name]))] for name in means
        ]
        caption = (
            f"Each line is the {results.statistics.confidence} interval of one system's figure. "
            "Lines can overlap where a paired test still finds a difference."
        )
        if results.is_model_labelled:
            caption = "Model-labelled figures have no intervals."
        elif results.provisional:
            caption = "Each line spans what the figure could become once the pool is complete."
        table = Table(["System", self.measure, "From", "To"], data)
        title = f"{self.measure} of each system"
        return Plot("means", title, caption + self._omitted(), *files, table)

    def boxes(self) -> Plot:
        shown = [self.values[name].tolist() for name in self.rows]
        files = self._picture("boxes", self.measure, self.rows, self._fills(), shown)
        data: list[list[Cell]] = [
            [name, *map(number, np.percentile(values, [5, 25, 50, 75, 95]))]
            for name, values in self.values.items()
        ]
        caption = "A box holds the middle half of the topics, and its whiskers 90% of them."
        table = Table(["System", "5%", "25%", "Median", "75%", "95%"], data)
        title = f"{self.measure} across topics"
        return Plot("topic-spread", title, caption + self._omitted(), *files, table)

    def differences(self) -> Plot:
        winner = self.results.winner
        other = self.results.baseline
        if other == winner:
            other = self.results.ranking[1]
        differences = self.values[winner] - self.values[other]
        order = np.argsort(-differences, kind="stable")
        colours, falling = [self._colour(winner), self._colour(other)], differences[order].tolist()
        files = self._picture("differences", self.measure, [winner, other], colours, falling)
        data: list[list[Cell]] = [
            [self.results.topics[topic], number(differences[topic])] for topic in order
        ]
        table = Table(["Topic", "Difference"], data)
        return Plot(
            "topic-differences", "Topic by topic", f"{winner} minus {other}.", *files, table
        )

    def against_k(self, noun: str, measure: type[P] | type[R]) -> Plot:
        rankings = {name: self.results.as_first_measure_sees(name) for name in self.results.systems}
        deepest = max(10, *(each.retrieved.max() for each in rankings.values()))
        cutoffs = [k for k in _CUTOFFS if k <= deepest]
        curves = {
            name: np.array([measure(cutoff=k).per_topic(each.cut(k)).mean() for k in cutoffs])
            for name, each in rankings.items()
        }
        return self.lines(f"{noun}-at-k", "k", f"{noun.title()} at k", cutoffs, curves)

    def lines(
        self,
        name: str,
        x_label: str,
        y_label: str,
        points: Sequence[float],
        curves: Mapping[str, Floats],
    ) -> Plot:
        """A line for each system, through its curve's value at each of the points."""
        shown = {system: curves[system].tolist() for system in self.results.ranking}
        files = self._picture("lines", name, [x_label, y_label], points, shown, self.coloured)
        data: list[list[Cell]] = [[system, *map(number, curve)] for system, curve in curves.items()]
        title = y_label if x_label == "k" else "11-point precision-recall curves"
        table = Table(["System", *(f"{x_label} {point}" for point in points)], data)
        return Plot(name, title, "Means over topics." + self._greyed(), *files, table)

    def latency(self) -> Plot:
        points = {
            name: (system.cost.latency_median_ms, system.scores[self.measure])
            for name, system in self.results.systems.items()
            if system.cost
        }
        files = self._picture("latency", self.measure, points, self.coloured)
        data: list[list[Cell]] = [[name, *map(number, point)] for name, point in points.items()]
        table = Table(["System", "Median ms", self.measure], data)
        caption = "Further left is faster." + self._greyed()
        return Plot("latency", "Effectiveness against latency", caption, *files, table)

    def tuning(self, system: str, trials: list[dict[str, Any]], name: str) -> Plot:
        tried = {key: [trial["values"][key] for trial in trials] for key in trials[0]["values"]}
        figures, sign = [trial["figure"] for trial in trials], self.results.measures[0].sign
        files = self._picture("tuning", self.measure, sign, tried, figures)
        data: list[list[Cell]] = [
            [*trial["values"].values(), number(trial["figure"])] for trial in trials
        ]
        caption = (
            "A dot per setting; in blue, the best for each value. These figures are on the topics "
            "that could train, so they flatter: cite the table's."
        )
        title = f"{system}: {self.measure} against each parameter"
        return Plot(name, title, caption, *files, Table([*tried, self.measure], data))

    def _colour(self, system: str) -> str:
        return COLOURS[self.coloured.index(system)] if system in self.coloured else GREY

    def _fills(self) -> list[str]:
        return ["#4C9FD0" if name == self.results.winner else GREY for name in self.rows]

    def _omitted(self) -> str:
        count = len(self.results.systems)
        if count <= len(self.rows):
            return ""
        return f" Shown: the best {len(self.rows)} of {count}, baseline included."

    def _greyed(self) -> str:
        count = len(self.results.systems) - len(self.coloured)
        if count <= 0:
            return ""
        return f" In grey: {counted(count, 'other system')}."
