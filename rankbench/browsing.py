"""The commands for finding your way: `inspect`, `list` and `init`."""

import textwrap
from pathlib import Path

import click

from rankbench import terminal
from rankbench.options import PATH


@click.command()
@click.argument("collection")
def inspect(collection: str) -> None:
    """Show what a collection holds, and what does not fit."""
    from evaluation import load_collection
    from evaluation.experiment.inspection import inspect_collection

    loaded = load_collection(collection)
    inspection = inspect_collection(loaded)
    terminal.say(
        " ".join(filter(None, [f"{loaded.name}.", loaded.about.description, loaded.about.notice]))
    )
    terminal.say()
    width = max(map(len, inspection.facts))
    for name, fact in inspection.facts.items():
        terminal.say(f"{name:{width}}  {fact}")
    for problem in inspection.problems:
        terminal.say(f"\n{problem}")


@click.command("list")
@click.argument("what", type=click.Choice(["rankers", "measures", "collections"], False))
def list_(what: str) -> None:
    """List the rankers, measures or collections that rankbench knows."""
    from evaluation import catalogue

    for name, paragraphs in getattr(catalogue, what)().items():
        terminal.say(name)
        for line in paragraphs:
            terminal.say(textwrap.fill(line, 100, initial_indent="    ", subsequent_indent="    "))
        terminal.say()


@click.command()
@click.argument("folder", type=PATH, default=".")
def init(folder: Path) -> None:
    """Write a config for the files in a folder."""
    from evaluation.experiment.scaffold import write_config

    config, found = write_config(folder)
    for key, value in found.items():
        terminal.say(f"{key}: {value}")
    terminal.say(
        f"Wrote {config}. Next: rankbench {'run' if 'judgments' in found else 'serve'} {config}"
    )
