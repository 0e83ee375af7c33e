"""The commands that score systems: `run` and `eval`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rankbench import terminal


def run(
    config: Annotated[
        Path | None, Argument(help="The experiment's YAML file. Default: the quick start.")
    ] = None,
    collection: Annotated[
        str | None, Option(help="A collection's name or file, in place of the config's.")
    ] = None,
    out: Annotated[
        Path | None, Option(help="The folder to write to. Default: results/<config's name>.")
    ] = None,
    no_report: Annotated[
        bool, Option("--no-report", help="Write only the runs and results.json.")
    ] = False,
    jobs: Annotated[int | None, Option(min=1, help="Threads to rank with. Default: all.")] = None,
) -> None:
    """Run an experiment: score every system in a config, and name the winner."""
    from evaluation import run_experiment
    from evaluation.experiment.bundled import QUICK_START

    config = config or QUICK_START
    on_collection = f"-{Path(collection).stem}" if collection else ""
    out = out or Path("results", config.stem + on_collection)
    with terminal.progress() as progress:
        results = run_experiment(config, collection, out, not no_report, jobs, progress)
    terminal.warn(results.warnings)
    terminal.show_results(results)
    terminal.note(f"Wrote {out}")


def evaluate(
    judgments: Annotated[Path, Argument(help="The judgments (qrels).")],
    runs: Annotated[list[Path], Argument(help="One or more runs in TREC's format.")],
    measures: Annotated[
        list[str] | None,
        Option("-m", "--measure", help="Repeatable. Default: AP, nDCG@10, P@10."),
    ] = None,
    per_topic: Annotated[bool, Option("--per-topic", help="Also show each topic.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print what results.json holds.")] = False,
    out: Annotated[Path | None, Option(help="A folder to write the report to.")] = None,
    documents: Annotated[
        int | None, Option(min=1, help="The collection's size, for TN, Accuracy and Fallout.")
    ] = None,
) -> None:
    """Score runs that any engine made."""
    from evaluation import compare
    from evaluation.measures.names import DEFAULT_MEASURES

    results = compare(judgments, runs, measures or DEFAULT_MEASURES, documents)
    terminal.warn(results.warnings)
    if out:
        from evaluation.report.folder import write_results

        write_results(results, out, runs=False)
        terminal.note(f"Wrote {out}")
    if as_json:
        print(json.dumps(results.to_json()))
    else:
        terminal.show_results(results, per_topic)
