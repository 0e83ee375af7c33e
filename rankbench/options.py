"""Types of argument that several commands share."""

from pathlib import Path

import click

lazy from evaluation.collection.bundled import DEFAULT_CONFIG, QUICK_START

PATH = click.Path(path_type=Path)
POSITIVE = click.IntRange(min=1, max=2**31 - 1)
ORDER = click.Choice(["score", "distance", "rank"], case_sensitive=False)
SCHEDULER = click.option("--scheduler", metavar="ADDRESS", help="A Dask scheduler to work on.")


def chosen_config(given: Path | None) -> Path:
    default = (given or Path()) / DEFAULT_CONFIG
    return default if default.is_file() else given or QUICK_START
