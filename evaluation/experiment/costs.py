"""What a system costs: latency, and the index's time and size."""

import shutil
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import polars as pl

from engine.search.index import Index
from engine.stages.batch import Batch
from engine.stages.contract import System
from engine.store.commits import commit
from engine.support.compiling import compile_from_now_on
from evaluation.collection.collection import Collection
from evaluation.scoring.standings import Cost

_TIMED_QUERIES = range(5, 41)
_TIMING_SECONDS = 1.0


def cost_of(system: System, collection: Collection, topics: Mapping[str, str]) -> Cost | None:
    """Times queries one at a time, in a seeded order, on an index that is warm."""
    if not system.can_search or not topics:
        return None
    compile_from_now_on()
    index, listed = collection.index, list(topics.items())
    needs_documents = system.any_method("needs_documents")
    views = [index.view(analysis) for analysis in set(system.analyses())] if needs_documents else []
    for view in views:
        view.forget_weights()  # or the system that ran last would have a head start
    order = np.resize(np.random.default_rng(0).permutation(len(listed)), _TIMED_QUERIES[-1] + 1)
    seconds: list[float] = []
    for number in order.tolist():
        if len(seconds) > _TIMED_QUERIES[0] and sum(seconds[1:]) > _TIMING_SECONDS:
            break
        topic, text = listed[number]
        filters = {topic: collection.filters[topic]} if topic in collection.filters else None
        start = time.perf_counter()
        system.answer(Batch(index, {topic: text}, filters=filters))[topic]
        seconds.append(time.perf_counter() - start)
    median, p95 = (1000 * np.percentile(seconds[1:], [50, 95])).tolist()  # the first warms up
    if not needs_documents:
        return Cost(median, p95, 0, 0)
    building = sum(view.build_seconds for view in views)
    return Cost(median, p95, collection.built.seconds + building, index.size_in_bytes)


def update_seconds(index: Index, count: int) -> float:
    """Replaces documents by themselves, in a copy of the index."""
    documents = [index.document(id) for id in index.ids.head(count)]
    table = pl.DataFrame(documents, schema=dict.fromkeys(["id", *index.fields], pl.String))
    assert index.folder
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copytree(index.folder, Path(folder, "index")))
        start = time.perf_counter()
        commit(copy, [table.fill_null("")])
        return time.perf_counter() - start
