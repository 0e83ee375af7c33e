"""The commands for finding your way: `list` and `init`."""

import textwrap
from pathlib import Path

import click

from engine.support.errors import counted
from rankbench import terminal
from rankbench.options import PATH
lazy from evaluation.setup import catalogue
lazy from evaluation.setup.lessons import FIRST_LESSON, copy_lessons, is_new_or_empty
lazy from evaluation.setup.reference import schema_text
lazy from evaluation.setup.scaffold import write_config


@click.command("list")
@click.argument("what", type=click.Choice(["rankers", "measures", "collections", "schema"], False))
def list_(what: str) -> None:
    """List the rankers, measures or collections that rankbench knows.

    `schema` prints a JSON Schema of configs, for editors.
    """
    if what == "schema":
        terminal.say(schema_text().rstrip())
        return
    for name, paragraphs in getattr(catalogue, what)().items():
        terminal.say(name)
        for line in paragraphs:
            terminal.say(textwrap.fill(line, 100, initial_indent="    ", subsequent_indent="    "))
        terminal.say()


@click.command()
@click.argument("folder", type=PATH, default=".")
@click.option("--lessons", is_flag=True, help="Copy the tutorial's lessons, and write no config.")
def init(folder: Path, lessons: bool) -> None:
    """Write a config for the files in a folder.

    A new or empty folder gets the tutorial's lessons. No file is ever overwritten.
    """
    if lessons or is_new_or_empty(folder):
        copied, kept = copy_lessons(folder)
        for file in kept:
            terminal.note(f"{file} exists already, and was left as it is.")
        terminal.say(
            f"Copied {counted(len(copied), 'file')} of the tutorial's lessons to {folder}. "
            f"Next: rankbench run {folder / FIRST_LESSON}"
        )
        return
    scaffold = write_config(folder)
    for key, value in scaffold.parts.items():
        terminal.say(f"{key}: {value}")
    terminal.warn(scaffold.warnings)
    command = "run" if "judgments" in scaffold.parts else "serve"
    terminal.say(f"Wrote {scaffold.config}. Next: rankbench {command} {scaffold.config}")
    if scaffold.can_derive_topics:
        terminal.say(f"Or make topics from the pages' links: rankbench derive links {folder}")
