"""Writes a batch of documents as the files of a segment, which `segment.py` describes."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl

from engine.formats.stored import (
    STORED,
    searched_fields,
    stored_columns,
)
from engine.store.damage import checksum
from engine.store.inversion import invert
from engine.store.segment import (
    CHECKSUMS,
    FIELD_ARRAYS,
    IDS,
    TEXT_ARRAYS,
    WORDS,
    ArraySegment,
    path_of,
)
from engine.store.stored_columns import (
    block_checksums,
    column_arrays,
)
from engine.support.array_files import save_array
from engine.support.arrays import Ints
from engine.support.compiling import expect_items
from engine.support.errors import InputError
from engine.support.strings import pack

_WRITING_THREADS = 2


def write_segment(folder: Path, documents: pl.DataFrame) -> ArraySegment:
    """Call this only under Whoosh's write lock: a commit deletes files it does not know."""
    if not folder.is_dir():
        raise InputError(f"A worker cannot see {folder}. Use a folder that all share.")
    documents = documents.sort("id")
    columns = [name for name in stored_columns(documents) if documents[STORED + name].count()]
    segment = ArraySegment(searched_fields(documents), documents.height, columns)
    checksums: dict[str, int | list[int]] = {}

    def save(name: str, content: bytes | Ints) -> None:
        checksums[name] = checksum(content)
        if isinstance(content, bytes):
            path_of(folder, segment, name).write_bytes(content)
        else:
            save_array(path_of(folder, segment, name), content)

    def save_texts(number: int, texts: pl.Series) -> None:
        for name, array in zip(TEXT_ARRAYS, pack(texts), strict=True):
            save(f"{number}.{name}.npy", array)

    expect_items(sum(int(documents[field].str.len_bytes().sum()) for field in segment.fields))
    save(IDS, _as_arrow(documents["id"]))
    # Checksums and writing let go of the interpreter, so they go on beside the next step.
    with ThreadPoolExecutor(_WRITING_THREADS) as writers:
        saving = []
        for number, field in enumerate(segment.fields):
            texts = documents[field]
            saving.append(writers.submit(save_texts, number, texts))
            inverted = invert(texts)
            for name in FIELD_ARRAYS:
                array = getattr(inverted, name)
                saving.append(writers.submit(save, f"{number}.{name}.npy", array))
            save(f"{number}.{WORDS}", _as_arrow(inverted.words))
        for each in saving:
            each.result()
    if columns:
        cells = [documents[STORED + name] for name in columns]
        for name, array in column_arrays(cells).items():
            checksums[f"{name}.npy"] = block_checksums(array)
            save_array(path_of(folder, segment, f"{name}.npy"), array)
    path_of(folder, segment, CHECKSUMS).write_text(json.dumps(checksums, sort_keys=True))
    return segment


def _as_arrow(strings: pl.Series) -> bytes:
    data = strings.to_frame("value").write_ipc(None, compat_level=pl.CompatLevel.oldest())
    return data.getvalue()
