"""Runs in TREC's format: topic Q0 document rank score tag."""

import re
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from engine.arrays import Floats, Ints, starts_of
from engine.errors import InputError
from engine.run import Run
from evaluation.data.columns import Place, numbers, read_columns
from evaluation.data.ids import trec_form, trec_list
from evaluation.data.in_memory import column_for, triples

# trec_eval ignores them. The rank and the tag are checked, lest a space in an id pass for this.
_WORDS_AFTER_THE_TAG = r"^((?:\S+\s+){3}\d+\s+\S+\s+[^\s\d.+-]\S*)\s.*"


def as_run(run: Any) -> Run:
    """From a path, {topic: {document: score}} or a data frame."""
    if isinstance(run, Run):
        return run
    if isinstance(run, str | PathLike):
        return read_run(run)
    return _of_table(triples(run, "score"), lambda row: f"row {row} of the run")


def read_run(path: str | PathLike[str]) -> Run:
    """Scores decide the order; as in trec_eval, the rank column is ignored."""
    return read_tagged_run(Path(path))[0]


def read_tagged_run(path: Path, in_32_bits: bool = False) -> tuple[Run, str]:
    """A run, and the tag on its last line."""
    table = read_columns(path, remark=_WORDS_AFTER_THE_TAG, numeric=4)
    if table.is_empty():
        return as_run({}), ""
    if table.width < 7 or (table.width > 7 and not _only_has_words_after_the_tag(table)):
        raise InputError(
            f"{path}, line {table['line'][0]}: found {table.width - 1} columns. A run has six: "
            "topic Q0 document rank score tag."
        )
    table = table.select("line", topic="0", document="2", score="4", tag="5")
    if column_for("score", [table["score"][0]]):  # a header
        table = table.slice(1)
    run = _of_table(table, lambda line: f"{path}, line {line}", in_32_bits)
    return run, "".join(table["tag"].tail(1))


def _only_has_words_after_the_tag(table: pl.DataFrame) -> bool:
    first_row = " ".join(map(str, table.drop("line").row(0)))
    return re.match(_WORDS_AFTER_THE_TAG, first_row) is not None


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
    with Path(path).open("wb") as file:
        rows.write_csv(file, separator=" ", include_header=False, quote_style="never")


def _of_table(table: pl.DataFrame, place: Place, in_32_bits: bool = False) -> Run:
    exact = numbers(table, "score", place)
    scores = (exact.cast(pl.Float32).cast(pl.Float64) if in_32_bits else exact).to_numpy()
    blocks = table["topic"].rle().struct.unnest()
    topics = blocks["value"].unique(maintain_order=True)
    block_topics = blocks["value"].cast(pl.Enum(topics)).to_physical().to_numpy()
    topic = np.repeat(block_topics.astype(np.int32), blocks["len"].to_numpy())
    _refuse_repeats(table, topic, place)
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


def _refuse_repeats(table: pl.DataFrame, topic: Ints, place: Place) -> None:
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
            f"Topic '{topic_id}' retrieves '{id}' twice: {place(first)} and {place(second)}. "
            "Keep one of them."
        )
