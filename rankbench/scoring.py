"""The commands that score finished runs: `eval` and `trec-eval`."""

import json
import sys
from pathlib import Path
from typing import Any

import click
from click import argument, option

from engine.support.errors import InputError, counted, some
from rankbench import terminal
from rankbench.diversion import prints_diverted
from rankbench.options import ORDER, PATH, POSITIVE
lazy from evaluation import Results, Statistics, compare
lazy from evaluation.experiment.leaderboard import Leaderboard, leaderboard
lazy from evaluation.measures.names import DEFAULT_MEASURES, parse_measures
lazy from evaluation.report import tables
lazy from evaluation.results.folder import write_results
lazy from evaluation.trec_eval import output


@click.command("eval")
@argument("judgments")
@argument("runs", type=PATH, nargs=-1, required=True)
@option(
    "-m", "--measure", "measures", multiple=True, help="Repeatable.  [default: AP, nDCG@10, P@10]"
)
@option("--per-topic", is_flag=True, help="Also show each topic.")
@option("--json", "as_json", is_flag=True, help="Print what results.json holds.")
@option("--csv", "as_csv", is_flag=True, help="Print the leaderboard, for a spreadsheet.")
@option("--out", type=PATH, help="A folder to write the report to.")
@option("--baseline", metavar="RUN", help="The run to test against.  [default: the first]")
@option("--explain", metavar="TOPIC", help="Show one topic's calculation, step by step.")
@option("--documents", type=click.IntRange(min=1), help="The collection's size, for TN and such.")
@option("-l", "--relevance-level", type=click.FloatRange(min=0), help="The lowest relevant grade.")
@option("--judged-only", is_flag=True, help="Drop unjudged documents from the rankings.")
@option("--order-by", type=ORDER, help="What ranks a run.  [default: score, the highest first]")
@option("--test", default="t", help="t, randomisation or wilcoxon.")
@option("--correction", default="holm", help="holm, bonferroni, benjamini-hochberg or none.")
@option("--pairs", default="baseline", help="Which pairs of runs to test: baseline or all.")
@option("--alpha", default=0.05, help="The significance level.")
@option("--permutations", default=10_000, help="For the randomisation test and the verdict.")
@option("--seed", type=click.IntRange(min=0), default=0, help="For the permutations.")
def evaluate(
    judgments: str,
    runs: tuple[Path, ...],
    measures: tuple[str, ...],
    per_topic: bool,
    as_json: bool,
    as_csv: bool,
    out: Path | None,
    baseline: str | None,
    explain: str | None,
    documents: int | None,
    relevance_level: float | None,
    judged_only: bool,
    order_by: str | None,
    **statistics: Any,
) -> None:
    """Score and compare runs that any engine made.

    JUDGMENTS is a file of them, or a collection. A folder among the RUNS makes a leaderboard, in
    which a run that cannot be scored gets a row with its error. The exit status is then 1.
    """
    if as_json + as_csv + (explain is not None) > 1:
        raise InputError("Each of --explain, --json and --csv is the whole output, so give one.")
    with prints_diverted():
        chosen = parse_measures(measures or DEFAULT_MEASURES, Path(), relevance_level, judged_only)
        given = (judgments, runs, chosen, documents, baseline, Statistics(**statistics), order_by)
        is_class = as_csv or any(run.is_dir() for run in runs)
        scored: Leaderboard | Results = leaderboard(*given) if is_class else compare(*given)
        results = scored.results if isinstance(scored, Leaderboard) else scored
        terminal.warn(scored.warnings)
        if out and results:
            files = scored.files if isinstance(scored, Leaderboard) else runs
            write_results(results, out, runs=False, inputs=[Path(judgments), *files])
            terminal.note(f"Wrote {out / 'report.html'}")
        content = scored.to_json() if as_json else None
    if as_json:
        print(json.dumps(content))
    elif explain is not None and results:
        terminal.show_working(results, explain)
    elif isinstance(scored, Leaderboard):
        _show_leaderboard(scored, per_topic, as_csv)
    else:
        terminal.show_results(scored, per_topic)
    if isinstance(scored, Leaderboard) and scored.failed:
        names = [entry.name for entry in scored.failed]
        terminal.note(f"{counted(len(names), 'run')} could not be scored: {some(names)}.")
        sys.exit(1)


def _show_leaderboard(board: Leaderboard, per_topic: bool, as_csv: bool) -> None:
    by_topic = tables.per_topic(board.results) if per_topic and board.results else None
    if as_csv:
        terminal.say((by_topic or board.table()).csv().replace("\r\n", "\n").rstrip())
        return
    terminal.say(board.heading)
    if by_topic:
        terminal.show(by_topic)
    terminal.show(board.table())


@click.command("trec-eval")
@argument("qrels", type=PATH)
@argument("results", type=PATH)
@option("-m", "measures", multiple=True, default=["official"], help="Such as map or P.5,10.")
@option("-q", "per_topic", is_flag=True, help="Also show each topic.")
@option("-c", "complete", is_flag=True, help="Score the topics that the run lacks as 0.")
@option("-l", "level", type=click.IntRange(min=0), default=1, help="The lowest relevant grade.")
@option("-M", "depth", type=POSITIVE, help="Cut each ranking at this depth.")
@option("-J", "judged_only", is_flag=True, help="Drop unjudged documents from the rankings.")
@option("-n", "no_summary", is_flag=True, help="Leave out the figures for all topics.")
@option("-N", "collection_size", default=0, help="The collection's size, for utility.")
@option("-Z", "z_scores", hidden=True)
@option("-R", "qrels_format", default="qrels", hidden=True)
def trec_eval(no_summary: bool, z_scores: str | None, qrels_format: str, **options: Any) -> None:
    """Score a run as trec_eval 9 does, with its flags."""
    if z_scores or qrels_format != "qrels":
        raise InputError("trec_eval's z-score and preference measures are unsupported.")
    sys.stdout.writelines(
        f"{line}\n" for line in output.trec_eval(summary=not no_summary, **options)
    )
