"""The `inspect` command."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

import click
from click import argument, option

from engine.support.errors import InputError, counted, some
from rankbench.diversion import prints_diverted
from rankbench.options import PATH, POSITIVE
from rankbench.terminal import note, say, show_table
lazy from evaluation.setup.contents import DocumentEntry, WordEntry
lazy from evaluation.setup.inspection import Summary, inspections
lazy from evaluation.setup.law_plots import write_plots

_POSITIONS_SHOWN = 12
_TEXT_SHOWN = 400


@click.command()
@argument("name", metavar="COLLECTION")
@option("--term", metavar="WORD", help="Show this word's term, and its postings.")
@option("--document", metavar="ID", help="Show this document's terms, as a vector.")
@option("--collection", help="With a config: a collection in place of its own.")
@option("--system", help="With a config: whose analysis to use.  [default: the baseline's]")
@option("--language", help="As in a config's `analysis`.")
@option("--stopwords", help="none, default, a language or a file.")
@option("--stemmer", help="none, snowball, porter or another, as in a config.")
@option("--scheme", default="ltc", help="The SMART letters of a document's weights.")
@option("-k", "most", type=POSITIVE, default=100, help="The most postings or terms to list.")
@option("--out", type=PATH, help="A folder for Zipf's and Heaps' plots, and the vocabulary.")
@option("--json", "as_json", is_flag=True, help="Print it all as JSON.")
def inspect(
    name: str,
    term: str | None,
    document: str | None,
    collection: str | None,
    system: str | None,
    scheme: str,
    most: int,
    out: Path | None,
    as_json: bool,
    **analysis: str | None,
) -> None:
    """Show what a collection and its index hold, and what does not fit.

    COLLECTION may also be an index's folder. Given a config, it shows what `run` sees: its
    analysis, and the judgments made in the browser.
    """
    if term is not None and document is not None:
        raise InputError("Give --term or --document, and not both.")
    changes = {key: value for key, value in analysis.items() if value is not None}
    entries: list[WordEntry | DocumentEntry | Summary]
    with prints_diverted():
        first, *others = inspections(name, collection, system, changes)
        if others and (out or as_json or term is not None or document is not None):
            raise InputError(f"{name} has several collections. Pick one with --collection.")
        if term is not None:
            entries = [first.contents.word(term)]
        elif document is not None:
            entries = [first.contents.document(document, scheme)]
        else:
            entries = [each.summary() for each in (first, *others)]
        if out:
            files = write_plots(first.contents, out, first.collection.about.notice)
            note(f"Wrote {', '.join(files)} to {out}")
    for number, entry in enumerate(entries):
        if number:
            say()
        if as_json:
            print(json.dumps(asdict(entry)))
        elif isinstance(entry, WordEntry):
            _show_word(entry, len(first.contents.index), most)
        elif isinstance(entry, DocumentEntry):
            _show_document(entry, most)
        else:
            _show_summary(entry)


def _show_facts(facts: Mapping[str, str]) -> None:
    width = max(map(len, facts))
    for label, fact in facts.items():
        say(f"{label:{width}}  {fact}")


def _show_summary(summary: Summary) -> None:
    say(f"{summary.heading}\n")
    _show_facts(summary.facts)
    for problem in summary.problems:
        say(f"\n{problem}")


def _with_counts(counts: Mapping[str, int]) -> str:
    return some([f"{word} ({count:,})" for word, count in counts.items()], 20)


def _show_rows(header: list[str], rows: list[list[str]], most: int, left: tuple[int, ...]) -> None:
    say()
    show_table(header, rows[:most], left)
    if len(rows) > most:
        note(f"And {len(rows) - most:,} more. For all of them, add -k {len(rows)}.")


def _show_word(entry: WordEntry, size: int, most: int) -> None:
    if entry.term is None:
        say(f"'{entry.word}' is a stop word here. For its postings, add --stopwords none.")
        return
    if not entry.df:
        hint = f" Did you mean '{entry.suggestion}'?" if entry.suggestion else ""
        say(f"No document holds '{entry.word}', whose term is '{entry.term}'.{hint}")
        return
    facts = {
        "Term": entry.term,
        "Words": _with_counts(entry.forms) or "only within others, as work is in work_mem",
        "df": f"{entry.df:,} of {counted(size, 'document')}",
        "cf": counted(entry.cf, "occurrence"),
        "idf": f"log10({size} / {entry.df}) = {entry.idf:.4f}",
    }
    _show_facts(facts)
    rows = []
    for posting in entry.postings:
        places = [
            f"{field}: {some(list(map(str, positions)), _POSITIONS_SHOWN)}"
            for field, positions in posting.positions.items()
        ]
        rows.append([posting.document, str(posting.tf), "; ".join(places)])
    _show_rows(["Document", "tf", "Positions"], rows, most, left=(0, 2))


def _show_document(entry: DocumentEntry, most: int) -> None:
    facts = {"Document": entry.document}
    for name, value in entry.fields.items():
        text = ", ".join(filter(None, value)) if isinstance(value, list) else value
        if text:
            facts[f"  {name}"] = _shortened(" ".join(text.split()))
    facts["Words"] = f"{entry.words:,}"
    facts["Stop words"] = _with_counts(entry.stop_words) or "none"
    facts["Terms"] = f"{entry.length:,}, of which {len(entry.vector):,} distinct"
    _show_facts(facts)
    rows = [
        [each["term"], str(each["tf"]), str(each["df"]), f"{each['weight']:.4f}"]
        for each in entry.vector
    ]
    if rows:
        _show_rows(["Term", "tf", "df", f"Weight ({entry.scheme})"], rows, most, left=(0,))


def _shortened(text: str) -> str:
    return text if len(text) <= _TEXT_SHOWN else f"{text[:_TEXT_SHOWN]}..."
