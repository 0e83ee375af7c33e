"""Reads runs, and writes them in TREC's format: topic Q0 document rank score tag."""

import io
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from engine.formats.contract import LINE, place
from engine.formats.files import File
from engine.formats.listing import one_file
from engine.index.run import Run
from engine.support.arrays import Floats, Ints, starts_of
from engine.support.errors import InputError
from engine.support.ids import are_ascii, normalised, trec_form
from engine.text.matching import trec_list
from evaluation.data import tables
from evaluation.data.run_order import ORDERS, merits, third_column

_TREC_COLUMNS = {"1": "topic", "3": "document", "4": "rank", "5": "score", "6": "tag"}


def as_run(run: Any, order_by: str | None = None) -> Run:
    """From a path, {topic: {document: score}} or a data frame."""
    if isinstance(run, Run):
        return run
    if isinstance(run, str | PathLike):
        return read_run(run, order_by)
    origin = "the run given"
    return _of_table(tables.in_memory(run, "result", origin), origin, order_by)


def read_run(path: str | PathLike[str], order_by: str | None = None) -> Run:
    """As in trec_eval, scores decide the order, unless there are none.

    `order_by` is "score", "distance" (the lowest score first) or "rank". A run whose scores rise
    with its ranks is refused without it.
    """
    return read_tagged_run(Path(path), order_by)[0]


def read_tagged_run(
    path: Path, order_by: str | None = None, as_trec_eval: bool = False
) -> tuple[Run, str]:
    """A run, and the tag on its last line. trec_eval holds scores in 32 bits, and trusts them."""
    file = one_file(path)
    format = tables.format_of(file, "result")
    table = format.table(file, tables.reading_of("result"))
    if not tables.has_header(table):
        table = _with_names(table, file, order_by)
    if as_trec_eval and tables.column_for("score", table.columns):
        order_by = "score"
    tag = str(table["tag"][-1]) if "tag" in table.columns else ""
    # In JSON, lists have an order and a mapping's keys have none.
    in_order = format.name != "json" or "[" in file.head
    return _of_table(table, file, order_by, in_order, in_32_bits=as_trec_eval), tag


def _with_names(table: pl.DataFrame, file: File, order_by: str | None) -> pl.DataFrame:
    width = len(tables.column_names(table))
    if width == 6:
        return table.rename(_TREC_COLUMNS).drop("2")
    if width == 3:
        rows = table.select(line=LINE, topic="1", score="3")
        return table.rename(
            {"1": "topic", "2": "document", "3": third_column(rows, file, order_by)}
        )
    raise file.error(
        table[LINE][0],
        f"found {width} columns. A run has six (topic Q0 document rank score tag), or a header",
    )


def write_run(run: Any, path: str | PathLike[str], tag: str = "rankbench") -> None:
    """Scores keep every digit, so that the run reads back in the same order."""
    run = as_run(run)
    as_written = replace(run, topics=trec_list(run.topics))
    if is_short := len(run.ids) < len(run.documents):  # encodes the fewer ids
        as_written = replace(as_written, ids=trec_form(run.ids))
    frame = as_written.to_frame()
    rows = frame.select(
        "topic",
        pl.lit("Q0").alias("iteration"),
        frame["document"] if is_short else trec_form(frame["document"]),
        "rank",
        "score",
        pl.lit(trec_list([tag])[0]).alias("tag"),
    )
    text = io.BytesIO()  # so that a full disk is an OSError, and not one of Polars' own
    rows.write_csv(text, separator=" ", include_header=False, quote_style="never")
    Path(path).write_bytes(text.getbuffer())


def _of_table(
    table: pl.DataFrame,
    origin: object,
    order_by: str | None,
    in_order: bool = False,
    in_32_bits: bool = False,
) -> Run:
    if table.is_empty():
        nothing = np.empty(0, np.int64)
        return Run([], starts_of(nothing), nothing, np.empty(0), pl.Series(dtype=pl.String))
    found = tables.column_names(table)
    roles = ("topic", "document", *ORDERS)
    named = {role: name for role in roles if (name := tables.column_for(role, found))}
    if not {"topic", "document"} < named.keys():
        raise tables.missing_columns(origin, "topic, document, and score or rank", found)
    table = table.select(line=LINE, **named)
    if not are_ascii(table["document"]):
        table = table.with_columns(normalised(table["document"]))
    tables.require_ids(table, origin)
    exact = merits(table, origin, order_by, in_order)
    scores = (exact.cast(pl.Float32).cast(pl.Float64) if in_32_bits else exact).to_numpy()
    blocks = table["topic"].rle().struct.unnest()
    blocks = blocks.with_columns(normalised(blocks["value"]))
    topics = blocks["value"].unique(maintain_order=True)
    if len(twins := topics.filter(trec_form(topics).is_duplicated())):
        raise InputError(f"{origin} spells one topic as '{twins[0]}' and '{twins[1]}'. Keep one.")
    block_topics = blocks["value"].cast(pl.Enum(topics)).to_physical().to_numpy()
    topic = np.repeat(block_topics.astype(np.int32), blocks["len"].to_numpy())
    _refuse_repeats(table, topic, origin)
    order = ranked_order(topic, scores, table["document"])
    starts = starts_of(np.bincount(block_topics, blocks["len"].to_numpy()).astype(np.int64))
    return Run(topics.to_list(), starts, order, scores[order], table["document"])


def ranked_order(topic: Ints, scores: Floats, ids: pl.Series) -> Ints:
    """The rows by topic, falling score and falling id. Sorts only what is out of order."""
    order: Ints = np.arange(len(topic))
    same_topic = topic[1:] == topic[:-1]
    if len(topic) < 2:
        return order
    if (topic[1:] < topic[:-1]).any() or (same_topic & (scores[1:] > scores[:-1])).any():
        keys = pl.DataFrame({"topic": topic, "score": -scores})
        order = keys.select(pl.arg_sort_by("topic", "score")).to_series().to_numpy(writable=True)
        topic, scores, ids = topic[order], scores[order], ids.gather(order)
        same_topic = topic[1:] == topic[:-1]
    ties_with_next = same_topic & (scores[1:] == scores[:-1])
    follows_tie = np.concatenate(([False], ties_with_next))
    is_tied = follows_tie | np.append(ties_with_next, False)
    tied = ids.filter(is_tied)
    if (follows_tie[is_tied][1:] & (tied[1:] > tied[:-1]).to_numpy()).any():
        ties = {"tie": np.cumsum(~follows_tie[is_tied], dtype=np.uint32), "id": tied}
        by_id = pl.DataFrame(ties).select(pl.arg_sort_by("tie", "id", descending=[False, True]))
        order[is_tied] = order[is_tied][by_id.to_series().to_numpy()]
    return order


def _refuse_repeats(table: pl.DataFrame, topic: Ints, origin: object) -> None:
    """Hashes rule repeats out quickly; only when two are equal are the ids compared."""
    hashes = table["document"].hash().to_numpy() + topic.astype(np.uint64)
    hashes.sort()
    if not (hashes[1:] == hashes[:-1]).any():
        return
    repeats = table.filter(pl.struct("topic", "document").is_duplicated())
    if repeats.height:
        topic_id, id = repeats["topic"][0], repeats["document"][0]
        first, second = repeats.filter(topic=topic_id, document=id)["line"][:2]
        raise InputError(
            f"Topic '{topic_id}' retrieves '{id}' twice: {place(origin, first)} and "
            f"{place(origin, second)}. Keep one of them."
        )
