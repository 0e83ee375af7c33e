"""What all plots share: their look, their labels, and how they are saved."""

import io
import math
import re
import textwrap
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend

from evaluation.report.look import WIDTH

_LEGEND_CHARACTERS = 62
_LEGEND_MARK_CHARACTERS = 7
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


def saved(chart: Callable[..., Axes], shown: Sequence[Any], notice: str) -> tuple[bytes, bytes]:
    """Draws it as SVG and PNG, under the collection's notice if it has one."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # The SVG keeps such letters as text, for the reader's own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = _figure_of(chart(*shown))
        if notice:
            figure.suptitle(textwrap.fill(notice, 90), fontsize=7, color="#555555")
        # Laid out once, where each `savefig` would draw it a second time to do so.
        figure.set_dpi(200)
        ConstrainedLayoutEngine().execute(figure)
        figure.set_layout_engine(None)
        figure.savefig(png := io.BytesIO(), format="png", dpi=200)
        figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
    return svg.getvalue(), png.getvalue()


def add_legend(axes: Axes, marks: Sequence[Any], names: Sequence[str]) -> Legend:
    """Puts a legend below the plot, in as many columns as fit, and makes the figure taller."""
    labels = [shortened(name, 64) for name in names]
    column_characters = _LEGEND_MARK_CHARACTERS + max(map(len, labels), default=0)
    columns = max(1, min(4, _LEGEND_CHARACTERS // column_characters))
    rows = math.ceil(len(labels) / columns)
    figure = _figure_of(axes)
    figure.set_figheight(figure.get_figheight() + 0.2 * rows)
    return figure.legend(marks, labels, loc="outside lower center", ncols=columns)


def new_axes(height: float) -> Axes:
    axes = Figure(figsize=(WIDTH, height), layout="constrained").subplots()
    axes.grid()
    return axes


def _figure_of(axes: Axes) -> Figure:
    figure = axes.get_figure(root=True)
    assert figure is not None
    return figure


def make_logarithmic(axes: Axes) -> None:
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.minorticks_off()


def shortened(name: str, longest: int) -> str:
    """Shortened in the middle, since names from `vary` differ at the end."""
    name = "".join(character if character.isprintable() else " " for character in name)
    if len(name) <= longest:
        return name
    half = longest // 2
    return f"{name[: half - 1]}…{name[-half:]}"


def wrapped(name: str) -> str:
    """On up to three lines, broken where `vary` joined it."""
    lines = [""]
    for piece in re.split(r"(?=\[)|(?<=[, ])", name):
        if lines[-1] and len(lines[-1] + piece) > 26 and len(lines) < 3:
            lines.append("")
        lines[-1] += piece
    return "\n".join(shortened(line, 28) for line in lines)
