"""The commands that describe things: `inspect` and `list`."""

import textwrap
from enum import StrEnum
from typing import Annotated

from typer import Argument

from rankbench import terminal


class Listing(StrEnum):
    RANKERS = "rankers"
    MEASURES = "measures"
    COLLECTIONS = "collections"


def inspect(collection: Annotated[str, Argument(help="A collection's name or file.")]) -> None:
    """Show what a collection holds, and what in it does not fit together."""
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


def list_(what: Annotated[Listing, Argument(case_sensitive=False)]) -> None:
    """List the rankers, measures or collections that rankbench knows."""
    from evaluation import catalogue

    for name, paragraphs in getattr(catalogue, what.value)().items():
        terminal.say(name)
        for line in paragraphs:
            terminal.say(textwrap.fill(line, 100, initial_indent="    ", subsequent_indent="    "))
        terminal.say()
