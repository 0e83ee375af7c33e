"""The commands that put a system to use: `search` and `save`."""

import json
from collections.abc import Mapping
from pathlib import Path

import click
from click import argument, option

from engine.support.errors import InputError, counted, shortened, some
from rankbench import terminal
from rankbench.diversion import prints_diverted
from rankbench.options import PATH, POSITIVE, chosen_config
lazy from engine import Index, Retriever
lazy from engine.search import display
lazy from engine.search.display import Result
lazy from engine.search.typed import TypedQuery
lazy from engine.stages.contract import System
lazy from engine.syntax.parsing import QueryError
lazy from engine.text.matching import topic_with
lazy from evaluation import load_collection
lazy from evaluation.collection.bundled import DEFAULT_CONFIG
lazy from evaluation.config.config import Config
lazy from evaluation.experiment.loading import load_system, searcher_of
lazy from evaluation.results.saved import saved_folder

_PLAIN_OFFER = "To search for plain words, add --plain."
_COLUMN_WIDTH = 60


@click.command()
@argument("query")
@option("--index", "folder", type=PATH, help="An index's folder.")
@option("--collection", help="A collection's name or file.")
@option("--config", type=PATH, help="A config or a saved folder, whose system searches.")
@option("--system", help="Which of the config's systems.  [default: its baseline]")
@option("-k", "depth", type=POSITIVE, default=10, help="How many results to show.")
@option("--filter", "filters", multiple=True, help="As in brand=Bodum or price=20..50. Repeatable.")
@option("--plain", is_flag=True, help="Take the query as plain words, with no query syntax.")
@option("--explain", is_flag=True, help="Break each score down, and show what feedback added.")
@option("--json", "as_json", is_flag=True, help="Print the hits as JSON.")
def search(
    query: str,
    folder: Path | None,
    collection: str | None,
    config: Path | None,
    system: str | None,
    depth: int,
    filters: tuple[str, ...],
    plain: bool,
    explain: bool,
    as_json: bool,
) -> None:
    """Search with BM25, or with a config's system: by default, of rankbench.yaml."""
    with prints_diverted():
        chosen, index, topics = _searcher(folder, collection, config, system, depth)
        topic = topic_with(query, topics)
        try:
            typed = TypedQuery.of(index, query, plain, topic, filters)
        except QueryError as error:
            raise InputError(f"{error} {_PLAIN_OFFER}") from None
        reading = typed.reading(chosen)
        offer = f" {_PLAIN_OFFER}" if reading.is_syntax else ""
        terminal.note(reading.sentences + offer)
        if depth > chosen.depth:
            terminal.note(f"This system has depth {chosen.depth}, and returns no more.")
            depth = chosen.depth
        explanation = chosen.explain_in(typed.batch, depth) if explain else None
        if explanation:
            hits = explanation.hits
        else:
            run = typed.batch.run(chosen.with_depth(depth))
            hits = run[topic]
        results = display.results(index, hits, display.marker_for(reading.query))
        terms = typed.terms(chosen)
    if as_json:
        found = [each.to_json() for each in results]
        for entry, result in zip(found, results, strict=True):
            if columns := display.stored_columns(index, result.stored_id):
                entry["columns"] = columns
        for entry, parts in zip(found, explanation.parts if explanation else (), strict=False):
            entry |= {"parts": parts, "added": explanation and explanation.added}
        print(json.dumps(found))
        return
    if terms:
        terminal.note(f"Terms searched: {some(terms, 20)}")
        if not reading.is_syntax and reading.unknown:
            terminal.note(f"In no document: {some(reading.unknown, 20)}")
    if not hits:
        terminal.note("No document matches.")
        return
    if explanation and explanation.added:
        added = ", ".join(f"{term} {weight:.3f}" for term, weight in explanation.added.items())
        terminal.say(f"Added to the query: {added}\n")
    rows = []
    for result in results:
        caption = index.caption(result.stored_id)
        rows.append([str(result.rank), result.id, f"{result.score:.4f}", caption])
        rows += [["", "", "", f"  {line}"] for line in _details(index, result)]
        parts = explanation.parts[result.rank - 1] if explanation else {}
        rows += [
            ["", "", f"{parts[name]:+.4f}", f"  {name}"]
            for name in sorted(parts, key=lambda name: -parts[name])
        ]
    terminal.show_table(["Rank", "Id", "Score", "Document"], rows, left=(1, 3))


def _details(index: Index, result: Result) -> list[str]:
    """A line for its stored columns and one for its best passage, if it has them."""
    lines = []
    if columns := display.column_texts(index, result.stored_id):
        cells = (f"{name}: {shortened(value, _COLUMN_WIDTH)}" for name, value in columns.items())
        lines.append(" | ".join(cells))
    if result.passage is not None:
        anchor = f"#{result.passage.anchor}" if result.passage.anchor else ""
        place = " ".join(filter(None, [result.place, anchor]))
        lines.append(f"[{place}] {result.snippet_text}" if place else result.snippet_text)
    return [" ".join(line.split()) for line in lines]


def _searcher(
    folder: Path | None, collection: str | None, config: Path | None, system: str | None, depth: int
) -> tuple[System, Index, Mapping[str, str]]:
    """The system, its index, and any topics that it looks up by id."""
    # On Windows, nothing has expanded this command's arguments.
    folder, config = folder and folder.expanduser(), config and config.expanduser()
    if collection and collection.startswith("~"):
        collection = str(Path(collection).expanduser())
    if config or (not folder and not collection and Path(DEFAULT_CONFIG).is_file()):
        config = chosen_config(config)
    if (folder and collection) or not (folder or collection or config):
        raise InputError("Say where to search: --index DIR, --collection NAME or --config FILE.")
    if system and not config:
        raise InputError("--system picks one of a config's systems, so give --config too.")
    if config:
        searcher = load_system(config, system, folder, collection).current()
        return searcher.system, searcher.index, searcher.topics
    index = Index.open(folder) if folder else load_collection(str(collection)).index
    return Retriever(depth=depth), index, {}


@click.command()
@argument("config", type=PATH)
@argument("folder", type=PATH)
@option("--system", help="Which of the config's systems, if it has several.")
@option("--index", type=PATH, help="An index to save, in place of the collection's.")
@option("--collection", help="A collection's name or file, in place of the config's.")
@option("--replace-documents", is_flag=True, help="Even if FOLDER's index was updated since.")
def save(
    config: Path,
    folder: Path,
    system: str | None,
    index: Path | None,
    collection: str | None,
    replace_documents: bool,
) -> None:
    """Save a system, such as a winner.yaml's, with its index and its files as one folder."""
    if saved_folder(config):
        searcher = load_system(config, system, index, collection).current()
    else:
        loaded = Config.load(chosen_config(config), collection)
        if system is None and len(loaded.systems) > 1:
            raise InputError(
                f"{config} has several systems. Name the winner.yaml that `rankbench run` wrote, "
                f"or pick one with --system: {some(list(loaded.systems))}."
            )
        searcher = searcher_of(loaded, system, index)
    searcher.save(folder, replace_documents)
    terminal.say(
        f"Saved {searcher.origin.system} with {counted(len(searcher.index), 'document')} to "
        f"{folder}. Next: rankbench serve {folder}"
    )
