"""Types of argument that several commands share."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path)
POSITIVE = click.IntRange(min=1, max=2**31 - 1)
