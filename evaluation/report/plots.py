"""Plots, each as SVG and PNG with its data as CSV."""

from itertools import cycle
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from evaluation.measures.interpolated import RECALL_LEVELS
from evaluation.results import Results


def write_plots(results: Results, folder: Path) -> None:
    folder.mkdir()
    with matplotlib.rc_context({"text.parse_math": False}):
        figure = Figure(figsize=(8, 4.8), layout="constrained")
        axes = figure.subplots()
        lines = [
            axes.plot(RECALL_LEVELS, curve, marker=marker)[0]
            for curve, marker in zip(results.curves.values(), cycle("osD^vPX*<>h"))
        ]
        axes.set(xlabel="Recall", ylabel="Interpolated precision", title=results.title)
        figure.legend(lines, list(results.curves), loc="outside right upper")
        figure.supxlabel(results.notice, fontsize="small")
        for suffix in ("svg", "png"):
            figure.savefig(folder / f"precision-recall.{suffix}", dpi=150)
