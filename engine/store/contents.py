"""Opens an index's table of contents, which is a pickle, without running anything from it."""

import json
import os
import pickle
import pickletools
import re
import struct
from pathlib import Path
from typing import Any, BinaryIO

from whoosh.filedb.filestore import FileStorage
from whoosh.index import TOC, FileIndex
lazy from filelock import FileLock

from engine.store.damage import DamageError, reading
from engine.store.schema import schema_for
from engine.store.segment import FORMAT_VERSION, ArraySegment
from engine.support.errors import InputError

MARKER = "rankbench.json"
"""Holds the format version, outside the pickle, so that any later format can be told apart."""
_MARKER_TEXT = json.dumps({"format": FORMAT_VERSION})
_TOC_HEADER = re.compile(b"[\x00-\x7f]{3}" + re.escape(struct.pack("!ii", -12345, -111)))
"""Whoosh reads its older formats with an unpickler of its own, so only this one is let in."""
_ATTRIBUTES_OF_FORMAT_1 = {"indexname", "segid", "fields", "size", "deleted"}


class _SegmentsOnly(pickle.Unpickler):
    def __init__(self, file: BinaryIO, folder: Path) -> None:
        super().__init__(file)
        self._folder = folder

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == (ArraySegment.__module__, ArraySegment.__name__):
            return ArraySegment
        if module in ("builtins", "__builtin__") and name == "set":
            return set
        if module.startswith("whoosh.codec."):
            raise _written_by_whoosh(self._folder)
        raise DamageError(self._folder, f"it holds {module}.{name}, which rankbench never writes")


def _written_by_whoosh(folder: Path) -> InputError:
    return InputError(
        f"Whoosh's own writer has added to {folder}, and rankbench cannot read that part. Nothing "
        "is lost. If you trust the index, copy its documents into a new one, in Python:\n"
        "    import engine, whoosh.index\n"
        f"    stored = whoosh.index.open_dir({str(folder)!r}).reader().all_stored_fields()\n"
        f"    engine.Index.build(stored, {f'{folder.resolve()}-copy'!r})"
    )


class _GuardedStorage(FileStorage):
    def list(self) -> list[str]:
        """Whoosh takes a folder that it fails to list for an empty one."""
        return [path.name for path in Path(self.folder).iterdir()]

    def open_file(self, name: str, **options: Any) -> Any:
        file = super().open_file(name, **options)
        if name.endswith(".toc"):
            if not _TOC_HEADER.match(file.read(11)):
                raise pickle.UnpicklingError("a table of contents of an unknown kind")
            file.seek(0)
            unpickler = _SegmentsOnly(file.file, Path(self.folder))
            file.read_pickle = lambda: [_sound(segment) for segment in unpickler.load()]
            # The schema is never run, but parsing it shows damage that would stop Whoosh.
            file.skip_string = lambda: [*pickletools.genops(file.read_string())]
        return file

    def rename_file(self, oldname: str, newname: str, safe: bool = False) -> None:
        """A commit goes on to delete the files that it replaces, so its own must be on disk."""
        if newname.endswith(".toc") and not newname.endswith(("_0.toc", "_1.toc")):
            for path in Path(self.folder).glob("*MAIN_*.*"):
                if path.is_file():
                    with path.open("rb+") as file:
                        os.fsync(file.fileno())
        super().rename_file(oldname, newname, safe)


def _sound(segment: Any) -> ArraySegment:
    known = (_ATTRIBUTES_OF_FORMAT_1, set(vars(ArraySegment([], 0))))
    is_ours = type(segment) is ArraySegment and set(vars(segment)) in known
    if not is_ours or not re.fullmatch("MAIN_[0-9a-f]{32}", segment.segment_id()):
        raise pickle.UnpicklingError("it lists a segment that rankbench did not write")
    if segment.deleted and not 0 <= min(segment.deleted) <= max(segment.deleted) < segment.size:
        raise pickle.UnpicklingError("it deletes a document that a segment does not have")
    return segment  # type: ignore[no-any-return]


def create(folder: Path) -> None:
    """Makes the folder an empty index, unless it is an index already."""
    if not (folder / MARKER).is_file():
        # Whoosh deletes files whose names look like its own, so it gets a folder to itself.
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(
                f"{folder} is in use and is not an index of ours. Name a new or empty folder."
            )
        folder.mkdir(parents=True, exist_ok=True)
    if not _has_contents(folder):
        (folder / MARKER).write_text(_MARKER_TEXT)
        storage = FileStorage(str(folder))
        with FileLock(folder / "creation.lock"):  # creating ignores Whoosh's lock, and empties
            if not _has_contents(folder):
                TOC.create(storage, schema_for([]), "MAIN")


def mark_format(folder: Path) -> None:
    """Call this under the lock and before a commit, so that an older release never misreads one."""
    if _format_of(folder) < FORMAT_VERSION:
        aside = folder / f"{MARKER}.new"
        with aside.open("w") as file:
            file.write(_MARKER_TEXT)
            file.flush()
            os.fsync(file.fileno())
        aside.replace(folder / MARKER)


def _format_of(folder: Path) -> int:
    with reading(folder, MARKER):
        return int(json.loads((folder / MARKER).read_bytes())["format"])


def _has_contents(folder: Path) -> bool:
    """Not `glob`, which finds nothing in a folder that it may not read."""
    return any(path.match("_MAIN_*.toc") for path in folder.iterdir())


def open_index(folder: Path) -> FileIndex:
    """Giving Whoosh a schema keeps it from unpickling the stored one."""
    if not (folder / MARKER).is_file() or not _has_contents(folder):
        raise no_index(folder)
    if (version := _format_of(folder)) > FORMAT_VERSION:
        raise InputError(
            f"{folder} has index format {version}, and this rankbench reads up to format "
            f"{FORMAT_VERSION}. Upgrade rankbench."
        )
    return FileIndex(_GuardedStorage(str(folder)), schema_for([]))


def has_commit(folder: Path) -> bool:
    """Generation 0 is the empty index that a first build starts from."""
    return any(file.name != "_MAIN_0.toc" for file in folder.glob("_MAIN_*.toc"))


def last_commit(folder: Path) -> tuple[int, int] | None:
    """The generation, and when it was written, since an index that is made anew counts from 0."""
    try:
        generation = TOC._latest_generation(FileStorage(str(folder)), "MAIN")
        return generation, (folder / f"_MAIN_{generation}.toc").stat().st_mtime_ns
    except OSError:  # there is no index, or a commit has just replaced that file
        return None


def no_index(folder: Path) -> InputError:
    return InputError(
        f"{folder} holds no index of rankbench's. Make one: rankbench index SOURCE --index DIR"
    )
