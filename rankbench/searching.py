"""The commands that use the engine alone: `index` and `search`."""

import json
import warnings
from pathlib import Path
from typing import Any

import click
from click import argument, option

from engine.errors import InputError, InputWarning, counted, some
from rankbench import terminal
from rankbench.options import PATH, POSITIVE, SCHEDULER, chosen_config


@click.command()
@argument("sources", type=PATH, nargs=-1)
@option("--index", "folder", type=PATH, required=True, help="The index's folder.")
@option("--delete", metavar="ID", multiple=True, help="A document to delete. Repeatable.")
@option("--format", help="By default, recognised from each file.")
@option("--id", help="The field that holds the id.")
@option("--field", "fields", multiple=True, help="A field to search. Repeatable.")
@option("--encoding", default="utf-8", help="Of text files without a byte-order mark.")
@SCHEDULER
def index(
    sources: tuple[Path, ...],
    folder: Path,
    delete: tuple[str, ...],
    fields: tuple[str, ...],
    scheduler: str | None,
    **reading: Any,
) -> None:
    """Create an index, or add to, replace in and delete from one."""
    from engine import Index, Source
    from engine.workers import workers

    if not sources and not delete:
        raise InputError("Name files of documents to add, or ids to --delete.")
    source = Source(sources, fields=fields or None, **reading) if sources else None
    # One segment at a time here: each already uses every core.
    with (
        workers(1, scheduler) as team,
        warnings.catch_warnings(action="ignore", category=InputWarning),
    ):
        built = Index.update(folder, source, delete, team if scheduler else None)
    for reason in built.skipped:
        terminal.note(f"Not indexed: {reason}")
    terminal.say(f"{folder}: {counted(len(built), 'document')}, {built.size_in_bytes / 1e6:.1f} MB")


@click.command()
@argument("query")
@option("--index", "folder", type=PATH, help="An index's folder.")
@option("--collection", help="A collection's name or file.")
@option("--config", type=PATH, help="Search with a config's system, in its collection.")
@option("--system", help="Which of the config's systems.  [default: its baseline]")
@option("-k", "depth", type=POSITIVE, default=10, help="How many results to show.")
@option("--explain", is_flag=True, help="Break each score down, and show what feedback added.")
@option("--json", "as_json", is_flag=True, help="Print ids and scores as JSON.")
def search(
    query: str,
    folder: Path | None,
    collection: str | None,
    config: Path | None,
    system: str | None,
    depth: int,
    explain: bool,
    as_json: bool,
) -> None:
    """Search with BM25, or with a config's system: by default, of rankbench.yaml."""
    from engine import Index, Retriever
    from evaluation import load_collection, load_system
    from evaluation.experiment.bundled import DEFAULT_CONFIG
    from evaluation.experiment.loading import Searcher

    if config or (not folder and not collection and Path(DEFAULT_CONFIG).is_file()):
        config = chosen_config(config)
    if (folder and collection) or not (folder or collection or config):
        raise InputError("Say where to search: --index DIR, --collection NAME or --config FILE.")
    if system and not config:
        raise InputError("--system picks one of a config's systems, so give --config too.")
    if config:
        searcher = load_system(config, system, folder, collection)
    else:
        index = Index.open(folder) if folder else load_collection(str(collection)).index
        searcher = Searcher(Retriever(), index)
    explanation = searcher.explain(query, depth) if explain else None
    hits = explanation.hits if explanation else searcher.search(query, depth)
    if as_json:
        found = [hit._asdict() for hit in hits]
        for entry, parts in zip(found, explanation.parts if explanation else (), strict=False):
            entry |= {"parts": parts, "added": explanation and explanation.added}
        print(json.dumps(found))
        return
    if terms := searcher.terms(query):
        terminal.note(f"Terms searched: {some(terms, 20)}")
    if not hits:
        terminal.note("No document matches.")
        return
    if explanation and explanation.added:
        added = ", ".join(f"{term} {weight:.3f}" for term, weight in explanation.added.items())
        terminal.say(f"Added to the query: {added}\n")
    rows = []
    for rank, hit in enumerate(hits, 1):
        rows.append([str(rank), hit.id, f"{hit.score:.4f}", searcher.index.caption(hit.id)])
        parts = explanation.parts[rank - 1] if explanation else {}
        rows += [
            ["", "", f"{parts[name]:+.4f}", f"  {name}"]
            for name in sorted(parts, key=lambda name: -parts[name])
        ]
    terminal.show_table(["Rank", "Id", "Score", "Document"], rows, left=(1, 3))
