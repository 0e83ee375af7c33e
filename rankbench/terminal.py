"""Results go to standard output; progress and warnings to standard error."""

import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

lazy from rich import progress as bars
lazy from rich.cells import cell_len
lazy from rich.console import Console

from engine.support.errors import counted
lazy from evaluation.experiment.runner import Progress
lazy from evaluation.report import tables
lazy from evaluation.report.against import Against
lazy from evaluation.report.table import MARKS, Table
lazy from evaluation.report.worked_example import working
lazy from evaluation.results.preview import Preview
lazy from evaluation.results.results import Results
lazy from evaluation.results.suite import Suite

WIDTH = 100
_MOST_ROWS, _MOST_NOTES, _MOST_CHANGES = 10, 2, 5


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
    for row in (header, ["-" * min(width, WIDTH) for width in widths], *rows):
        cells = []
        for column, (cell, width) in enumerate(zip(row, widths, strict=True)):
            padding = " " * (width - cell_len(cell))
            if column in left:
                cells.append(cell + padding)
            else:
                cells.append(padding + cell)
        say("  ".join(cells).rstrip())


def show(table: Table) -> None:
    if table.rows:
        say()
        texts = [column for column, numeric in enumerate(table.is_numeric) if not numeric]
        show_table(table.full_header, table.plain_rows(), left=texts)
        if table.caption:
            _say_wrapped(table.caption_with(MARKS))


def _say_wrapped(text: str) -> None:
    width = min(WIDTH, shutil.get_terminal_size((WIDTH, 0)).columns)
    for line in text.splitlines():
        say(textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False))


def show_summary(results: Results | Preview | Suite) -> None:
    """One screen: the leading systems in order, and the verdict."""
    if isinstance(results, Preview):
        _show_preview(results)
        return
    say(results.heading)
    show(results.summary_table(_MOST_ROWS))
    verdict = results.verdict
    say()
    for sentence in [verdict.headline, *verdict.cautions, *verdict.evidence]:
        _say_wrapped(sentence)
    for sentence in results.tuning_notes[:_MOST_NOTES]:
        _say_wrapped(sentence)
    if more := results.tuning_notes[_MOST_NOTES:]:
        say(f"--details shows {counted(len(more), 'more note')} on tuning.")
    if results.against:
        _show_against(results.against, [results.against.table(_MOST_CHANGES)])


def show_results(results: Results | Preview | Suite, per_topic: bool = False) -> None:
    """Every system and table, and the whole verdict."""
    if isinstance(results, Preview):
        _show_preview(results)
        return
    if isinstance(results, Mapping):
        for each in results.values():
            show_results(each)
            say()
        say(results.heading)
        for measure in results.measures:
            show(results.table_of(measure, results.ranking))
        show(tables.comparisons(results, only_first_measure=True))
    else:
        say(results.heading)
        _show_tables(results, per_topic)
    say()
    for sentence in [*results.verdict.sentences, *results.tuning_notes]:
        _say_wrapped(sentence)
    if results.against:
        _show_against(results.against, [results.against.worse_topics(), results.against.table()])


def _show_against(against: Against, tables: list[Table]) -> None:
    for table in tables:
        show(table)
    say()
    _say_wrapped(" ".join([against.headline, *against.remarks]))


def _show_tables(results: Results, per_topic: bool) -> None:
    if per_topic:
        show(tables.per_topic(results))
    show(tables.effectiveness(results, results.ranking))
    if len(results.topics) > 1:
        is_short = results.statistics.pairs != "all" and not results.further_baselines
        show(tables.comparisons(results, only_first_measure=is_short))
    show(tables.bounds(results))
    for _, choices in tables.fold_choices(results):
        show(choices)
    show(tables.cost(results))


def _show_preview(preview: Preview) -> None:
    say(preview.summary)
    if preview.topics:
        for table in preview.tables():
            show(table)
    say(f"\n{preview.next_step}")


def show_working(results: Results, topic: str) -> None:
    # All are worked out first, so that an error comes before any output.
    steps = [step for system in results.systems for step in working(results, system, topic)]
    for step in steps:
        if isinstance(step, str):
            say()
            for line in step.splitlines():
                say(textwrap.fill(line, WIDTH, subsequent_indent="    "))
        else:
            show(step)


@contextmanager
def progress() -> Iterator[Progress]:
    """A bar on a terminal, and otherwise a line per step."""
    if not sys.stderr.isatty():
        yield lambda step, done, total: note(f"[{done + 1}/{total}] {step}")
        return
    step_column = bars.TextColumn("{task.description}", markup=False)
    columns = (bars.BarColumn(), bars.TimeElapsedColumn(), step_column)
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda step, done, total: bar.update(
            task, description=printable(step), completed=done, total=total
        )
