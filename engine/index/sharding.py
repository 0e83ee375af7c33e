"""Divides an index into shards, works out each one's terms, and joins those into a view."""

import pickle
import time
import uuid
from contextlib import suppress
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any, NoReturn

import numpy as np

from engine.index.shard import Shard
from engine.index.shard_tasks import results_of
from engine.index.snapshot import Snapshot
from engine.index.statistics import Statistics
from engine.index.term_files import Lexicon, lasting_lexicon, lasting_terms
from engine.index.terms import Terms, terms_of
from engine.index.view import View
from engine.support.arrays import starts_of
from engine.support.cache import SharedCache, cache_is_temporary, engine_hash
from engine.support.disk import DiskError
from engine.support.hashes import value_hash
from engine.support.numbering import numbered_together
from engine.support.threads import CORES
from engine.support.workers import Workers
from engine.text.analysis import Analysis

SHARD_BYTES = 64_000_000
"""The text of a shard, unless one segment has more: a full segment, and room for updates."""
_LEAST_BYTES_KEPT = 250_000
"""Less text takes no longer to work through than its terms do to find and check in the cache."""
_MOST_THREADS = 4
"""Each takes memory for a shard, and stemming runs on one at a time."""
_VIEWS_PER_WORKER = 4


def shards_of(snapshot: Snapshot) -> list[slice]:
    """The segments of each shard. Small ones go together, since each shard has a fixed cost."""
    firsts, size = [0], 0
    for number, files in enumerate(snapshot.segments):
        if size and size + files.text_size > SHARD_BYTES:
            firsts.append(number)
            size = 0
        size += files.text_size
    return [slice(*ends) for ends in pairwise([*firsts, len(snapshot.segments)])]


def view_of(
    snapshot: Snapshot, analysis: Analysis, is_kept: bool, workers: Workers | None = None
) -> View:
    """`is_kept` says whether one that fits in a shard is worth keeping in the cache."""
    stretches = shards_of(snapshot)
    if len(stretches) > 1:
        with suppress(DiskError):  # with no folder to write to, it all stays in memory
            return _of_shards(snapshot, analysis, stretches, workers)
    else:
        for files in snapshot.segments:
            files.check()
    own = _terms(snapshot, analysis, is_kept and len(stretches) == 1)
    shard = Shard(snapshot, own, own.statistics)
    return View(snapshot, analysis, own.names(), own.length, [shard], stretches, own.seconds)


def _terms(snapshot: Snapshot, analysis: Analysis, is_kept: bool) -> Terms:
    make = partial(terms_of, snapshot, analysis)
    is_large = sum(files.text_size for files in snapshot.segments) >= _LEAST_BYTES_KEPT
    if is_kept and is_large and not _may_change(analysis) and not cache_is_temporary():
        with suppress(DiskError):
            return lasting_terms(snapshot, _key(snapshot, analysis), make)
    return make()


def _may_change(analysis: Analysis) -> bool:
    """A user's stemmer, or WordNet's data, could change without the key's changing."""
    return not isinstance(analysis.stemmer, str) or analysis.stemmer == "wordnet"


def _key(snapshot: Snapshot, analysis: Analysis) -> str:
    if _may_change(analysis):
        return uuid.uuid4().hex
    code = engine_hash(with_rankers=False)
    return value_hash(snapshot.key, snapshot.fields, analysis.model_dump(), code)


def _of_shards(
    snapshot: Snapshot, analysis: Analysis, stretches: list[slice], workers: Workers | None
) -> View:
    """Each shard's terms have a key of their own, so an update works out only what it changed."""
    parts = [snapshot.part(segments) for segments in stretches]
    keys = [_key(part, analysis) for part in parts]

    def task(number: int) -> Any:
        # A part that is let go afterwards, with all that was read of it.
        return partial(_work_out, snapshot.part(stretches[number]), analysis, keys[number])

    # A user's function may not be safe in threads.
    threads = 1 if _may_change(analysis) else min(CORES, _MOST_THREADS)
    owns: list[Terms] = []

    def load_shards() -> None:
        for part, key in zip(parts, keys, strict=True):
            owns.append(lasting_terms(part, key, partial(terms_of, part, analysis)))

    def lexicon() -> Lexicon:
        tasks = ((number, task(number)) for number in range(len(parts)))
        list(results_of(tasks, threads, workers))
        load_shards()
        return _joined(snapshot, stretches, owns)

    lexicon_key = value_hash(keys)
    shared = lasting_lexicon(lexicon_key, lexicon)
    if not owns:
        load_shards()
    starts = starts_of([len(own.statistics.df) for own in owns]).tolist()
    shards: list[Shard] = [
        _CachedShard(part, own, shared, lexicon_key, first)
        for part, own, first in zip(parts, owns, starts, strict=False)
    ]
    seconds = shared.seconds + sum(own.seconds for own in owns)
    return View(snapshot, analysis, shared.names(), shared.length, shards, stretches, seconds)


def _work_out(part: Snapshot, analysis: Analysis, key: str) -> None:
    lasting_terms(part, key, partial(terms_of, part, analysis))


def _joined(snapshot: Snapshot, stretches: list[slice], owns: list[Terms]) -> Lexicon:
    start = time.perf_counter()
    names, numbers = numbered_together([own.names() for own in owns])
    each = zip((own.statistics for own in owns), numbers, strict=True)
    statistics = Statistics.summed(each, len(names), snapshot.fields)
    length = np.zeros(snapshot.size)
    for own, segments in zip(owns, stretches, strict=True):
        length[snapshot.numbers_of_part(segments)] = own.length
    terms = np.concatenate(numbers)
    return Lexicon(lambda: names, statistics, length, terms, time.perf_counter() - start)


class _CachedShard(Shard):
    """It goes to a worker as its keys in the cache, so the worker opens no other shard."""

    def __init__(
        self, part: Snapshot, own: Terms, shared: Lexicon, lexicon_key: str, first: int
    ) -> None:
        terms = shared.terms[first : first + len(own.statistics.df)]
        super().__init__(part, own, shared.statistics, terms)
        self._address = own.key, lexicon_key, first

    def __reduce__(self) -> Any:
        return _opened, (pickle.dumps(self.snapshot), *self._address)


def _opened(part: bytes, key: str, lexicon_key: str, first: int) -> Shard:
    """On a worker, which keeps it for the next task."""
    shared, shards = _opened_view(lexicon_key)
    if key not in shards:
        snapshot = pickle.loads(part)
        own = lasting_terms(snapshot, key, _refuse)
        shards[key] = _CachedShard(snapshot, own, shared, lexicon_key, first)
    return shards[key]


@lru_cache(_VIEWS_PER_WORKER)
def _opened_view(lexicon_key: str) -> tuple[Lexicon, dict[str, Shard]]:
    return lasting_lexicon(lexicon_key, _refuse), {}


def _refuse() -> NoReturn:
    raise SharedCache.here().unseen()
