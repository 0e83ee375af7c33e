"""The plots of a report, each with the data that it shows."""

import io
import math
import re
import textwrap
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from engine.arrays import Floats
from engine.errors import counted
from evaluation.measures.interpolated import RECALL_LEVELS
from evaluation.measures.ranked import P, R
from evaluation.report.file_names import file_names
from evaluation.report.table import Cell, Table
from evaluation.report.tables import number
from evaluation.results import Results

# Okabe and Ito's colours for colour-blind readers come first, and each has its own marker.
_COLOURS = [
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
    "#000000",
    "#8C6D31",
    "#6A3D9A",
    "#B2182B",
]
_MARKERS = "osD^vPX*<>"
_GREY = "#B8BEC6"
_MOST_ROWS = 25
_CUTOFFS = (1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 500, 1000)
_WIDTH = 5.4
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a "$" in a system's name is a dollar sign
    "font.size": 10,
    "svg.fonttype": "none",
    "svg.hashsalt": "rankbench",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#E6E8EB",
    "legend.frameon": False,
    "legend.fontsize": 9,
}


@dataclass(frozen=True)
class Plot:
    name: str
    title: str
    caption: str
    svg: bytes = field(repr=False)
    png: bytes = field(repr=False)
    data: Table = field(repr=False)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.png, {"width": int(100 * _WIDTH)}


def plots(results: Results) -> list[Plot]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        # The SVG keeps such letters as text, for the reader's own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        return list(_Painter(results).all())


class _Painter:
    def __init__(self, results: Results) -> None:
        self.results, self.measure = results, str(results.measures[0])
        self.coloured = self._leading(len(_COLOURS))
        self.rows = self._leading(_MOST_ROWS)
        self.values = {
            name: each.scores.by_topic[self.measure] for name, each in results.systems.items()
        }

    def _leading(self, count: int) -> list[str]:
        """The best few systems, with the baseline among them."""
        ranking, baseline = self.results.ranking, self.results.baseline
        return ranking[:count] if baseline in ranking[:count] else [*ranking[: count - 1], baseline]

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
        tuned = [name for name in self.results.ranking if self.results.systems[name].tuning]
        for name, stem in file_names(tuned[:_MOST_ROWS]).items():
            yield self.tuning(name, f"tuning-{stem}")

    def bars(self) -> Plot:
        results = self.results
        means = {name: system.scores[self.measure] for name, system in results.systems.items()}
        intervals = {name: results.interval(name, results.measures[0]) for name in means}
        axes = self._row_axes()
        axes.barh(
            range(len(self.rows)), [means[name] for name in self.rows], 0.65, color=self._fills()
        )
        for row, name in enumerate(self.rows):
            if math.isfinite(intervals[name][0]):
                axes.plot(intervals[name], [row, row], "|-", color="#222222", linewidth=1.2)
        data: list[list[Cell]] = [
            [name, *map(number, (means[name], *intervals[name]))] for name in means
        ]
        caption = (
            f"Each line is the {results.statistics.confidence} interval of one system's figure. "
            "Lines can overlap where a paired test still finds a difference."
        )
        if results.provisional:
            caption = "Each line spans what the figure could become once the pool is complete."
        table = Table(["System", self.measure, "From", "To"], data)
        return self._finish(
            axes, "means", f"{self.measure} of each system", caption + self._omitted(), table
        )

    def boxes(self) -> Plot:
        axes = self._row_axes()
        drawn = axes.boxplot(
            [self.values[name] for name in self.rows],
            positions=range(len(self.rows)),
            orientation="horizontal",
            widths=0.6,
            whis=(5, 95),
            showfliers=False,
            manage_ticks=False,
            patch_artist=True,
            medianprops={"color": "#222222", "linewidth": 1.5},
        )
        for box, fill in zip(drawn["boxes"], self._fills(), strict=True):
            box.set(facecolor=fill, linewidth=0)
        data: list[list[Cell]] = [
            [name, *map(number, np.percentile(values, [5, 25, 50, 75, 95]))]
            for name, values in self.values.items()
        ]
        caption = "A box holds the middle half of the topics, and its whiskers 90% of them."
        table = Table(["System", "5%", "25%", "Median", "75%", "95%"], data)
        return self._finish(
            axes, "topic-spread", f"{self.measure} across topics", caption + self._omitted(), table
        )

    def differences(self) -> Plot:
        winner, other = self.results.winner, self.results.verdict.reference
        differences = self.values[winner] - self.values[other]
        order = np.argsort(-differences, kind="stable")
        axes = _axes(3.4)
        edges = np.arange(len(order) + 1)
        areas = [
            axes.stairs(side(differences[order], 0), edges, fill=True, color=self._colour(name))
            for side, name in [(np.maximum, winner), (np.minimum, other)]
        ]
        axes.axhline(0, color="#222222", linewidth=0.8)
        axes.use_sticky_edges = False
        axes.set(xlabel="Topics, in order of difference", ylabel=f"Difference in {self.measure}")
        self._legend(axes, areas, [f"{name} is higher" for name in (winner, other)])
        data: list[list[Cell]] = [[self.results.topics[n], number(differences[n])] for n in order]
        caption = f"{winner} minus {other}."
        return self._finish(
            axes,
            "topic-differences",
            "Topic by topic",
            caption,
            Table(["Topic", "Difference"], data),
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
        self, name: str, x: str, y: str, points: Sequence[float], curves: Mapping[str, Floats]
    ) -> Plot:
        axes = _axes(3.4)
        for system in curves.keys() - self.coloured:
            axes.plot(points, curves[system], color=_GREY, linewidth=0.6, zorder=1)
        lines = [
            axes.plot(points, curves[system], **self._style(system))[0] for system in self.coloured
        ]
        if x == "k":
            _logarithmic(axes)
        axes.set(xlabel=x, ylabel=y, ylim=(0, None))
        self._legend(axes, lines, self.coloured)
        data: list[list[Cell]] = [[system, *map(number, curve)] for system, curve in curves.items()]
        title = y if x == "k" else "11-point precision-recall curves"
        table = Table(["System", *(f"{x} {point}" for point in points)], data)
        return self._finish(axes, name, title, "Means over topics." + self._greyed(), table)

    def latency(self) -> Plot:
        points = {
            name: (system.cost.latency_median_ms, system.scores[self.measure])
            for name, system in self.results.systems.items()
            if system.cost
        }
        axes = _axes(3.4)
        for name in points.keys() - self.coloured:
            axes.plot(*points[name], ".", color=_GREY, zorder=1)
        named = [name for name in self.coloured if name in points]
        style: dict[str, Any] = {"linestyle": "none", "markersize": 8}
        marks = [axes.plot(*points[name], **self._style(name) | style)[0] for name in named]
        times = [time for time, _ in points.values()]
        if max(times) > 10 * min(times):
            _logarithmic(axes)
        else:
            axes.set_xlim(0, 1.1 * max(times))
        axes.set(xlabel="Median latency of one query (ms)", ylabel=self.measure)
        self._legend(axes, marks, named)
        data: list[list[Cell]] = [[name, *map(number, point)] for name, point in points.items()]
        table = Table(["System", "Median ms", self.measure], data)
        caption = "Further left is faster." + self._greyed()
        return self._finish(axes, "latency", "Effectiveness against latency", caption, table)

    def tuning(self, system: str, name: str) -> Plot:
        trials = (self.results.systems[system].tuning or {})["trials"]
        parameters, figures = list(trials[0]["values"]), [trial["figure"] for trial in trials]
        shape = (math.ceil(len(parameters) / 2), min(2, len(parameters)))
        figure = Figure(figsize=(_WIDTH, 0.4 + 2.1 * shape[0]), layout="constrained")
        panels = list(figure.subplots(*shape, sharey=True, squeeze=False).flat)
        best = max if self.results.measures[0].sign > 0 else min
        for axes, parameter in zip(panels, parameters, strict=False):
            values = _positions([trial["values"][parameter] for trial in trials])
            points = list(zip(values, figures, strict=True))
            tops = {
                value: best(y for x, y in points if x == value) for value in dict.fromkeys(values)
            }
            axes.plot(values, figures, ".", color=_GREY)
            if isinstance(values[0], str):
                axes.plot(list(tops), list(tops.values()), "o", color=_COLOURS[0])
                axes.set_xticks(
                    range(len(tops)),
                    [_label(str(x), 16) for x in tops],
                    rotation=30,
                    ha="right",
                    fontsize=8,
                )
                axes.margins(x=0.25)
            else:
                axes.plot(
                    *zip(*sorted(tops.items()), strict=True),
                    "o-" if len(tops) < 20 else ".",
                    color=_COLOURS[0],
                    markersize=4,
                )
            axes.set(xlabel=parameter, ylabel=self.measure if axes in panels[::2] else "")
            axes.grid()
        for spare in panels[len(parameters) :]:
            spare.remove()
        data: list[list[Cell]] = [
            [*trial["values"].values(), number(trial["figure"])] for trial in trials
        ]
        caption = (
            "A dot per setting; in blue, the best for each value. These figures are on the topics "
            "that could train, so they flatter: cite the table's."
        )
        title = f"{system}: {self.measure} against each parameter"
        return self._finish(
            panels[0], name, title, caption, Table([*parameters, self.measure], data)
        )

    def _colour(self, system: str) -> str:
        return _COLOURS[self.coloured.index(system)] if system in self.coloured else _GREY

    def _style(self, system: str) -> dict[str, Any]:
        place = self.coloured.index(system)
        return {
            "color": _COLOURS[place],
            "marker": _MARKERS[place],
            "markersize": 4,
            "zorder": 10 - place,
        }

    def _fills(self) -> list[str]:
        return ["#4C9FD0" if name == self.results.winner else _GREY for name in self.rows]

    def _row_axes(self) -> Axes:
        labels = [_wrapped(name) for name in self.rows]
        row_height = 0.28 + 0.12 * max(label.count("\n") for label in labels)
        axes = _axes(max(1.8, 0.9 + row_height * len(labels)))
        axes.set_yticks(range(len(labels)), labels, fontsize=9)
        axes.set(xlabel=self.measure, ylim=(len(labels) - 0.5, -0.5))
        axes.grid(axis="y", visible=False)
        return axes

    def _legend(self, axes: Axes, marks: Sequence[Any], names: Sequence[str]) -> None:
        labels = [_label(name, 64) for name in names]
        columns = max(1, min(4, 62 // (7 + max(map(len, labels), default=0))))
        figure = _figure_of(axes)
        figure.set_figheight(figure.get_figheight() + 0.2 * math.ceil(len(labels) / columns))
        figure.legend(marks, labels, loc="outside lower center", ncols=columns)

    def _omitted(self) -> str:
        count = len(self.results.systems)
        return f" Shown: the best {len(self.rows)} of {count}, baseline included." * (
            count > len(self.rows)
        )

    def _greyed(self) -> str:
        count = len(self.results.systems) - len(self.coloured)
        return f" In grey: {counted(count, 'other system')}." * (count > 0)

    def _finish(self, axes: Axes, name: str, title: str, caption: str, data: Table) -> Plot:
        figure = _figure_of(axes)
        if notice := self.results.subject.notice:
            figure.suptitle(textwrap.fill(notice, 90), fontsize=7, color="#555555")
        png, svg = io.BytesIO(), io.BytesIO()
        figure.savefig(png, format="png", dpi=200)
        figure.set_layout_engine("none")  # laid out already
        figure.savefig(svg, format="svg", metadata={"Date": None})
        return Plot(name, title, caption, svg.getvalue(), png.getvalue(), data)


def _axes(height: float) -> Axes:
    axes = Figure(figsize=(_WIDTH, height), layout="constrained").subplots()
    axes.grid()
    return axes


def _figure_of(axes: Axes) -> Figure:
    figure = axes.get_figure(root=True)
    assert figure is not None
    return figure


def _positions(values: list[str]) -> list[Any]:
    """Numbers, if all the values are."""
    try:
        return list(map(float, values))
    except ValueError:
        return values


def _logarithmic(axes: Axes) -> None:
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.minorticks_off()


def _label(name: str, longest: int) -> str:
    """Shortened in the middle, since names from `vary` differ at the end."""
    name = "".join(character if character.isprintable() else " " for character in name)
    half = longest // 2
    return name if len(name) <= longest else f"{name[: half - 1]}…{name[-half:]}"


def _wrapped(name: str) -> str:
    """On up to three lines, broken where `vary` joined it."""
    lines = [""]
    for piece in re.split(r"(?=\[)|(?<=[, ])", name):
        if lines[-1] and len(lines[-1] + piece) > 26 and len(lines) < 3:
            lines.append("")
        lines[-1] += piece
    return "\n".join(_label(line, 28) for line in lines)
