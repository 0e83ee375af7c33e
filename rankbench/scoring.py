"""The commands that score systems: `run`, `eval` and `trec-eval`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from engine.errors import InputError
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
    terminal.note(f"Wrote {out if no_report else out / 'report.html'}")
    for complaint in results.unmet:
        terminal.note(f"Expectation not met: {complaint}")
    if results.unmet:
        raise Exit(1)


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
    baseline: Annotated[
        str | None, Option(help="The run to test against. Default: the first.")
    ] = None,
    explain: Annotated[
        str | None, Option(metavar="TOPIC", help="Show one topic's calculation.")
    ] = None,
    relevance_level: Annotated[
        float | None, Option("-l", "--relevance-level", min=0, help="The lowest relevant grade.")
    ] = None,
    judged_only: Annotated[
        bool, Option("--judged-only", help="Drop unjudged documents first.")
    ] = False,
    test: Annotated[str, Option(help="t, randomisation or wilcoxon.")] = "t",
    correction: Annotated[
        str, Option(help="holm, bonferroni, benjamini-hochberg or none.")
    ] = "holm",
    all_pairs: Annotated[bool, Option("--all-pairs", help="Test every pair of runs.")] = False,
    alpha: Annotated[float, Option(help="The significance level.")] = 0.05,
    permutations: Annotated[int, Option(help="For randomisation and the verdict.")] = 10_000,
    seed: Annotated[int, Option(min=0, help="For the permutations.")] = 0,
) -> None:
    """Score and compare runs that any engine made."""
    from evaluation import Statistics, compare
    from evaluation.measures.names import DEFAULT_MEASURES, parse_measures

    chosen = parse_measures(measures or DEFAULT_MEASURES, Path(), relevance_level, judged_only)
    statistics = Statistics(
        test, correction, "all" if all_pairs else "baseline", alpha, permutations, seed
    )
    results = compare(judgments, runs, chosen, documents, baseline, statistics)
    terminal.warn(results.warnings)
    if out:
        from evaluation.report.folder import write_results

        write_results(results, out, runs=False)
        terminal.note(f"Wrote {out / 'report.html'}")
    if explain is not None:
        terminal.show_working(results, explain)
    elif as_json:
        print(json.dumps(results.to_json()))
    else:
        terminal.show_results(results, per_topic)


def trec_eval(
    qrels: Annotated[Path, Argument(help="The judgments.")],
    results: Annotated[Path, Argument(help="The run.")],
    measures: Annotated[
        list[str] | None,
        Option("-m", "--measure", help="Such as map, P.5,10 or all_trec. Repeatable."),
    ] = None,
    per_topic: Annotated[
        bool, Option("-q", "--query_eval_wanted", help="Also show each topic.")
    ] = False,
    complete: Annotated[
        bool, Option("-c", "--complete_rel_info_wanted", help="Score missing topics as 0.")
    ] = False,
    level: Annotated[
        int, Option("-l", "--level_for_rel", min=0, help="The lowest relevant grade.")
    ] = 1,
    depth: Annotated[
        int | None, Option("-M", "--Max_retrieved_per_topic", min=1, help="Cut each ranking here.")
    ] = None,
    judged_only: Annotated[
        bool, Option("-J", "--Judged_docs_only", help="Drop unjudged documents.")
    ] = False,
    no_summary: Annotated[bool, Option("-n", "--nosummary", help="Leave out the means.")] = False,
    documents: Annotated[int, Option("-N", "--Number_docs_in_coll", help="For utility.")] = 0,
    z_scores: Annotated[str | None, Option("-Z", "--Zscore", hidden=True)] = None,
    qrels_format: Annotated[str, Option("-R", "--Rel_info_format", hidden=True)] = "qrels",
) -> None:
    """Score a run with the flags, measures and output of trec_eval 9."""
    from evaluation.trec_eval import output

    if z_scores or qrels_format != "qrels":
        raise InputError(
            "trec_eval's z-score and preference measures are unsupported in rankbench."
        )
    lines = output.trec_eval(
        qrels,
        results,
        measures or ["official"],
        per_topic=per_topic,
        summary=not no_summary,
        complete=complete,
        level=level,
        depth=depth,
        judged_only=judged_only,
        collection_size=documents,
    )
    print(*lines, sep="\n", end="\n" if lines else "")
