"""The command that makes and changes an index."""

import warnings
from pathlib import Path
from typing import Any

import click
from click import argument, option

from engine.support.errors import InputError, InputWarning, counted, some
from rankbench import terminal
from rankbench.options import PATH, SCHEDULER
lazy from engine import Index, Source
lazy from engine.store.contents import MARKER
lazy from engine.store.segment import FORMAT_VERSION
lazy from engine.support.workers import workers

_OPTION_FOR = {
    "the `id` key": "--id",
    "the `fields` key": "--field",
    "The `fields` key": "--field",
    "the `columns` key": "--column",
    "The `columns` key": "--column",
    "`header: false`": "--no-header",
    "`format`": "--format",
    "`exclude`": "--exclude",
}


def _with_options(message: str) -> str:
    """The readers name a config's keys, which are options here."""
    for key, name in _OPTION_FOR.items():
        message = message.replace(key, name)
    return message


@click.command()
@argument("sources", type=PATH, nargs=-1)
@option("--index", "folder", type=PATH, required=True, help="The index's folder.")
@option("--delete", metavar="ID", multiple=True, help="A document to delete. Repeatable.")
@option("--sync", is_flag=True, help="Also delete the documents that the sources no longer have.")
@option("--format", help="By default, recognised from each file.")
@option("--id", help="The field that holds the id.")
@option("--field", "fields", multiple=True, help="A field to search. Repeatable.")
@option("--column", "columns", multiple=True, help="A field to store. Repeatable.  [default: all]")
@option("--encoding", help="Of text files without a byte-order mark.  [default: utf-8]")
@option("--header/--no-header", default=None, help="Whether a table's first row names its columns.")
@option("--exclude", metavar="PATH", multiple=True, help="A name or glob to leave out. Repeatable.")
@option(
    "--numbering", type=click.Choice(["id", "position"]), help="position: the ids are 1, 2, ..."
)
@option("--root", type=PATH, help="The folder at which pages' ids start.  [default: the one named]")
@SCHEDULER
def index(
    sources: tuple[Path, ...],
    folder: Path,
    delete: tuple[str, ...],
    sync: bool,
    fields: tuple[str, ...],
    columns: tuple[str, ...],
    exclude: tuple[str, ...],
    scheduler: str | None,
    **reading: Any,
) -> None:
    """Create an index, or add to, replace in and delete from one.

    An index remembers its root and the other options, --numbering aside, for later updates. With
    --index alone, an index of an older format is rewritten in the current one.
    """
    if sync and (delete or not sources):
        raise InputError("With --sync, name every source of the index, and no id to --delete.")
    if not sources and not delete:
        if (
            fields
            or columns
            or exclude
            or any(value is not None for value in reading.values())
            or not (folder / MARKER).is_file()
        ):
            raise InputError("Name files of documents to add, or ids to --delete.")
        _migrate(folder)
        return
    source = Source(
        sources, fields=fields or None, columns=columns or None, exclude=exclude or None, **reading
    )
    # One segment at a time here: each already uses every core.
    with (
        workers(1, scheduler) as team,
        warnings.catch_warnings(action="ignore", category=InputWarning),
    ):
        try:
            if sync:
                built = Index.sync(folder, source, team if scheduler else None)
            else:
                built = Index.update(
                    folder, source if sources else None, delete, team if scheduler else None
                )
        except InputError as error:
            raise InputError(_with_options(str(error))) from None
    terminal.warn(list(map(_with_options, built.unread.sentences("documents", most_files=None))))
    changes = built.changes
    for verb, ids in [
        ("Added", changes.added),
        ("Replaced", changes.replaced),
        ("Deleted", changes.deleted),
    ]:
        if len(ids):
            terminal.say(f"{verb} {counted(len(ids), 'document')}: {some(ids.to_list())}")
    if sync:
        unchanged = len(built) - len(changes.added) - len(changes.replaced)
        terminal.say(f"Left {counted(unchanged, 'document')} unchanged")
    terminal.say(f"{folder}: {counted(len(built), 'document')}, {built.size_in_bytes / 1e6:.1f} MB")


def _migrate(folder: Path) -> None:
    before = Index.open(folder).key
    if Index.update(folder).key == before:
        terminal.say(
            f"{folder} needs no rewriting. To change it, name files of documents to add, or ids to "
            "--delete."
        )
    else:
        terminal.say(f"Rewrote {folder} in index format {FORMAT_VERSION}.")
