"""The output folder. It replaces only files that are still as its own `results.json` lists them."""

import json
import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

from engine.support.cache import cache_lock
from engine.support.disk import writing_to
from engine.support.errors import InputError
from engine.support.hashes import file_hash
from evaluation.data.runs import write_run
from evaluation.report.file_names import file_names
from evaluation.results.results import FORMAT_VERSION, Results
from evaluation.results.winner import WINNER, is_winner_file, winner_files
from evaluation.scoring.contest import Contest
lazy from evaluation.results.preview import Preview
lazy from evaluation.results.report_files import report_files
lazy from evaluation.results.suite import Suite

MANIFEST = "results.json"
_ASIDE = ".rankbench-unfinished"


def write_results(
    results: Results | Preview | Suite,
    out: Path,
    report: bool = True,
    runs: bool = True,
    inputs: Collection[Path] = (),
    winner: bool = True,
) -> None:
    """Everything is written aside first, so that a failure leaves earlier results whole.

    `inputs` are never replaced or removed, even if an earlier experiment wrote them. Without
    `winner`, as after a failed expectation, the earlier one stays. Without `runs`, as for runs that
    were made elsewhere, the folder must not be an experiment's.
    """
    with cache_lock("out", str(out.resolve())), _writing_to(out):
        earlier = own_files(out, inputs)
        if not runs:
            _refuse_an_experiments_folder(out)
        out.mkdir(parents=True, exist_ok=True)
        with _aside(out) as aside:
            _write_files(results, aside, out, report, runs, winner)
            paths = sorted(path for path in aside.rglob("*") if path.is_file())
            written = {path.relative_to(aside).as_posix(): file_hash(path) for path in paths}
            refuse_to_overwrite(out, written.keys() - earlier.keys())
            kept = {}
            if not winner:
                kept = {file: hash for file, hash in earlier.items() if is_winner_file(file)}
            manifest = json.dumps(
                results.to_json() | {"files": kept | written}, indent=1, default=str
            )
            # Renamed, since a list that a full disk cut short would keep the folder aside.
            (aside / "draft").write_text(manifest + "\n", encoding="utf-8")
            (aside / "draft").replace(aside / MANIFEST)
            for file in earlier.keys() - written.keys() - kept.keys():
                (out / file).unlink()
            for file in [*written, MANIFEST]:
                (out / file).parent.mkdir(exist_ok=True)
                (aside / file).replace(out / file)


def _writing_to(out: Path) -> AbstractContextManager[None]:
    return writing_to(out, "the output folder", "use another --out")


def _write_files(
    results: Results | Preview | Suite,
    aside: Path,
    out: Path,
    report: bool,
    runs: bool,
    winner: bool,
) -> None:
    by_system = getattr(results, "runs", {}) if runs else {}
    for system, file in run_files(by_system).items():
        (aside / file).parent.mkdir(exist_ok=True)
        write_run(by_system[system], aside / file, system)
    files = {}
    if runs and winner and (config := results.winner_config):
        files = winner_files(
            config, out, isinstance(results, Contest) and results.is_model_labelled
        )
    if report:
        files |= dict(report_files(results))
    for file, content in files.items():
        (aside / file).parent.mkdir(exist_ok=True)
        (aside / file).write_bytes(content)


@contextmanager
def _aside(out: Path) -> Iterator[Path]:
    aside = out / _ASIDE
    shutil.rmtree(aside, ignore_errors=True)  # left by a run that was killed
    aside.mkdir()
    try:
        yield aside
    finally:
        # While its list is there, some files may have moved, and the next run must know them.
        if not (aside / MANIFEST).exists():
            shutil.rmtree(aside, ignore_errors=True)


def check_writable(
    out: Path, systems: Iterable[str], inputs: Collection[Path], report: bool
) -> None:
    """Refuses before the work, and not after it, when the main files could not be written."""
    main_files = {WINNER, *run_files(systems).values()}
    if report:
        main_files |= {"report.html", "tables/per-topic.csv"}
        _refuse_unless_folder(out / "plots")
    _check_files(out, main_files, inputs)


def check_suite_writable(out: Path, inputs: Collection[Path], report: bool) -> None:
    _check_files(
        out, {WINNER, "report.html", "tables/combined.csv"} if report else {WINNER}, inputs
    )


def _check_files(out: Path, files: set[str], inputs: Collection[Path]) -> None:
    with cache_lock("out", str(out.resolve())), _writing_to(out):
        refuse_to_overwrite(out, files - own_files(out, inputs).keys())


def run_files(systems: Iterable[str]) -> dict[str, str]:
    return {system: f"runs/{stem}.run" for system, stem in file_names(systems).items()}


def own_files(out: Path, inputs: Collection[Path]) -> dict[str, str]:
    """The files that rankbench wrote and nobody has changed, with their hashes."""
    for folder in (out, *out.parents):
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file. Name a folder with --out.")
    listed = []
    if os.path.lexists(out / MANIFEST):
        listed += _manifest(out / MANIFEST)["files"].items()
    with suppress(InputError, OSError):
        listed += _manifest(out / _ASIDE / MANIFEST)["files"].items()
    spared = {path.resolve() for path in inputs}

    def is_ours(path: Path, hash: str) -> bool:
        return (
            path.is_relative_to(out.resolve())
            and path not in spared
            and path.is_file()
            and file_hash(path) == hash
        )

    return {file: hash for file, hash in listed if is_ours((out / file).resolve(), hash)}


def read_manifest(file: Path) -> dict[str, Any] | None:
    """None unless it is ours, which is known by its format, its winner and its list of files."""
    content = None
    if file.is_file():
        with suppress(ValueError):
            content = json.loads(file.read_bytes())
    is_ours = (
        isinstance(content, dict)
        and content.get("format") == FORMAT_VERSION
        and "winner" in content
        and isinstance(content.get("files"), dict)
    )
    return content if is_ours else None


def _manifest(file: Path) -> dict[str, Any]:
    if (content := read_manifest(file)) is None:
        raise _not_ours(file)
    return content


def _refuse_an_experiments_folder(out: Path) -> None:
    if not (out / MANIFEST).exists():
        return
    manifest = _manifest(out / MANIFEST)
    # Only a comparison of finished runs has a provenance with no config in it.
    is_comparison = "provenance" in manifest and "config" not in manifest["provenance"]
    if not is_comparison or any(file.startswith("runs/") for file in manifest["files"]):
        raise InputError(
            f"{out} holds an experiment's results, and its runs and winner would no longer match "
            f"its report. Use another --out, such as {out / 'eval'}."
        )


def refuse_to_overwrite(out: Path, files: Iterable[str]) -> None:
    for file in sorted(files):
        _refuse_unless_folder((out / file).parent)
        if os.path.lexists(out / file):
            raise _not_ours(out / file)


def _refuse_unless_folder(path: Path) -> None:
    if os.path.lexists(path) and not path.is_dir():
        raise _not_ours(path)


def _not_ours(path: Path) -> InputError:
    return InputError(
        f"{path} is in use, was edited, or is a file that rankbench did not write, so it will not "
        "be replaced. Move it, or use another --out."
    )
