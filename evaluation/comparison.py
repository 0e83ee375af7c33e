"""Compares runs that any engine made."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from evaluation.data.judgments import Judgments
from evaluation.data.runs import as_run
from evaluation.judge import Judge
from evaluation.measures.contract import Measure
from evaluation.measures.names import DEFAULT_MEASURES, parse_measures
from evaluation.results import Results, SystemResult
from evaluation.scores import Scores


def compare(
    judgments: Any,
    runs: Mapping[str, Any] | Sequence[str | PathLike[str]],
    measures: Iterable[str | Measure] | str = DEFAULT_MEASURES,
    documents: int | None = None,
) -> Results:
    """Scores several runs, given as paths or by name. The arguments are as for `evaluate`."""
    chosen = parse_measures(measures)
    judge = Judge(Judgments.of(judgments), documents)
    systems, warnings = {}, []
    for name, given in (runs if isinstance(runs, Mapping) else named_by_file(runs)).items():
        run = as_run(given)
        rankings, problems = judge.rankings(run, name)
        systems[name] = SystemResult(run, rankings, Scores(rankings, chosen))
        warnings += problems
    title = Path(judgments).name if isinstance(judgments, str | PathLike) else ""
    return Results(chosen, systems, title, warnings=warnings)


def named_by_file(paths: Sequence[str | PathLike[str]]) -> dict[str, Path]:
    """Runs go by their file names, or by their paths where the names are the same."""
    files = list(dict.fromkeys(map(Path, paths)))
    names = [file.name for file in files]
    return {file.name if names.count(file.name) == 1 else str(file): file for file in files}
