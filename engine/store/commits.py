"""Opens and changes an index through Whoosh's table of contents, lock and commits."""

from collections.abc import Collection
from pathlib import Path

import polars as pl
from whoosh import index as whoosh_index
from whoosh.filedb.filestore import FileStorage

from engine.errors import InputError, some
from engine.store.schema import schema_for, text_field
from engine.store.segment import FORMAT_VERSION, ArraySegment, SegmentFiles
from engine.words import numbers_in

LOCK_WAIT_SECONDS = 60


def exists(folder: Path) -> bool:
    return any(folder.glob("_MAIN_*.toc"))


def _require_index(folder: Path) -> None:
    if not exists(folder):
        raise InputError(f"{folder} holds no index. Make one: rankbench index SOURCE --index DIR")


def open_segments(folder: Path) -> list[SegmentFiles]:
    _require_index(folder)
    contents = whoosh_index.TOC.read(FileStorage(str(folder)), "MAIN")
    return [SegmentFiles(folder, _readable(folder, segment)) for segment in contents.segments]


def commit(
    folder: Path, documents: pl.DataFrame | None, delete: Collection[str] = (), clear: bool = False
) -> None:
    """In one step: drops the ids in `delete` (or, with `clear`, all), then adds `documents`.

    A document replaces an earlier one with its id.
    """
    if documents is None:
        _require_index(folder)
    elif not exists(folder):
        _create(folder)
    try:
        writer = whoosh_index.open_dir(str(folder)).writer(timeout=LOCK_WAIT_SECONDS)
    except whoosh_index.LockError:
        raise InputError(f"Another program is writing to {folder}. Try again later.") from None
    try:
        segments = [_readable(folder, segment) for segment in writer.segments]
        if clear:
            segments, writer.schema = [], schema_for([])
        opened = [SegmentFiles(folder, segment) for segment in segments]
        if missing := _delete(opened, pl.Series(list(delete), dtype=pl.String)):
            raise InputError(f"Nothing was changed: {folder} has no document {some(missing)}.")
        if documents is not None:
            _delete(opened, documents["id"])
            for field in documents.columns:
                if field not in writer.schema:
                    writer.add_field(field, text_field())
            segments.append(SegmentFiles.write(folder, documents).segment)
    except BaseException:
        writer.cancel()
        raise
    # Whoosh's own merge policy would try to rewrite the arrays a document at a time.
    writer.commit(mergetype=lambda *_: [segment for segment in segments if segment.doc_count()])


def _create(folder: Path) -> None:
    # Whoosh deletes files whose names look like its own, so it gets a folder to itself.
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is in use and is not an index. Name a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    whoosh_index.create_in(str(folder), schema_for([]))


def _readable(folder: Path, segment: object) -> ArraySegment:
    if not isinstance(segment, ArraySegment):
        raise InputError(f"{folder} is a Whoosh index from another program. Name another folder.")
    if segment.format_version > FORMAT_VERSION:
        raise InputError(
            f"{folder} has index format {segment.format_version}, and this rankbench reads up to "
            f"{FORMAT_VERSION}. Upgrade rankbench."
        )
    return segment


def _delete(segments: list[SegmentFiles], ids: pl.Series) -> list[str]:
    """Marks the documents as deleted, and returns the ids that no segment had."""
    missing = set(ids)
    for files in segments:
        for document in set(numbers_in(files.ids, ids).tolist()) - files.segment.deleted - {-1}:
            files.segment.delete_document(document)
            missing.discard(files.ids[document])
    return sorted(missing)
