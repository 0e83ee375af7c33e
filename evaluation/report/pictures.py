"""Plots as files. Matplotlib is slow to load and to draw, so they are kept in the cache."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from engine.support.cache import cached
from engine.support.disk import DiskError
from engine.support.hashes import file_hash, library_versions, value_hash
from evaluation.report.look import WIDTH
from evaluation.report.table import Table
lazy from evaluation.report import charts, drawing


@dataclass(frozen=True)
class Plot:
    name: str
    title: str
    caption: str
    svg: bytes = field(repr=False)
    png: bytes = field(repr=False)
    data: Table = field(repr=False)

    @property
    def has_curves(self) -> bool:
        """Whether it has a curve for each system, with an id that begins with `curve-`."""
        return b'<g id="curve-' in self.svg

    @property
    def svg_element(self) -> str:
        """Without the heading that a file of its own needs."""
        text = self.svg.decode()
        return text[text.index("<svg") :]

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.png, {"width": int(100 * WIDTH)}


def picture(kind: str, notice: str, *shown: Any) -> tuple[bytes, bytes]:
    """As SVG and PNG. `kind` names a function in `charts`, and `shown` is its plain data."""

    def drawn() -> tuple[bytes, bytes]:
        return drawing.saved(getattr(charts, kind), shown, notice)

    def save(folder: Path) -> None:
        svg, png = drawn()
        (folder / "plot.svg").write_bytes(svg)
        (folder / "plot.png").write_bytes(png)

    def load(folder: Path) -> tuple[bytes, bytes]:
        return (folder / "plot.svg").read_bytes(), (folder / "plot.png").read_bytes()

    with suppress(DiskError):  # a report needs no cache
        return cached("plots", value_hash(kind, notice, shown, _drawing_code()), save, load)
    return drawn()


@cache
def _drawing_code() -> Any:
    files = (Path(__file__).with_stem(name) for name in ("look", "drawing", "charts"))
    return list(map(file_hash, files)), library_versions("matplotlib")
