"""The commands for making judgments: `serve`, `pool` and `assess`."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

import click
from click import argument, option

from engine.support.errors import counted
from rankbench import terminal
from rankbench.options import PATH, chosen_config
lazy from engine.support.extras import require_extra
lazy from evaluation.collection.checks import document_warnings, outdated_grades
lazy from evaluation.collection.history import Pair
lazy from evaluation.config.config import Config
lazy from evaluation.judging import model_grading, sheet
lazy from evaluation.judging.model_grading import ModelGrading, pairs_to_assess, store_of
lazy from rankbench.web import app

_PROGRESS_STEPS = 50


@click.command()
@argument("config", type=PATH, required=False)
@option("--collection", help="A collection's name or file, in place of the config's.")
@option("--port", type=click.IntRange(0, 65535), default=8000, help="0 picks a free one.")
@option("--host", default="127.0.0.1", help="Any address but loopback needs an access token.")
def serve(config: Path | None, collection: str | None, port: int, host: str) -> None:
    """Search, compare and judge in the browser."""
    for module in ("flask", "waitress"):
        require_extra("web", module, "rankbench serve")
    loaded = Config.load(chosen_config(config), collection)
    terminal.note(f"Reading and indexing {loaded.collection.name}")
    terminal.warn(document_warnings(loaded.collection))
    app.serve(
        loaded, host, port, lambda address: print(f"Open {address}  (Ctrl-C stops it)", flush=True)
    )


@click.command()
@argument("config", type=PATH, required=False)
@option("--collection", help="A collection's name or file, in place of the config's.")
@option("--out", type=PATH, default="pool.xlsx", help="The spreadsheet to write: .xlsx or .csv.")
@option("--qrels", type=PATH, help="Write the judgments so far to this file, and no spreadsheet.")
@option("--assessor", metavar="NAME", help="With --qrels: this model's grades, and not people's.")
def pool(
    config: Path | None, collection: str | None, out: Path, qrels: Path | None, assessor: str | None
) -> None:
    """Write the documents to judge as a spreadsheet."""
    if assessor and not qrels:
        raise click.UsageError("--assessor goes with --qrels.")
    loaded = Config.load(chosen_config(config), collection)
    terminal.warn(outdated_grades(loaded.collection))
    if qrels:
        sheet.require_new(qrels)
        if assessor:
            judgments = model_grading.judgments_by(loaded, assessor)
        else:
            judgments = loaded.collection.judgments
        qrels.write_text(sheet.qrels_text(judgments), encoding="utf-8")
        is_by_model = assessor or loaded.collection.has_model_written_files
        terminal.say(f"Wrote {qrels}" + (", which is model-labelled." if is_by_model else ""))
        return
    count = sheet.write_sheet(loaded, out)
    scale = ", ".join(f"{grade} {name.lower()}" for grade, name in enumerate(loaded.pool.grades))
    terminal.say(
        f"Wrote {counted(count, 'document')} to judge to {out}. Fill in the grades ({scale}), and "
        "name the file under `judgments` in the config. A blank grade means unjudged."
    )


@click.command()
@argument("config", type=PATH, required=False)
@option("--collection", help="A collection's name or file, in place of the config's.")
@option("--limit", type=click.IntRange(0), help="The most pairs to ask each about; 0 only counts.")
@option("--retry", is_flag=True, help="Ask again where a reply was not a grade.")
def assess(config: Path | None, collection: str | None, limit: int | None, retry: bool) -> None:
    """Have the config's assessors grade the pool."""
    loaded = Config.load(chosen_config(config), collection)
    if limit != 0:
        for assessor in loaded.assessors.values():
            assessor.check_installed()
    pairs = pairs_to_assess(loaded)
    with nullcontext() if limit == 0 else store_of(loaded).reserved():
        for name in loaded.assessors:
            grading = ModelGrading(loaded, name)
            waiting = grading.unasked(pairs, retry)
            chosen = waiting[:limit]
            calls = counted(grading.calls_for(chosen), "call")
            terminal.say(
                f"{name}: the pool has {counted(len(pairs), 'pair')}, and {len(waiting):,} to ask "
                f"about. Making {calls} to {grading.assessor.place}."
            )
            try:
                _grade_with_progress(grading, chosen)
            finally:
                terminal.say(f"{name}: {' '.join(grading.summary(pairs))}")


def _grade_with_progress(grading: ModelGrading, pairs: Sequence[Pair]) -> None:
    step, shown = max(1, len(pairs) // _PROGRESS_STEPS), 0
    with terminal.progress() as progress:
        for done in grading.grade(pairs):
            if shown + step <= done < len(pairs):
                progress(f"Grading, {len(pairs) - done:,} left", done, len(pairs))
                shown = done
