"""The `derive` command: topics from links, from a query log, or from a model."""

import shlex
from pathlib import Path

import click
from click import argument, option

from engine.support.errors import InputError, counted
from rankbench import terminal
from rankbench.options import PATH, POSITIVE
lazy from evaluation.collection.collection import Collection
lazy from evaluation.collection.lookup import config_file, load_collection
lazy from evaluation.deriving.derived import DerivedTopics, require_new
lazy from evaluation.deriving.links import link_topics
lazy from evaluation.deriving.query_log import LogColumns, log_topics, require_outside
lazy from evaluation.deriving.questions import Writer, question_topics

_COLLECTION = argument("name", metavar="[COLLECTION]", default=".")
_SEED = option("--seed", default=0, help="Another seed draws another sample.")
_OUT = option("--out", type=PATH, help="A new .jsonl file.  [default: beside the config]")


@click.group()
def derive() -> None:
    """Make topics without typing any.

    COLLECTION is a config, its folder, a folder of documents or a known name. The topics go into a
    new file, with a collection's file beside it. No file is ever overwritten.
    """


@derive.command("links")
@_COLLECTION
@option("--count", type=POSITIVE, default=1000, help="The most topics to make.")
@option("--keep-titles", is_flag=True, help="Keep texts that repeat the target's title or heading.")
@_SEED
@_OUT
def from_links(name: str, count: int, keep_titles: bool, seed: int, out: Path | None) -> None:
    """Topics and judgments from the links between pages."""
    collection, out = _collection_and_file(name, out, "link")
    _save(link_topics(collection, count, seed, keep_titles), "Links", name, collection, out)


@derive.command("log")
@argument("log", type=PATH)
@_COLLECTION
@option("--count", type=POSITIVE, default=50, help="How many different queries to draw.")
@option(
    "--min-frequency",
    type=POSITIVE,
    default=3,
    help="Leave out queries of fewer users or, if the log has none, fewer searches.",
)
@option("--query-column", metavar="NAME", help="In a table, the column of queries.")
@option("--frequency-column", metavar="NAME", help="How many searches a row stands for.")
@option("--user-column", metavar="NAME", help="Who searched.")
@option("--encoding", default="utf-8", help="That of the log.")
@_SEED
@_OUT
def from_log(
    log: Path,
    name: str,
    count: int,
    min_frequency: int,
    encoding: str,
    seed: int,
    out: Path | None,
    **columns: str | None,
) -> None:
    """A sample of a query log, weighted by frequency.

    LOG has a search on each line, or is a table with a column of queries.
    """
    collection, out = _collection_and_file(name, out, "log")
    require_outside(log, collection)
    chosen = LogColumns(*(columns[f"{role}_column"] for role in LogColumns._fields))
    topics = log_topics(log, count, seed, min_frequency, chosen, encoding)
    _save(topics, "Searches", name, collection, out)


@derive.command("questions")
@_COLLECTION
@option("--assessor", metavar="NAME", help="The model of this one of the config's `assessors`.")
@option("--call", metavar="FILE.py:F", help="In place of a model: F(passage) gives a question.")
@option("--count", type=POSITIVE, default=100, help="The most passages to ask about.")
@_SEED
@_OUT
def from_passages(
    name: str, assessor: str | None, call: str | None, count: int, seed: int, out: Path | None
) -> None:
    """Model-written questions, each from a passage."""
    config = config_file(name)
    if call and not assessor:
        writer = Writer.of_function(call)
    elif assessor and config and not call:
        writer = Writer.in_config(config, assessor)
    else:
        raise InputError("Give either --call, or a config and one of its models with --assessor.")
    collection, out = _collection_and_file(name, out, "question")
    journal = out.with_name(f".{out.name}.replies")
    terminal.note(f"At most {counted(count, 'call')} to {writer.name}, with a passage each.")
    with terminal.progress() as progress:
        topics = question_topics(collection, writer, count, seed, journal, progress)
    _save(topics, "Documents", name, collection, out)
    journal.unlink(missing_ok=True)


def _collection_and_file(name: str, out: Path | None, kind: str) -> tuple[Collection, Path]:
    """A file that is in the way is reported before any slow or paid work."""
    collection = load_collection(name)
    if out is None:
        given = Path(name).expanduser()
        folder = given if given.is_dir() else given.parent
        # A folder of bare documents, such as an installed manual, may not be the user's to change.
        is_described = given.exists() and collection.section.folder.resolve() == folder.resolve()
        out = (folder if is_described else Path()) / f"{kind}-topics.jsonl"
    require_new(out)
    return collection, out


def _save(
    derived: DerivedTopics, things: str, name: str, collection: Collection, out: Path
) -> None:
    described = derived.save(out, collection)
    if derived.reasons:
        terminal.say("\n".join([f"{things} that gave no topic:", *derived.reasons]))
    terminal.warn(derived.warnings)
    terminal.say(derived.derivation)
    terminal.say(f"Wrote {counted(len(derived.topics), 'topic')} to {out}.")
    command = ["rankbench", "run" if derived.has_judgments else "serve"]
    if config_file(name):
        command.append(name)
    terminal.say(f"Next: {shlex.join([*command, '--collection', str(described)])}")
