"""The `rankbench` command. Each subcommand imports what it needs, so that the others start fast."""

import io
import sys

import typer

from engine.errors import InputError
from rankbench import browsing, scoring, searching
from rankbench.terminal import note

app = typer.Typer(
    help="Compare search rankers on judged collections, and pick the best.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("run")(scoring.run)
app.command("eval")(scoring.evaluate)
app.command("trec-eval")(scoring.trec_eval)
app.command("index")(searching.index)
app.command("search")(searching.search)
app.command("inspect")(browsing.inspect)
app.command("list")(browsing.list_)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has every letter
    try:
        app(prog_name="rankbench")
    except (InputError, OSError) as error:
        note(f"Error: {error}")
        sys.exit(2)
