"""A saved system: one folder with its config, its index and the files that it names.

A save is written aside. One rename then marks it as whole, and only after that do its parts take
the places of the old ones. If that is interrupted, the next to load or save the folder finishes it.
"""

import json
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from whoosh.util.filelock import try_for
lazy from filelock import FileLock

from engine.search.index import Index
from engine.stages.contract import System
from engine.store import commits, contents
from engine.store.damage import DamageError
from engine.store.sources import Sources
from engine.support.disk import writing_to
from engine.support.errors import InputError
from engine.support.hashes import file_hash
from evaluation.collection.bundled import DEFAULT_CONFIG
from evaluation.results.carried import carry, copy, require_within
from evaluation.results.winner import config_text

FORMAT_VERSION = 1
INDEX, CONFIG = "index", DEFAULT_CONFIG
_FILES = "files"
_MANIFEST = f"{_FILES}/{contents.MARKER}"
"""A folder that has a file of this name is never read for documents."""
_PARTS = (INDEX, _FILES, CONFIG)
_DRAFT, _WHOLE, _LOCK = ".rankbench-draft", ".rankbench-whole", ".rankbench-lock"
_INDEX_FILES = ("MAIN_*", "_MAIN_*", "sources.json*", "files.json*", "*.lock")
"""What later commits may add to an index."""
_HEADING = "# A saved system. Try: rankbench search QUERY --config FOLDER\n"

Version = tuple[int, int]


@dataclass(frozen=True)
class Origin:
    """What a system and its collection were called."""

    system: str = "system"
    collection: str = "documents"
    notice: str = ""


def saved_folder(path: Path) -> Path | None:
    """The saved system that a folder, or the config in it, belongs to."""
    folder = path.parent if path.name == CONFIG else path
    is_saved = (folder / _WHOLE).is_dir() or _manifest(folder) is not None
    return folder if is_saved else None


def _manifest(folder: Path) -> dict[str, Any] | None:
    """None unless the folder has one of ours."""
    content = None
    if (folder / _MANIFEST).is_file():
        with suppress(ValueError):
            content = json.loads((folder / _MANIFEST).read_bytes())
    if not isinstance(content, dict) or "rankbench_saved_format" not in content:
        return None
    if content["rankbench_saved_format"] != FORMAT_VERSION:
        raise InputError(f"A later rankbench saved {folder}. Upgrade rankbench.")
    return content


def version_of(folder: Path) -> Version | None:
    """Changes with each save. None while the parts are moving, or if there is no saved system."""
    if (folder / _WHOLE).exists():
        return None
    try:
        status = (folder / _MANIFEST).stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_mtime_ns


def read_one_save[Read](folder: Path, read: Callable[[Version], Read]) -> Read:
    """Reads again if a save came between, so that no system meets the index of another."""
    while True:
        version = version_of(folder)
        if version is None:
            if saved_folder(folder) is None:
                raise InputError(f"{folder} no longer holds a saved system.")
            with _writing_to(folder), FileLock(folder / _LOCK):
                _move_into_place(folder)
            continue
        try:
            result = read(version)
        except InputError, OSError:
            if version_of(folder) == version:
                raise
        else:
            if version_of(folder) == version:
                return result


def save(
    folder: Path,
    system: System,
    index: Index,
    topics: Mapping[str, str],
    origin: Origin,
    load: Callable[[Path], System],
    replace_documents: bool,
) -> None:
    """`load` gives a folder's system. It is tried on the draft, before anything is replaced."""
    if index.folder is None:
        raise InputError("There are no documents to save. Give the collection `documents`.")
    with _writing_to(folder):
        _require_empty_or_saved(folder)
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / _LOCK), _draft_in(folder) as draft:
            _require_only_ours(folder)
            _copy_index(index, draft)
            _write_system(draft, system, topics, origin)
            _write_manifest(draft, _key_as_first_saved(folder, index))
            require_within(draft, load(draft))
            _flush(draft)
            with _without_writers(folder / INDEX):
                if not replace_documents:
                    _require_no_later_documents(folder, index)
                draft.rename(folder / _WHOLE)
            _move_into_place(folder)


def _writing_to(folder: Path) -> AbstractContextManager[None]:
    return writing_to(folder, "the saved system", "name another folder")


@contextmanager
def _draft_in(folder: Path) -> Iterator[Path]:
    _move_into_place(folder)
    draft = folder / _DRAFT
    shutil.rmtree(draft, ignore_errors=True)  # left by a save that was killed
    (draft / _FILES).mkdir(parents=True)
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _move_into_place(folder: Path) -> None:
    """Safe to repeat after an interruption at any point."""
    whole = folder / _WHOLE
    if not whole.is_dir():
        return
    for part in _PARTS:
        if (whole / part).exists():
            if (folder / part).is_dir():  # a rename replaces a file, but not a folder
                (folder / part).rename(whole / f"old-{part}")
            (whole / part).replace(folder / part)
    whole.rename(folder / _DRAFT)
    shutil.rmtree(folder / _DRAFT, ignore_errors=True)


def _copy_index(index: Index, draft: Path) -> None:
    assert index.folder is not None
    with _without_writers(index.folder):
        copy(index.folder, draft / INDEX)
        # Its record of its sources has relative paths. The draft lies as deep as the index will.
        Sources.read(index.folder).write(draft)
        for record in draft.glob("*.json"):
            record.replace(draft / INDEX / record.name)
    if Index.open(draft / INDEX).key != index.key:
        raise InputError(f"{index.folder} has changed since it was opened. Load the system again.")


@contextmanager
def _without_writers(index: Path) -> Iterator[None]:
    """Waits for a commit that is under way, and keeps others from starting."""
    if not contents.has_commit(index) or not os.access(index, os.W_OK):
        yield
        return
    lock = contents.open_index(index).lock("WRITELOCK")
    if not try_for(lock.acquire, timeout=commits.LOCK_WAIT_SECONDS):
        raise InputError(f"Another program is writing to {index}. Try again later.")
    try:
        yield
    finally:
        lock.release()


def _write_system(draft: Path, system: System, topics: Mapping[str, str], origin: Origin) -> None:
    collection = {"description": origin.collection, "notice": origin.notice}
    if topics:
        collection["topics"] = f"{_FILES}/topics.jsonl"
        lines = [json.dumps({"id": id, "text": text}) + "\n" for id, text in topics.items()]
        (draft / collection["topics"]).write_text("".join(lines), encoding="utf-8")
    config = {"collection": collection, "systems": {origin.system: carry(system, draft / _FILES)}}
    (draft / CONFIG).write_text(_HEADING + config_text(config), encoding="utf-8")


def _key_as_first_saved(folder: Path, index: Index) -> str:
    """An index that stays in its folder still has its updates, which a later save could lose."""
    manifest = _manifest(folder)
    if manifest and index.folder and index.folder.resolve() == (folder / INDEX).resolve():
        return str(manifest["index_key"])
    return index.key


def _write_manifest(draft: Path, index_key: str) -> None:
    manifest = {
        "rankbench_saved_format": FORMAT_VERSION,
        "index_key": index_key,
        "index_files": sorted(path.name for path in (draft / INDEX).iterdir()),
        "files": {name: file_hash(draft / name) for name in _system_files(draft)},
    }
    (draft / _MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")


def _system_files(folder: Path) -> list[str]:
    paths = [folder / CONFIG, folder / _FILES, *sorted((folder / _FILES).rglob("*"))]
    names = [path.relative_to(folder).as_posix() for path in paths if path.is_file()]
    return [name for name in names if name != _MANIFEST]


def _flush(draft: Path) -> None:
    """The old save is about to go, so a power cut must not take the new one too."""
    for path in draft.rglob("*"):
        if path.is_file():
            with path.open("rb+") as file:
                os.fsync(file.fileno())


def _require_empty_or_saved(folder: Path) -> None:
    if not folder.exists() or saved_folder(folder) == folder:
        return
    if not folder.is_dir() or any(path.name not in (_DRAFT, _LOCK) for path in folder.iterdir()):
        raise InputError(f"{folder} is in use and is no saved system. Name a new or empty folder.")


def _require_only_ours(folder: Path) -> None:
    """Of the parts that a save replaces. Anything beside them stays as it is."""
    if (manifest := _manifest(folder)) is None:
        return
    foreign = [
        folder / name
        for name in _system_files(folder)
        if manifest["files"].get(name) != file_hash(folder / name)
    ]
    for path in (folder / INDEX).glob("*"):
        if path.name not in manifest["index_files"] and not any(map(path.match, _INDEX_FILES)):
            foreign.append(path)
    if foreign:
        raise InputError(
            f"{foreign[0]} was edited, or is a file that rankbench did not write, so it will not "
            "be replaced. Move it, or save to another folder."
        )


def _require_no_later_documents(folder: Path, new: Index) -> None:
    """What was committed to the saved index may exist nowhere else."""
    manifest = _manifest(folder)
    if manifest is None or not (folder / INDEX).exists():
        return
    with suppress(DamageError):  # saving again is the cure
        old = Index.open(folder / INDEX)
        if old.key in (manifest["index_key"], new.key) or _have_equal_documents(old, new):
            return
        raise InputError(
            f"Nothing was changed: {folder / INDEX} has been updated since it was saved, and now "
            f"has other documents than this system's index. To keep them, add --index "
            f"{folder / INDEX}. To lose them, add --replace-documents."
        )


def _have_equal_documents(first: Index, second: Index) -> bool:
    return first.ids.equals(second.ids) and all(
        _filled(first.document(id)) == _filled(second.document(id)) for id in first.ids
    )


def _filled(document: Mapping[str, Any]) -> dict[str, Any]:
    """Whether a blank field is there depends on the documents that share its segment."""
    return {name: value for name, value in document.items() if value}
