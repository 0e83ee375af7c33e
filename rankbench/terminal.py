"""Results go to standard output; progress and warnings to standard error."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.cells import cell_len

if TYPE_CHECKING:
    from evaluation.experiment.runner import Progress
    from evaluation.results import Results


def printable(text: str) -> str:
    """Users' text, without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


def say(text: str = "") -> None:
    print(printable(text))


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        note(f"Warning: {warning}")


def show_table(
    header: Sequence[str], rows: Sequence[Sequence[str]], left: Sequence[int] = (0,)
) -> None:
    """A line per row, never wrapped or cut, so that the output can be piped."""
    widths = [max(map(cell_len, column)) for column in zip(header, *rows, strict=True)]
    for row in (header, ["-" * width for width in widths], *rows):
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = [
            cell + gap if column in left else gap + cell
            for column, (cell, gap) in enumerate(zip(row, gaps, strict=True))
        ]
        say("  ".join(cells).rstrip())


def show_results(results: "Results", per_topic: bool = False) -> None:
    from evaluation.report import tables

    say(f"{results.title}, {len(results.topics):,} judged topics")
    if results.notice:
        say(results.notice)
    shown = [tables.per_topic(results)] * per_topic
    for table in [*shown, tables.effectiveness(results), tables.cost(results)]:
        if table.rows:
            say()
            show_table(table.header, table.rows)
    measure = results.measures[0]
    figure = tables.figure(results.systems[results.winner].scores[str(measure)])
    say(f"\nWinner: {results.winner} ({measure} {figure})")


@contextmanager
def progress() -> Iterator["Progress"]:
    """A bar on a terminal, and otherwise a line per step."""
    if not sys.stderr.isatty():
        yield lambda step, done, total: note(f"[{done + 1}/{total}] {step}")
        return
    from rich import progress as bars
    from rich.console import Console

    step_column = bars.TextColumn("{task.description}", markup=False)
    columns = (bars.BarColumn(), bars.TimeElapsedColumn(), step_column)
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda step, done, total: bar.update(
            task, description=printable(step), completed=done, total=total
        )
