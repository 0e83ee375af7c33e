"""One table, and each format that it goes out in. Users' text stays text in all of them."""

import csv
import html
import io
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, zip_longest
from typing import Self

from evaluation.report import latex
from evaluation.report.latex import Panel

MARKS = {"better": "+", "worse": "-"}
_LATEX_MARKS = {"better": r"\uparrow", "worse": r"\downarrow"}


@dataclass(frozen=True)
class Number:
    value: float
    text: str
    best: bool = False
    marks: Mapping[str, str] = field(default_factory=dict)
    """Under "better" and "worse", the letters of the baselines that it significantly differs from.

    A lone baseline has no letter.
    """

    @property
    def plain_marks(self) -> str:
        return "".join(MARKS[outcome] + letters for outcome, letters in self.marks.items())


Cell = str | Number


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[Cell]]
    caption: str = ""
    """In this, {better} and {worse} stand for a format's significance marks."""
    groups: Sequence[str] = ()
    """For each column, a heading that it shares with its neighbours."""
    label: str = ""
    """For LaTeX's \\ref."""

    @property
    def full_header(self) -> list[str]:
        return [
            f"{group} {name}".strip()
            for group, name in zip_longest(self.groups, self.header, fillvalue="")
        ]

    @property
    def is_numeric(self) -> list[bool]:
        columns = range(len(self.header))
        return [any(isinstance(row[column], Number) for row in self.rows) for column in columns]

    @property
    def _lines(self) -> list[list[Cell]]:
        return [list(self.full_header), *self.rows]

    @property
    def _numbers(self) -> list[Number]:
        return [cell for row in self.rows for cell in row if isinstance(cell, Number)]

    @property
    def longest_marks(self) -> int:
        return max(self._mark_lengths, default=0)

    def head(self, rows: int) -> Self:
        return replace(self, rows=self.rows[:rows])

    def caption_with(self, marks: dict[str, str]) -> str:
        return re.sub(r"\{(better|worse)\}", lambda found: marks[found[1]], self.caption)

    @property
    def _mark_lengths(self) -> list[int]:
        """Of the longest marks in each column."""
        return [
            max((len(cell.plain_marks) for cell in column if isinstance(cell, Number)), default=0)
            for column in zip(*self._lines, strict=True)
        ]

    def plain_rows(self) -> list[list[str]]:
        """For a terminal. Numbers leave room for the longest marks in their column."""
        rooms = self._mark_lengths

        def text(cell: Cell, room: int) -> str:
            if isinstance(cell, str):
                return cell
            return cell.text + cell.plain_marks.ljust(room)

        return [list(map(text, row, rooms, strict=True)) for row in self.rows]

    def csv(self) -> str:
        """With every digit, and no marks."""

        def value(cell: Cell) -> float | str:
            if isinstance(cell, Number):
                return cell.value if math.isfinite(cell.value) else ""
            # A spreadsheet would run such a cell as a formula.
            return f"'{cell}" if re.match(r"\s*[=+@-]|[\t\r]", cell) else cell

        text = io.StringIO()
        csv.writer(text).writerows(map(value, row) for row in self._lines)
        return text.getvalue()

    def markdown(self) -> str:
        def text(cell: Cell) -> str:
            if isinstance(cell, str):
                return _markdown(cell)
            figure = f"**{cell.text}**" if cell.best else _markdown(cell.text)
            return f"{figure} {cell.plain_marks}".strip()

        rule = ["---:" if numeric else "---" for numeric in self.is_numeric]
        lines = [map(text, self.full_header), rule, *(map(text, row) for row in self.rows)]
        table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
        if not self.caption:
            return table
        return f"{table}\n{_markdown(self.caption_with(MARKS))}\n"

    def _repr_html_(self) -> str:
        """For notebooks."""

        def line(tag: str, cells: list[str]) -> str:
            elements = "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells)
            return f"<tr>{elements}</tr>"

        body = "".join(line("td", row) for row in self.plain_rows())
        caption = html.escape(self.caption_with(MARKS))
        head = line("th", self.full_header)
        return f"<table><thead>{head}</thead><tbody>{body}</tbody></table><p>{caption}</p>"

    def latex(self) -> str:
        """It needs no package. A wide table becomes panels, and a long one several floats."""
        texts = [
            [cell if isinstance(cell, str) else cell.text for cell in row] for row in self.rows
        ]
        naming_columns = max(1, [*self.is_numeric, True].index(True))
        layout = latex.Layout.of(
            [self.header, *texts], self.groups, self._mark_lengths, naming_columns
        )
        floats = []
        for number, panels in enumerate(layout.pages):
            lines = [r"\begin{table}", r"\centering"]
            if number == 0:
                lines += self._latex_caption()
            lines += layout.commands
            tabulars = (self._latex_tabular(panel, layout.wrapped) for panel in panels)
            lines += ["\n\\par\\medskip\n".join(tabulars), r"\end{table}"]
            floats.append("\n".join(lines) + "\n")
        return "".join(floats)

    def _latex_tabular(self, panel: Panel, wrapped: set[int]) -> str:
        def line(cells: Sequence[Cell]) -> str:
            texts = (
                _latex_cell(cells[column], column in wrapped, marks[column])
                for column in panel.columns
            )
            return " & ".join(texts) + r" \\"

        is_numeric, marks = self.is_numeric, self._mark_lengths
        alignments = "".join("r" if is_numeric[column] else "l" for column in panel.columns)
        lines = [rf"\begin{{tabular}}{{{alignments}}}", r"\hline"]
        if self.groups:
            lines.append(_latex_group_headings([self.groups[column] for column in panel.columns]))
        lines += [line(self.header), r"\hline", *(line(self.rows[row]) for row in panel.rows)]
        return "\n".join([*lines, r"\hline", r"\end{tabular}"])

    def _latex_caption(self) -> list[str]:
        caption = _latex(self.caption)
        for outcome, arrow in _LATEX_MARKS.items():
            caption = caption.replace(_latex(f"{{{outcome}}}"), f"${arrow}$")
        if any(number.best for number in self._numbers):
            caption = f"{caption} The best figures are in bold.".strip()
        lines = [rf"\caption{{{caption}}}"] if caption else []
        if self.label:
            lines.append(rf"\label{{{self.label}}}")
        return lines


def _one_line(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f]+", " ", text)


def _markdown(text: str) -> str:
    escaped = re.sub(r"[\\`*_\[\]|$~]", r"\\\g<0>", _one_line(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;")


def _latex(text: str) -> str:
    return latex.escaped(_one_line(text))


def _latex_group_headings(groups: Sequence[str]) -> str:
    headings = []
    for group, columns in groupby(groups):
        width = len(list(columns))
        headings.append(rf"\multicolumn{{{width}}}{{c}}{{{_latex(group)}}}")
    return " & ".join(headings) + r" \\"


def _latex_cell(cell: Cell, is_wrapped: bool, longest_marks: int) -> str:
    if isinstance(cell, str):
        return latex.wrapped(_one_line(cell)) if is_wrapped else _latex(cell)
    figure = _latex(cell.text).replace("-", "$-$")
    if cell.best:
        figure = rf"\textbf{{{figure}}}"
    if cell.marks:  # they hang to the right, so that the figures stay in line
        marks = "".join(f"{_LATEX_MARKS[outcome]} {each}" for outcome, each in cell.marks.items())
        figure += rf"\rlap{{$^{{{marks.strip()}}}$}}"
    return figure + latex.room_for(longest_marks)
