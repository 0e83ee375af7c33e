"""One table, and each format that it goes out in. Users' text stays text in all of them."""

import csv
import html
import io
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest

MARKS = {"better": "+", "worse": "-"}
_LATEX_MARKS = {"better": r"\rlap{$^\uparrow$}", "worse": r"\rlap{$^\downarrow$}"}
_LATEX_LINE = 345
_LATEX_SIZES = {"small": 5.0, "footnotesize": 4.6, "scriptsize": 4.3}
"""Points: of the article class's line, and of an average character in each size."""
_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    # After a row's closing backslashes, LaTeX would read these as its arguments.
    **{character: "{" + character + "}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


@dataclass(frozen=True)
class Number:
    value: float
    text: str
    best: bool = False
    outcome: str = ""
    """"better" or "worse", if it differs significantly from the baseline."""


Cell = str | Number


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[Cell]]
    caption: str = ""
    """In this, {better} and {worse} stand for a format's significance marks."""
    groups: Sequence[str] = ()
    """For each column, a heading that it shares with its neighbours."""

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

    def caption_with(self, marks: dict[str, str]) -> str:
        return re.sub(r"\{(better|worse)\}", lambda found: marks[found[1]], self.caption)

    def plain_rows(self) -> list[list[str]]:
        """For a terminal. Where any number has a mark, all leave room for one."""
        marked = any(isinstance(cell, Number) and cell.outcome for row in self.rows for cell in row)

        def text(cell: Cell) -> str:
            if isinstance(cell, str):
                return cell
            return cell.text + MARKS.get(cell.outcome, " " * marked)

        return [list(map(text, row)) for row in self.rows]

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
            return f"{figure} {MARKS.get(cell.outcome, '')}".strip()

        rule = ["---:" if numeric else "---" for numeric in self.is_numeric]
        lines = [map(text, self.full_header), rule, *(map(text, row) for row in self.rows)]
        table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
        return f"{table}\n{_markdown(self.caption_with(MARKS))}\n" if self.caption else table

    def _repr_html_(self) -> str:
        """For notebooks."""

        def line(tag: str, cells: list[str]) -> str:
            return (
                "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"
            )

        body = "".join(line("td", row) for row in self.plain_rows())
        caption = html.escape(self.caption_with(MARKS))
        head = line("th", self.full_header)
        return f"<table><thead>{head}</thead><tbody>{body}</tbody></table><p>{caption}</p>"

    def latex(self) -> str:
        """A `table` that needs no package."""

        def text(cell: Cell) -> str:
            if isinstance(cell, str):
                return _latex(cell)
            figure = _latex(cell.text).replace("-", "$-$")
            bold = rf"\textbf{{{figure}}}" if cell.best else figure
            return bold + _LATEX_MARKS.get(cell.outcome, "")

        header, *rows = (
            " & ".join(map(text, row)) + r" \\" for row in [list[Cell](self.header), *self.rows]
        )
        if self.groups:
            spans = (
                rf"\multicolumn{{{len(list(run))}}}{{c}}{{{_latex(group)}}}"
                for group, run in groupby(self.groups)
            )
            header = " & ".join(spans) + " \\\\\n" + header
        columns = "".join("r" if numeric else "l" for numeric in self.is_numeric)
        arrows = {r"\{better\}": r"$\uparrow$", r"\{worse\}": r"$\downarrow$"}
        caption = re.sub(
            r"\\\{(better|worse)\\\}", lambda found: arrows[found[0]], _latex(self.caption)
        )
        if any(isinstance(cell, Number) and cell.best for row in self.rows for cell in row):
            caption = f"{caption} The best figures are in bold.".strip()
        lines = [
            r"\begin{table}",
            r"\centering",
            *[rf"\caption{{{caption}}}"] * bool(caption),
            *self._latex_size(),
            rf"\begin{{tabular}}{{{columns}}}",
            *(r"\hline", header, r"\hline", *rows, r"\hline"),
            r"\end{tabular}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"

    def _latex_size(self) -> list[str]:
        """The largest type in which the table fits the line, by a rough count of points."""
        columns = zip(self.header, *self.plain_rows(), strict=True)
        characters = sum(max(map(len, column)) for column in columns)
        if 5.5 * characters + 12 * len(self.header) <= _LATEX_LINE:
            return []
        room = (_LATEX_LINE - 8 * len(self.header)) / characters
        size = next((name for name, width in _LATEX_SIZES.items() if width <= room), "tiny")
        return [rf"\{size}\setlength{{\tabcolsep}}{{4pt}}"]


def _one_line(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f]+", " ", text)


def _markdown(text: str) -> str:
    escaped = re.sub(r"[\\`*_\[\]|$~]", r"\\\g<0>", _one_line(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;")


def _latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in _one_line(text))
