"""The commands that use the engine alone: `index` and `search`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from engine.errors import InputError, counted
from rankbench import terminal


def index(
    folder: Annotated[Path, Option("--index", help="The index's folder.")],
    sources: Annotated[list[Path] | None, Argument(help="Files or folders of documents.")] = None,
    delete: Annotated[list[str] | None, Option(help="An id to delete. Repeatable.")] = None,
) -> None:
    """Create an index, or add to, replace in and delete from one."""
    from engine import Index

    if not sources and not delete:
        raise InputError("Name files of documents to add, or ids to --delete.")
    built = Index.update(folder, sources or None, delete or ())
    terminal.say(f"{folder}: {counted(len(built), 'document')}, {built.size_in_bytes / 1e6:.1f} MB")


def search(
    query: Annotated[str, Argument(help="What to look for, in plain words.")],
    folder: Annotated[Path | None, Option("--index", help="An index's folder.")] = None,
    collection: Annotated[str | None, Option(help="A collection's name or file.")] = None,
    config: Annotated[Path | None, Option(help="Use a config's system and collection.")] = None,
    system: Annotated[
        str | None, Option(help="Which of its systems. Default: the baseline, or the first.")
    ] = None,
    depth: Annotated[int, Option("-k", min=1, help="How many results to show.")] = 10,
    as_json: Annotated[bool, Option("--json", help="Print ids and scores as JSON.")] = False,
) -> None:
    """Search an index or a collection, with BM25 or with a config's system."""
    from engine import Index
    from evaluation import load_collection
    from evaluation.experiment.config import Config

    if (folder and collection) or not (folder or collection or config):
        raise InputError("Say where to search: --index DIR, --collection NAME or --config FILE.")
    if system and not config:
        raise InputError("--system picks one of a config's systems, so give --config too.")
    if config:
        experiment = Config.load(config, collection)
        searched = Index.open(folder) if folder else experiment.collection.index
        hits = experiment.searchable(system).search(searched, query, depth)
    else:
        searched = Index.open(folder) if folder else load_collection(str(collection)).index
        hits = searched.search(query, depth=depth)
    if as_json:
        print(json.dumps([hit._asdict() for hit in hits]))
    elif hits:
        rows = [
            [str(rank), hit.id, f"{hit.score:.4f}", searched.caption(hit.id)]
            for rank, hit in enumerate(hits, 1)
        ]
        terminal.show_table(["Rank", "Id", "Score", "Document"], rows, left=(1, 3))
    else:
        terminal.note("No document matches.")
