"""Draws Zipf's and Heaps' laws, and writes the plots with their data to a folder."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from engine.support.disk import writing_to
from engine.support.errors import InputError
from engine.support.hashes import file_hash
from evaluation.report.pictures import picture
from evaluation.report.table import Cell, Number, Table
from evaluation.results.folder import MANIFEST, own_files, refuse_to_overwrite
from evaluation.results.results import FORMAT_VERSION
from evaluation.setup.contents import Contents
from evaluation.setup.laws import PowerLaw

_MOST_POINTS = 2000


def write_plots(contents: Contents, out: Path, notice: str) -> list[str]:
    """Any output folder lists its files, so that they are never indexed and may be replaced."""
    files = _files(contents, notice)
    with writing_to(out, "the output folder", "use another --out"):
        earlier = own_files(out, ())
        if (out / MANIFEST).exists() and "counts" not in json.loads((out / MANIFEST).read_bytes()):
            raise InputError(f"{out} holds other results. Use another --out.")
        refuse_to_overwrite(out, files.keys() - earlier.keys())
        out.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (out / name).write_bytes(content)
        manifest: dict[str, Any] = {"format": FORMAT_VERSION, "winner": None}
        manifest["counts"] = contents.counts()
        manifest["files"] = {name: file_hash(out / name) for name in files}
        (out / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")
    return list(files)


def _files(contents: Contents, notice: str) -> dict[str, bytes]:
    vocabulary = contents.vocabulary.with_row_index("rank", offset=1)
    growth = contents.growth.filter(pl.col("terms") > 0)
    zipf = vocabulary.select(pl.col("rank").alias("Rank"), pl.col("cf").alias("Occurrences"))
    heaps = growth.select(
        pl.col("terms").alias("Terms read"), pl.col("distinct").alias("Distinct terms")
    )
    plots = _plot("zipf", zipf, contents.zipf, notice) | _plot(
        "heaps", heaps, contents.heaps, notice
    )
    return plots | {"vocabulary.csv": _csv(vocabulary), "growth.csv": _csv(contents.growth)}


def _plot(name: str, points: pl.DataFrame, law: PowerLaw | None, notice: str) -> dict[str, bytes]:
    """The second column against the first, on logarithmic axes, where a power law is a line."""
    if points.height > _MOST_POINTS:
        points = points[
            np.unique(np.geomspace(1, points.height, _MOST_POINTS).round().astype(int)) - 1
        ]
    x, y = (column.to_numpy().astype(np.float64) for column in points)
    line = None
    if law:
        label = f"{law.factor:,.1f} * x ^ {law.exponent:z.2f}"
        line = label, law.at(x[[0, -1]]).tolist()
    svg, png = picture("power_law", notice, points.columns, x.tolist(), y.tolist(), line)
    return {f"{name}.png": png, f"{name}.svg": svg}


def _csv(frame: pl.DataFrame) -> bytes:
    """Through `Table`, so that a spreadsheet does not run a term or an id as a formula."""

    def cell(value: str | int) -> Cell:
        return value if isinstance(value, str) else Number(value, "")

    return Table(frame.columns, [list(map(cell, row)) for row in frame.iter_rows()]).csv().encode()
