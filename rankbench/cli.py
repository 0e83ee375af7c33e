"""The `rankbench` command. Each subcommand imports what it needs, so that the others start fast."""

import atexit
import errno
import gc
import io
import os
import sys
from types import ModuleType

import click

from engine.support.errors import InputError
from rankbench import (
    browsing,
    deriving,
    explaining,
    indexing,
    inspecting,
    judging,
    running,
    scoring,
    searching,
)
from rankbench.terminal import note


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="rankbench")
def command_line() -> None:
    """Compare search rankers on judged collections, and pick the best."""


def _add_commands(*modules: ModuleType) -> None:
    """In a function, since a global variable would load each lazy import that it was set to."""
    for module in modules:
        for command in vars(module).values():
            if isinstance(command, click.Command):
                command_line.add_command(command)


_add_commands(running, explaining, scoring, indexing, searching, inspecting, browsing, judging)
command_line.add_command(deriving.derive)


def main() -> None:
    # Imports make many objects and little garbage; at the default pace, collecting costs a fifth
    # of a short command's time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Once glibc has freed a block this large, it keeps smaller ones for reuse. Getting each of
    # NumPy's temporary arrays from the system anew costs a tenth of a grid's time.
    bytes(30 << 20)
    # Once NumPy has loaded, OpenBLAS's idle threads spin for 2 to the power of this many cycles.
    # By default that takes a core for a tenth of a second.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has every letter
    try:
        # Windows' shells leave *.run for Click to expand, but a query's * is not about files.
        is_search = sys.argv[1:2] == ["search"]
        command_line(prog_name="rankbench", windows_expand_args=not is_search)
    except (InputError, OSError) as error:
        is_full = getattr(error, "errno", None) == errno.ENOSPC
        note(f"Error: {'The disk is full. Earlier work is unharmed.' if is_full else error}")
        sys.exit(2)
