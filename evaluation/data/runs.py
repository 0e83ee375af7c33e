"""Reads runs, and writes them in TREC's format: topic Q0 document rank score tag."""

import io
import re
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from engine.arrays import Floats, Ints, starts_of
from engine.errors import InputError
from engine.formats.contract import place
from engine.formats.files import File
from engine.formats.listing import one_file
from engine.run import Run
from evaluation.data import tables
from evaluation.data.columns import numbers, read_columns, require_ids
from evaluation.data.ids import trec_form, trec_list

# trec_eval ignores them. The rank and the tag are checked, lest a space in an id pass for this.
_WORDS_AFTER_THE_TAG = r"^((?:\S+\s+){3}\d+\s+\S+\s+[^\s\d.+-]\S*)\s.*"


def as_run(run: Any) -> Run:
    """From a path, {topic: {document: score}} or a data frame."""
    if isinstance(run, Run):
        return run
    if isinstance(run, str | PathLike):
        return read_run(run)
    return _of_table(tables.in_memory(run, "score"), "the run given")


def read_run(path: str | PathLike[str]) -> Run:
    """Scores decide the order. As in trec_eval, ranks are ignored, unless there are no scores."""
    return read_tagged_run(Path(path))[0]


def read_tagged_run(path: Path, in_32_bits: bool = False) -> tuple[Run, str]:
    """A run, and the tag on its last line."""
    file = one_file(path)
    if tables.is_table(file):
        table = tables.read_table(file, "score")
    else:
        table = read_columns(file, remark=_WORDS_AFTER_THE_TAG, numeric=4)
        table = tables.with_header_applied(table) if table.height else table
    if table.is_empty():
        return as_run({}), ""
    if "0" in table.columns:
        table = table.rename(
            {str(number): name for number, name in enumerate(_unnamed_columns(table, file))}
        )
    tag = str(table["tag"][-1]) if "tag" in table.columns else ""
    return _of_table(table, file, in_32_bits), tag


def _unnamed_columns(table: pl.DataFrame, file: File) -> list[str]:
    width, first_row = table.width - 1, " ".join(map(str, table.drop("line").row(0)))
    if width == 6 or (width > 6 and re.match(_WORDS_AFTER_THE_TAG, first_row)):
        return ["topic", "iteration", "document", "rank", "score", "tag"]
    if width == 3:  # MS MARCO's runs have ranks: whole numbers that rise within each topic
        rows = table.select(topic="0", value=numbers(table.rename({"2": "score"}), "score", file))
        value = pl.col("value")
        is_whole, rises, falls, counts_down = rows.select(
            whole=((value == value.floor()) & (value >= 0)).all(),
            rises=(value.diff().over("topic") > 0).all(),
            falls=(value.diff().over("topic") <= 0).all(),
            down=(value == value.rank("ordinal").over("topic")).all(),
        ).row(0)
        if is_whole and not rises and (counts_down or not falls):
            raise InputError(
                f"{file}: the third column could be ranks or scores. Add a header that says which."
            )
        return ["topic", "document", "rank" if is_whole and rises else "score"]
    raise file.error(
        table["line"][0],
        f"found {width} columns. A run has six (topic Q0 document rank score tag), or a header",
    )


def write_run(run: Run, path: str | PathLike[str], tag: str = "rankbench") -> None:
    """Scores keep every digit, so that the run reads back in the same order."""
    rows = run.to_frame().select(
        pl.col("topic").map_batches(trec_form, pl.String),
        pl.lit("Q0").alias("iteration"),
        pl.col("document").map_batches(trec_form, pl.String),
        "rank",
        "score",
        pl.lit(trec_list([tag])[0]).alias("tag"),
    )
    text = io.BytesIO()  # so that a full disk is an OSError, and not one of Polars' own
    rows.write_csv(text, separator=" ", include_header=False, quote_style="never")
    Path(path).write_bytes(text.getbuffer())


def _of_table(table: pl.DataFrame, origin: object, in_32_bits: bool = False) -> Run:
    roles = ("topic", "document", "score", "rank")
    named = {role: name for role in roles if (name := tables.column_for(role, table.columns))}
    if not {"topic", "document"} < named.keys():
        raise tables.missing_columns(origin, "topic, document, and score or rank", table.columns)
    table = table.select("line", **named)
    require_ids(table, origin)
    exact = numbers(table, "score", origin) if "score" in named else -numbers(table, "rank", origin)
    scores = (exact.cast(pl.Float32).cast(pl.Float64) if in_32_bits else exact).to_numpy()
    blocks = table["topic"].rle().struct.unnest()
    topics = blocks["value"].unique(maintain_order=True)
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
    if (topic[1:] < topic[:-1]).any() or (same_topic & (scores[1:] > scores[:-1])).any():
        keys = pl.DataFrame({"topic": topic, "score": -scores})
        order = keys.select(pl.arg_sort_by("topic", "score")).to_series().to_numpy(writable=True)
        topic, scores, ids = topic[order], scores[order], ids.gather(order)
        same_topic = topic[1:] == topic[:-1]
    ties_with_next = same_topic & (scores[1:] == scores[:-1])
    if ties_with_next.any() and (ties_with_next & (ids[1:] > ids[:-1]).to_numpy()).any():
        follows_tie = np.concatenate(([False], ties_with_next))
        is_tied = follows_tie | np.append(ties_with_next, False)
        ties = {"tie": np.cumsum(~follows_tie[is_tied], dtype=np.uint32), "id": ids.filter(is_tied)}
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
