"""The `run` command."""

import sys
from collections.abc import Mapping
from pathlib import Path

import click
from click import argument, option

from rankbench import terminal
from rankbench.options import PATH, POSITIVE, SCHEDULER, chosen_config
lazy from engine.support.cache import cache_is_temporary
lazy from evaluation import run_experiment
lazy from evaluation.collection.bundled import DEFAULT_CONFIG
lazy from evaluation.report.file_names import file_names
lazy from evaluation.results.preview import Preview
lazy from evaluation.results.results import Results
lazy from evaluation.results.suite import Suite
lazy from evaluation.results.winner import WINNER


@click.command()
@argument("config", type=PATH, required=False)
@option("--collection", help="A collection's name or file, in place of the config's.")
@option("--out", type=PATH, help="The folder to write to.  [default: results/<config's name>]")
@option(
    "--against", type=PATH, metavar="FOLDER", help="Earlier results; exit 1 on a significant loss."
)
@option("--no-report", is_flag=True, help="Write only the runs and results.json.")
@option("--details", is_flag=True, help="Also print the tests, the tuning and the costs.")
@option("--jobs", type=POSITIVE, help="Threads to work with.  [default: one per core]")
@SCHEDULER
def run(
    config: Path | None,
    collection: str | None,
    out: Path | None,
    against: Path | None,
    no_report: bool,
    details: bool,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Run an experiment, and name the winner.

    CONFIG is a YAML file: by default rankbench.yaml if there is one, and else the quick start.
    """
    config = chosen_config(config)
    on_collection = f"-{Path(collection).stem.replace(':', '-')}" if collection else ""
    out = out or Path("results", _experiment_name(config) + on_collection)
    with terminal.progress() as progress:
        results = run_experiment(
            config, collection, out, not no_report, jobs, progress, scheduler, against
        )
    terminal.warn(results.warnings)
    if cache_is_temporary():
        terminal.warn(["There is no home folder for the cache. Set RANKBENCH_CACHE to keep one."])
    if details:
        terminal.show_results(results)
    else:
        terminal.show_summary(results)
    if results.against and results.against.is_kept:
        terminal.note(f"Wrote nothing, so as to keep {against}. For a report, give another --out.")
        _note_unmet(results)
        sys.exit(1)
    terminal.note(f"Wrote {report if (report := out / 'report.html').exists() else out}")
    if not results.passed:
        _note_unmet(results)
        _note_winners_kept(results, out)
        sys.exit(1)


def _note_unmet(results: Results | Preview | Suite) -> None:
    for complaint in results.unmet:
        terminal.note(f"Expectation not met: {complaint}")


def _note_winners_kept(results: Results | Preview | Suite, out: Path) -> None:
    files = [out / WINNER]
    if isinstance(results, Mapping):
        stems = file_names(results)
        failed = (name for name in results if results[name].unmet)
        files += [out / stems[name] / WINNER for name in failed]
    reason = "an expectation was not met" if results.unmet else "a system got worse"
    for file in files:
        if file.exists():
            terminal.note(f"Kept the earlier {file}, since {reason}.")
        else:
            terminal.note(f"Did not write {file}, since {reason}.")


def _experiment_name(config: Path) -> str:
    """Each folder's default config has the same name, so the folder's name tells them apart."""
    return (config.name == DEFAULT_CONFIG and config.parent.name.strip(".")) or config.stem
