"""The output folder. It replaces only files that its own `results.json` lists."""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from engine.cache import cache_lock
from engine.errors import InputError
from evaluation.data.runs import write_run
from evaluation.report.file_names import file_names
from evaluation.report.winner import winner_files
from evaluation.results import Results

MANIFEST = "results.json"


def write_results(results: Results, out: Path, report: bool = True, runs: bool = True) -> None:
    """Everything is written aside first, so that a failure leaves earlier results whole."""
    _earlier_files(out)
    out.mkdir(parents=True, exist_ok=True)
    with _aside(out) as aside:
        earlier = _earlier_files(out)
        if runs:
            (aside / "runs").mkdir()
            for system, file in _run_files(results.systems).items():
                write_run(results.systems[system].run, aside / file, system)
            for file, content in winner_files(results, out).items():
                (aside / file).write_bytes(content)
        if report:
            from evaluation.report.files import report_files  # Matplotlib is slow to import

            for file, content in report_files(results):
                (aside / file).parent.mkdir(exist_ok=True)
                (aside / file).write_bytes(content)
        written = sorted(path.relative_to(aside).as_posix() for path in aside.rglob("*.*"))
        _refuse_to_overwrite(out, set(written) - earlier)
        manifest = json.dumps(results.to_json() | {"files": written}, indent=1, default=str)
        (aside / MANIFEST).write_text(manifest + "\n", encoding="utf-8")
        for file in earlier - set(written):
            (out / file).unlink(missing_ok=True)
        # The list goes first: after a crash, the next run still knows every file as its own.
        for file in [MANIFEST, *written]:
            (out / file).parent.mkdir(exist_ok=True)
            (aside / file).replace(out / file)


@contextmanager
def _aside(out: Path) -> Iterator[Path]:
    """An empty folder within `out`, for one writer at a time."""
    aside = out / ".rankbench-unfinished"
    with cache_lock("out", str(out.resolve())):
        shutil.rmtree(aside, ignore_errors=True)  # left by a run that was killed
        aside.mkdir()
        try:
            yield aside
        finally:
            shutil.rmtree(aside, ignore_errors=True)


def check_writable(out: Path, systems: Iterable[str]) -> None:
    """Refuses before the work, and not after it, when the main files could not be written."""
    _refuse_to_overwrite(
        out, {"report.html", "winner.yaml", *_run_files(systems).values()} - _earlier_files(out)
    )


def _run_files(systems: Iterable[str]) -> dict[str, str]:
    return {system: f"runs/{stem}.run" for system, stem in file_names(systems).items()}


def _earlier_files(out: Path) -> set[str]:
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Name a folder with --out.")
    if not (out / MANIFEST).exists():
        return set()
    try:
        earlier = json.loads((out / MANIFEST).read_bytes())
        files = set(earlier["files"]) if earlier["format"] and earlier["systems"] else set()
        return {file for file in files if (out / file).resolve().is_relative_to(out.resolve())}
    except (ValueError, KeyError, TypeError):
        raise _not_ours(out / MANIFEST) from None


def _refuse_to_overwrite(out: Path, files: set[str]) -> None:
    for file in sorted(files):
        if (out / file).exists():
            raise _not_ours(out / file)


def _not_ours(path: Path) -> InputError:
    return InputError(f"rankbench did not write {path} and will not replace it. Use another --out.")
