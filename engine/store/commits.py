"""Opens and changes an index through Whoosh's table of contents, lock and commits."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path

import polars as pl
from whoosh.index import TOC, clean_files
from whoosh.util.filelock import try_for

from engine.formats.documents import BATCH_CHARACTERS
from engine.formats.stored import STORED, joined, stored_columns
from engine.store import contents
from engine.store.changes import NO_IDS, Changes, Deletions
from engine.store.comparison import Comparison
from engine.store.damage import DamageError, reading
from engine.store.schema import schema_for
from engine.store.segment import ArraySegment, SegmentFiles
from engine.store.segment_writing import write_segment
from engine.support import limits
from engine.support.disk import writing_to
from engine.support.errors import InputError, some
from engine.support.forks import refuse_if_forked
from engine.support.workers import Workers

LOCK_WAIT_SECONDS = 60
_SEGMENTS_PER_TIER = 8
_ATTEMPTS = 10


def open_segments(folder: Path) -> list[SegmentFiles]:
    refuse_if_forked()
    return _patiently(_listed_segments, folder)


def _listed_segments(folder: Path) -> list[SegmentFiles]:
    index = contents.open_index(folder)
    listed = TOC.read(index.storage, index.indexname, schema=schema_for([]))
    if listed.generation == 0:  # its first build never finished
        raise contents.no_index(folder)
    return [SegmentFiles(folder, segment) for segment in listed.segments]


def _patiently[Opened](read: Callable[[Path], Opened], folder: Path) -> Opened:
    """Tries again when a file is missing, since a commit may have just replaced what was listed."""
    attempts = 0
    while True:
        try:
            with reading(folder, "its table of contents"):
                return read(folder)
        except DamageError as error:
            attempts += 1
            if attempts > _ATTEMPTS or not isinstance(error.__cause__, FileNotFoundError):
                raise
        time.sleep(0.02)


def commit(
    folder: Path,
    batches: Iterable[pl.DataFrame],
    delete: Collection[str] = (),
    clear: bool = False,
    workers: Workers | None = None,
) -> Changes:
    """In one step: drops the ids in `delete` (or, with `clear`, all), then adds the documents.

    A document replaces an earlier one with its id.
    """
    batches = _creating(folder, batches)
    with _writing_to(folder), _locked(folder) as segments:
        earlier = [] if clear else [SegmentFiles(folder, segment) for segment in segments]
        cleared = _readable_ids(folder, segments) if clear else NO_IDS
        deletions, unwanted = Deletions(earlier), pl.Series(list(delete), dtype=pl.String)
        deletions.delete(unwanted)
        if missing := deletions.missing(unwanted):
            raise InputError(f"Nothing was changed: {folder} has no document {some(missing)}.")
        added, written = _add(folder, batches, deletions, workers)
        segments[:] = [*_compacted(folder, earlier), *added]
        return Changes.between(pl.concat([cleared, deletions.ids]), written)


def sync(
    folder: Path,
    batches: Iterable[pl.DataFrame],
    check: Callable[[pl.Series, int], None],
    workers: Workers | None = None,
) -> Changes:
    """In one step: makes these the index's only documents, and writes just those that differ.

    `check` may refuse it, given the ids that would be deleted and the number that would stay.
    """
    batches = _creating(folder, batches)
    with _writing_to(folder), _locked(folder) as segments:
        earlier = [SegmentFiles(folder, segment) for segment in segments]
        comparison, deletions = Comparison(earlier), Deletions(earlier)
        added, written = _add(folder, map(comparison.changed, batches), deletions, workers)
        gone = comparison.gone()
        check(gone, comparison.held - len(gone))
        deletions.delete(gone)
        kept = _compacted(folder, earlier)
        # An unchanged document may lie in a segment with an empty field that the source has lost.
        if {field for segment in [*kept, *added] for field in segment.fields} != {
            *comparison.fields
        }:
            kept = [_with_fields(folder, segment, list(comparison.fields)) for segment in kept]
        segments[:] = [*kept, *added]
        return Changes.between(deletions.ids, written)


def _creating(folder: Path, batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Makes the index once a batch is read, so that unreadable documents leave no folder behind."""
    refuse_if_forked()
    rest = iter(batches)
    if first := list(islice(rest, 1)):
        with _writing_to(folder):
            contents.create(folder)
    # Popped, so that the first batch's memory goes when its segment is written.
    return chain((first.pop() for _ in range(len(first))), rest)


def _add(
    folder: Path, batches: Iterable[pl.DataFrame], deletions: Deletions, workers: Workers | None
) -> tuple[list[ArraySegment], pl.Series]:
    """Writes a segment for each batch, and deletes what they replace. Also gives their ids."""
    written = [NO_IDS]

    def replacing() -> Iterator[pl.DataFrame]:
        for batch in batches:
            if batch.height:
                deletions.delete(batch["id"])
                written.append(batch["id"])
                yield batch

    write = partial(write_segment, folder.resolve())
    added = list(workers.map(write, replacing()) if workers else map(write, replacing()))
    return added, pl.concat(written)


def _with_fields(folder: Path, segment: ArraySegment, fields: list[str]) -> ArraySegment:
    documents = SegmentFiles(folder, segment).live_documents()
    texts = [
        pl.col(field) if field in segment.fields else pl.lit("").alias(field) for field in fields
    ]
    stored = [STORED + name for name in stored_columns(documents)]
    return write_segment(folder, documents.select("id", *texts, *stored))


def _readable_ids(folder: Path, segments: list[ArraySegment]) -> pl.Series:
    """Building anew is the cure for a damaged segment, so such a one must not stop it."""
    ids = [NO_IDS]
    for segment in segments:
        with suppress(DamageError):
            files = SegmentFiles(folder, segment)
            ids.append(files.ids.gather(files.live))
    return pl.concat(ids)


def _writing_to(folder: Path) -> AbstractContextManager[None]:
    return writing_to(folder, "the index", "name another folder")


@contextmanager
def _locked(folder: Path) -> Iterator[list[ArraySegment]]:
    """Holds the lock, and commits the list of segments as the block leaves it, if it changed."""
    index = _patiently(contents.open_index, folder)
    # Taken here, since Whoosh's writer keeps the lock if it fails to start, as on a full disk.
    lock = index.lock("WRITELOCK")
    if not try_for(lock.acquire, timeout=LOCK_WAIT_SECONDS):
        raise InputError(f"Another program is writing to {folder}. Try again later.")
    try:
        segments = TOC.read(index.storage, index.indexname, schema=schema_for([])).segments
        before = _state_of(segments)
        yield segments
        if _state_of(segments) == before:
            return
        fields = sorted({field for segment in segments for field in segment.fields})
        if len(fields) > limits.FIELDS:
            raise InputError(f"An index can have at most {limits.FIELDS} fields.")
        columns = sorted({name for segment in segments for name in segment.columns})
        if len(columns) > limits.COLUMNS:
            raise InputError(
                f"An index can store at most {limits.COLUMNS:,} columns. Choose among them "
                "with the `columns` key."
            )
        writer = index.writer(_lk=False)
        writer.schema = schema_for(fields, columns)
        contents.mark_format(folder)
        # Whoosh's own merge policy would try to rewrite the arrays a document at a time.
        writer.commit(mergetype=lambda *_: segments)
    except BaseException:
        with suppress(Exception):  # gives back the space that a full disk needs
            current = TOC.read(index.storage, index.indexname, schema=schema_for([]))
            clean_files(index.storage, index.indexname, current.generation, current.segments)
        raise
    finally:
        lock.release()


def _state_of(segments: list[ArraySegment]) -> dict[str, int]:
    return {segment.segid: segment.deleted_count() for segment in segments}


def _compacted(folder: Path, segments: list[SegmentFiles]) -> list[ArraySegment]:
    """Rewrites segments that are outdated or mostly deleted, and merges many of about one size.

    Each document is rewritten only a few times, so over many updates the cost follows the change.
    """
    tiers = defaultdict(list)
    for files in segments:
        if count := files.segment.doc_count():
            tiers[int(math.log(count, _SEGMENTS_PER_TIER))].append(files)
    kept = []
    for tier in tiers.values():
        merges = (
            len(tier) >= _SEGMENTS_PER_TIER
            and sum(files.stored_size for files in tier) <= BATCH_CHARACTERS
        )
        for group in [tier] if merges else [[files] for files in tier]:
            first = group[0].segment
            if merges or first.is_outdated or first.deleted_count() > first.doc_count():
                first = write_segment(folder, joined(files.live_documents() for files in group))
            kept.append(first)
    return kept
