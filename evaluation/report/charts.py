"""Draws each kind of plot from plain data. Nothing else decides how one looks."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evaluation.report.drawing import add_legend, make_logarithmic, new_axes, shortened, wrapped
from evaluation.report.look import COLOURS, GREY, WIDTH

_MARKERS = "osD^vPX*<>"
_DARK = "#222222"


def bars(
    measure: str, names: list[str], fills: list[str], means: list[float], intervals: list[Any]
) -> Axes:
    axes = _row_axes(measure, names)
    axes.barh(range(len(names)), means, height=0.65, color=fills)
    for row, interval in enumerate(intervals):
        if math.isfinite(interval[0]):
            axes.plot(interval, [row, row], "|-", color=_DARK, linewidth=1.2)
    return axes


def boxes(measure: str, names: list[str], fills: list[str], values: list[list[float]]) -> Axes:
    axes = _row_axes(measure, names)
    drawn = axes.boxplot(
        values,
        positions=range(len(names)),
        orientation="horizontal",
        widths=0.6,
        whis=(5, 95),
        showfliers=False,
        manage_ticks=False,
        patch_artist=True,
        medianprops={"color": _DARK, "linewidth": 1.5},
    )
    for box, fill in zip(drawn["boxes"], fills, strict=True):
        box.set(facecolor=fill, linewidth=0)
    return axes


def _row_axes(measure: str, names: list[str]) -> Axes:
    """Empty axes with a labelled row for each system, the first on top."""
    labels = [wrapped(name) for name in names]
    row_height = 0.28 + 0.12 * max(label.count("\n") for label in labels)
    axes = new_axes(max(1.8, 0.9 + row_height * len(labels)))
    axes.set_yticks(range(len(labels)), labels, fontsize=9)
    axes.set(xlabel=measure, ylim=(len(labels) - 0.5, -0.5))
    axes.grid(axis="y", visible=False)
    return axes


def differences(measure: str, names: list[str], colours: list[str], falling: list[float]) -> Axes:
    """Of the first of two systems over the second."""
    axes = new_axes(3.4)
    edges = np.arange(len(falling) + 1)
    areas = [
        axes.stairs(np.maximum(falling, 0), edges, fill=True, color=colours[0]),
        axes.stairs(np.minimum(falling, 0), edges, fill=True, color=colours[1]),
    ]
    axes.axhline(0, color=_DARK, linewidth=0.8)
    axes.use_sticky_edges = False
    axes.set(xlabel="Topics, in order of difference", ylabel=f"Difference in {measure}")
    add_legend(axes, areas, [f"{name} is higher" for name in names])
    return axes


def lines(
    name: str,
    labels: Sequence[str],
    points: Sequence[float],
    curves: dict[str, list[float]],
    coloured: list[str],
) -> Axes:
    """`curves` are in the order of the ranking. `labels` are those of the two axes."""
    axes = new_axes(3.4)
    place_of = {system: place for place, system in enumerate(curves)}

    def id_of(part: str, system: str) -> str:
        return f"curve-{name}{part}-system-{place_of[system]}"

    for system, curve in curves.items():
        if system not in coloured:
            axes.plot(
                points, curve, color=GREY, linewidth=0.6, zorder=1, gid=id_of("-grey", system)
            )
    drawn = []
    for place, system in enumerate(coloured):
        drawn += axes.plot(points, curves[system], gid=id_of("", system), **_style(place))
    if labels[0] == "k":
        make_logarithmic(axes)
    axes.set(xlabel=labels[0], ylabel=labels[1], ylim=(0, None))
    legend = add_legend(axes, drawn, coloured)
    for system, mark, label in zip(coloured, legend.get_lines(), legend.texts, strict=True):
        mark.set_gid(id_of("-mark", system))
        label.set_gid(id_of("-label", system))
    return axes


def latency(measure: str, points: dict[str, Sequence[float]], coloured: list[str]) -> Axes:
    axes = new_axes(3.4)
    for name, point in points.items():
        if name not in coloured:
            axes.plot(*point, ".", color=GREY, zorder=1)
    named = [name for name in coloured if name in points]
    style: dict[str, Any] = {"linestyle": "none", "markersize": 8}
    marks = [axes.plot(*points[name], **_style(coloured.index(name)) | style)[0] for name in named]
    times = [time for time, _ in points.values()]
    if max(times) > 10 * min(times):
        make_logarithmic(axes)
    else:
        axes.set_xlim(0, 1.1 * max(times))
    axes.set(xlabel="Median latency of one query (ms)", ylabel=measure)
    add_legend(axes, marks, named)
    return axes


def _style(place: int) -> dict[str, Any]:
    return {
        "color": COLOURS[place],
        "marker": _MARKERS[place],
        "markersize": 4,
        "zorder": 10 - place,
    }


def tuning(measure: str, sign: int, tried: dict[str, list[str]], figures: list[float]) -> Axes:
    """A panel for each parameter in `tried`, which has its value in each trial."""
    rows = math.ceil(len(tried) / 2)
    figure = Figure(figsize=(WIDTH, 0.4 + 2.1 * rows), layout="constrained")
    panels: list[Axes] = list(
        figure.subplots(rows, min(2, len(tried)), sharey=True, squeeze=False).flat
    )
    left_panels = panels[::2]
    for axes, parameter in zip(panels, tried, strict=False):
        values = _positions(tried[parameter])
        axes.plot(values, figures, ".", color=GREY)
        _draw_best(axes, _best_figures(values, figures, sign))
        axes.set(xlabel=parameter, ylabel=measure if axes in left_panels else "")
        axes.grid()
    for spare in panels[len(tried) :]:
        spare.remove()
    return panels[0]


def _best_figures(values: list[Any], figures: list[float], sign: int) -> dict[Any, float]:
    """For each value of one parameter, the best figure of the trials that had it."""
    best: dict[Any, float] = {}
    for value, figure in zip(values, figures, strict=True):
        if value not in best or sign * figure > sign * best[value]:
            best[value] = figure
    return best


def _draw_best(axes: Axes, best: dict[Any, float]) -> None:
    """Names get a labelled dot each. Numbers are joined by a line, unless there are many."""
    values = list(best)
    if isinstance(values[0], str):
        axes.plot(values, list(best.values()), "o", color=COLOURS[0])
        labels = [shortened(value, 16) for value in values]
        axes.set_xticks(range(len(values)), labels, rotation=30, ha="right", fontsize=8)
        axes.margins(x=0.25)
    else:
        values.sort()
        figures = [best[value] for value in values]
        style = "o-" if len(values) < 20 else "."
        axes.plot(values, figures, style, color=COLOURS[0], markersize=4)


def _positions(values: list[str]) -> list[Any]:
    """Numbers, if all the values are."""
    try:
        return list(map(float, values))
    except ValueError:
        return values


def power_law(labels: list[str], x: list[float], y: list[float], line: Any) -> Axes:
    """On logarithmic axes. `line` is None, or a fitted law's label and its value at both ends."""
    axes = new_axes(height=3.6)
    axes.plot(x, y, ".", color=COLOURS[0], markersize=3)
    if line:
        axes.plot([x[0], x[-1]], line[1], "--", color=COLOURS[1], label=line[0])
        axes.legend()
    if x:
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter("{x:,.10g}")
        make_logarithmic(axes)
        axes.xaxis.set_major_formatter("{x:,.10g}")
    axes.set(xlabel=labels[0], ylabel=labels[1])
    return axes
