"""Ranks a class's runs. One that cannot be scored gets a row with its error."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from engine.formats.listing import files_on_disk, is_hidden
from engine.index.run import Run
from engine.support.errors import InputError, counted, some
from engine.text.matching import padding_matches, trec_list
from evaluation.data.runs import read_run
from evaluation.experiment.comparison import name_of_baseline
from evaluation.experiment.grading import Grading
from evaluation.measures.contract import Measure
from evaluation.measures.names import DEFAULT_MEASURES, parse_measures, rating_first
from evaluation.report import tables
from evaluation.report.table import Cell, Number, Table
from evaluation.results.results import Results
from evaluation.scoring.frames import Tabular
from evaluation.scoring.standings import SystemResult
from evaluation.statistics.settings import Statistics


@dataclass(frozen=True)
class Entry:
    name: str
    rank: int | None = None
    """On the first measure; equal figures share one. None for a run that has an error."""
    mean: dict[str, float] = field(default_factory=dict)
    identical_to: list[str] = field(default_factory=list)
    """The runs with the same documents in the same order for every judged topic."""
    warnings: list[str] = field(default_factory=list)
    error: str | None = None


@dataclass(frozen=True, repr=False)
class Leaderboard(Tabular):
    entries: list[Entry]
    """By rank, and then those that have errors."""
    measures: list[Measure]
    results: Results | None
    """Of the runs that could be scored, if any could."""
    warnings: list[str]
    """Those that are about no single run."""
    files: list[Path]
    has_baseline: bool = False
    """Whether one was chosen. Tests against whoever comes first in the alphabet are not shown."""

    @property
    def failed(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.error]

    @property
    def heading(self) -> str:
        errors = f", {len(self.failed):,} with an error" if self.failed else ""
        runs = counted(len(self.entries), "run") + errors
        return f"{self.results.heading}, {runs}" if self.results else runs

    def table(self) -> Table:
        """It has `csv()`, `markdown()` and `latex()`."""
        results = self.results
        columns = [tables.column(results, each) if results else {} for each in self.measures]
        rows: list[list[Cell]] = []
        for entry in self.entries:
            figures: list[Cell] = [""] * len(columns)
            if entry.rank:
                cells = [column[entry.name] for column in columns]
                figures = [c if self.has_baseline else Number(c.value, c.text) for c in cells]
            rank = Number(entry.rank, str(entry.rank)) if entry.rank else ""
            rows.append([rank, entry.name, *figures, _note(entry)])
        notes = []
        if results:
            notes = [tables.legend(results) if self.has_baseline else "", results.subject.notice]
        header = ["Rank", "Run", *map(str, self.measures), "Note"]
        return Table(header, rows, " ".join(filter(None, notes)))

    def to_json(self) -> dict[str, Any]:
        comparison = self.results.to_json() if self.results else {"warnings": self.warnings}
        return comparison | {"leaderboard": list(map(asdict, self.entries))}

    def to_frame(self) -> pl.DataFrame:
        """A row per run: rank, run, a column per measure, identical_to and error."""
        names = list(map(str, self.measures))
        schema = {"rank": pl.Int64, "run": pl.String, **dict.fromkeys(names, pl.Float64)}
        rows = [
            (each.rank, each.name, *map(each.mean.get, names), each.identical_to, each.error)
            for each in self.entries
        ]
        columns: Any = schema | {"identical_to": pl.List(pl.String), "error": pl.String}
        return pl.DataFrame(rows, columns, orient="row")

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()

    def __repr__(self) -> str:
        return f"Leaderboard({self.heading})"


def _note(entry: Entry) -> str:
    if entry.error:
        return f"Error: {' '.join(entry.error.split())}"
    notes = [f"Identical to {some(entry.identical_to)}."] if entry.identical_to else []
    notes += [f"It {warning.removeprefix(f'{entry.name} ')}" for warning in entry.warnings]
    return " ".join(notes)


def leaderboard(
    judgments: Any,
    runs: str | PathLike[str] | Sequence[str | PathLike[str]],
    measures: Iterable[str | Measure] | str = DEFAULT_MEASURES,
    documents: int | None = None,
    baseline: str | PathLike[str] | None = None,
    statistics: Statistics | None = None,
    order_by: str | None = None,
) -> Leaderboard:
    """As `compare`, for every file in some folders, at any depth, and any further files."""
    chosen = rating_first(parse_measures(measures))
    if chosen[0].descriptive:
        raise InputError(f"{chosen[0]} does not rate a run, so it cannot rank them. Add AP, say.")
    grading = Grading.of(judgments, documents)
    warnings = list(grading.warnings)
    paths = list(map(Path, [runs] if isinstance(runs, str | PathLike) else runs))
    files = _files_in(paths, judgments, warnings)
    if baseline and str(baseline) not in files and Path(baseline).is_file():
        files = _files_in([*paths, Path(baseline)], judgments, [])
    baseline_name = name_of_baseline(baseline, files) if baseline else None

    systems: dict[str, SystemResult] = {}
    problems: dict[str, list[str]] = {}
    errors: dict[str, str] = {}
    for name, path in files.items():
        try:
            systems[name], problems[name] = grading.scored(_submitted(path, order_by), name, chosen)
        except (InputError, OSError) as error:
            if name == baseline_name:
                raise InputError(f"The baseline cannot be scored. {error}") from None
            errors[name] = str(error)

    entries, results = [], None
    if systems:
        every_warning = [*warnings, *(each for own in problems.values() for each in own)]
        every_warning += [f"{name} is not scored. {error}" for name, error in errors.items()]
        first = baseline_name or next(iter(systems))
        results = grading.results(chosen, systems, first, statistics, every_warning)
        entries = _ranked(results, problems)
    entries += [Entry(name, error=error) for name, error in errors.items()]
    return Leaderboard(entries, chosen, results, warnings, list(files.values()), bool(baseline))


def _files_in(paths: Sequence[Path], judgments: Any, warnings: list[str]) -> dict[str, Path]:
    """By their paths within their folders, or by their whole paths where those are the same."""
    judgments_file = Path(judgments).resolve() if isinstance(judgments, str | PathLike) else None
    found: dict[Path, str] = {}

    def skip(reason: str) -> None:
        warnings.append(f"Left out {reason}")

    for path in paths:
        if not path.is_dir():
            if not any(path.resolve() == each.resolve() for each in found):
                found[path] = path.name
            continue
        for file in files_on_disk(path, "utf-8", skip):
            if file.path.resolve() == judgments_file:
                skip(f"{file}: the judgments.")
            else:
                found[file.path] = file.path.relative_to(path).as_posix()
        for inner in sorted(path.iterdir()):
            if inner.is_dir() and not is_hidden(inner.relative_to(path)) and _is_empty(inner):
                found[inner] = inner.name  # whoever handed nothing in still gets a row
    if not found:
        raise InputError("Give at least one run.")
    names = list(found.values())
    return {name if names.count(name) == 1 else str(path): path for path, name in found.items()}


def _is_empty(folder: Path) -> bool:
    """Whether it holds only hidden files and other such folders."""
    shown = (path for path in folder.rglob("*") if not is_hidden(path.relative_to(folder)))
    return all(path.is_dir() and not path.is_symlink() for path in shown)


def _submitted(path: Path, order_by: str | None) -> Run:
    if path.is_dir():
        raise InputError(f"{path} is an empty folder.")
    if not len(run := read_run(path, order_by)):
        raise InputError(f"{path} has no results.")
    return run


def _ranked(results: Results, problems: Mapping[str, list[str]]) -> list[Entry]:
    digests = {name: _digest(run, results.topics) for name, run in results.runs.items()}
    names_with = defaultdict(list)
    for name, digest in digests.items():
        names_with[digest].append(name)
    entries = []
    first_with: dict[float, int] = {}
    for place, name in enumerate(results.ranking, 1):
        mean = results.systems[name].scores.mean
        rank = first_with.setdefault(round(mean[str(results.measures[0])], 12), place)
        twins = [other for other in names_with[digests[name]] if other != name]
        entries.append(Entry(name, rank, mean, twins, problems[name]))
    return entries


def _digest(run: Run, judged: list[str]) -> str:
    """Of its rankings alone, so that other scores, tags or an order of lines hide no copy."""
    topics = trec_list(run.topics)
    padded = padding_matches(topics, judged)
    number_of = {padded.get(topic, topic): number for number, topic in enumerate(topics)}
    hashes, digest = run.ids.hash().to_numpy()[run.documents], hashlib.sha256()
    for topic in judged:
        if (number := number_of.get(topic)) is not None:
            digest.update(hashes[run.starts[number] : run.starts[number + 1]].data)
        digest.update(b"\0")
    return digest.hexdigest()
