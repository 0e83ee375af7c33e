"""The output folder. It replaces only files that are still as its own `results.json` lists them."""

import json
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from engine.cache import cache_lock
from engine.errors import InputError
from engine.hashes import file_hash
from evaluation.data.runs import write_run
from evaluation.report.file_names import file_names
from evaluation.report.winner import winner_files
from evaluation.results import Results

if TYPE_CHECKING:
    from evaluation.judging.preview import Preview
    from evaluation.suite import Suite

MANIFEST = "results.json"
_ASIDE = ".rankbench-unfinished"


def write_results(
    results: "Results | Preview | Suite",
    out: Path,
    report: bool = True,
    runs: bool = True,
    inputs: Collection[Path] = (),
) -> None:
    """Everything is written aside first, so that a failure leaves earlier results whole.

    `inputs` are never replaced or removed, even if an earlier experiment wrote them.
    """
    with cache_lock("out", str(out.resolve())):
        earlier = _own_files(out, inputs)
        out.mkdir(parents=True, exist_ok=True)
        with _aside(out) as aside:
            _write_files(results, aside, out, report, runs)
            paths = sorted(path for path in aside.rglob("*") if path.is_file())
            written = {path.relative_to(aside).as_posix(): file_hash(path) for path in paths}
            _refuse_to_overwrite(out, written.keys() - earlier.keys())
            kept = (
                {}
                if runs
                else {f: hash for f, hash in earlier.items() if f.startswith(("runs/", "winner"))}
            )
            manifest = json.dumps(
                results.to_json() | {"files": kept | written}, indent=1, default=str
            )
            (aside / MANIFEST).write_text(manifest + "\n", encoding="utf-8")
            for file in earlier.keys() - written.keys() - kept.keys():
                (out / file).unlink()
            for file in [*written, MANIFEST]:
                (out / file).parent.mkdir(exist_ok=True)
                (aside / file).replace(out / file)


def _write_files(
    results: "Results | Preview | Suite", aside: Path, out: Path, report: bool, runs: bool
) -> None:
    by_system = getattr(results, "runs", {}) if runs else {}
    for system, file in _run_files(by_system).items():
        (aside / file).parent.mkdir(exist_ok=True)
        write_run(by_system[system], aside / file, system)
    files = winner_files(results, out) if runs and isinstance(results, Results) else {}
    if report:
        from evaluation.report.files import report_files  # Matplotlib is slow to import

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


def check_writable(out: Path, systems: Iterable[str], inputs: Collection[Path]) -> None:
    """Refuses before the work, and not after it, when the main files could not be written."""
    main_files = {"report.html", "winner.yaml", *_run_files(systems).values()}
    with cache_lock("out", str(out.resolve())):
        _refuse_to_overwrite(out, main_files - _own_files(out, inputs).keys())


def _run_files(systems: Iterable[str]) -> dict[str, str]:
    return {system: f"runs/{stem}.run" for system, stem in file_names(systems).items()}


def _own_files(out: Path, inputs: Collection[Path]) -> dict[str, str]:
    """The files that rankbench wrote and nobody has changed, with their hashes."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Name a folder with --out.")
    listed = list(_listed(out / MANIFEST)) if (out / MANIFEST).exists() else []
    with suppress(InputError, OSError):
        listed += _listed(out / _ASIDE / MANIFEST)
    spared = {path.resolve() for path in inputs}

    def is_ours(path: Path, hash: str) -> bool:
        return (
            path.is_relative_to(out.resolve())
            and path not in spared
            and path.is_file()
            and file_hash(path) == hash
        )

    return {file: hash for file, hash in listed if is_ours((out / file).resolve(), hash)}


def _listed(manifest: Path) -> Iterable[tuple[str, str]]:
    try:
        content = json.loads(manifest.read_bytes())
        return dict(content["files"]).items() if content["format"] else ()
    except (ValueError, KeyError, TypeError):
        raise _not_ours(manifest) from None


def _refuse_to_overwrite(out: Path, files: Iterable[str]) -> None:
    for file in sorted(files):
        if (out / file).exists():
            raise _not_ours(out / file)


def _not_ours(path: Path) -> InputError:
    return InputError(
        f"{path} is in use, was edited, or is a file that rankbench did not write, so it will not "
        "be replaced. Move it, or use another --out."
    )
