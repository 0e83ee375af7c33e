"""The compiled loops: one adds up each query's weights, and both select its best documents."""

import numpy as np

from engine.support.arrays import Bools, Floats, Ints
from engine.support.compiling import inner_loop

_NOT_SEEN = np.iinfo(np.int64).min
"""The bits of -0.0."""
_BLOCK = 1 << 14
"""The documents that are scored at a time. Their sums stay in the processor's cache."""
_STRIDE = 64
"""The fewest candidates that are collected, or passed over, at a time."""
_MANY_DEPTHS = 200
"""After this many documents for each result, few stretches hold one that is good enough."""
_CROWD = 16


def make_room(query_starts: Ints, firsts: Ints, ends: Ints, depth: int, room: Ints) -> int:
    """Gives query q a row, from `room[q]`, for each result it could have. Counts the postings."""
    all_postings = room[0] = 0
    for query in range(len(room) - 1):
        postings = 0
        for entry in range(query_starts[query], query_starts[query + 1]):
            postings += ends[entry] - firsts[entry]
        room[query + 1] = room[query] + min(postings, depth)
        all_postings += postings
    return all_postings


def rank(
    query_starts: Ints,
    firsts: Ints,
    ends: Ints,
    query_weights: Floats,
    documents: Ints,
    posting_weights: Floats,
    query_base: Floats,
    document_base: Floats,
    floors: Floats,
    size: int,
    allowed: Bools,
    groups: Ints,
    adds_up: bool,
    depth: int,
    first_query: int,
    last_query: int,
    row: int,
    result_ends: Ints,
    best_documents: Ints,
    best_scores: Floats,
) -> None:
    """Scores the queries from `first_query` up to `last_query`, on `size` documents.

    The first arguments are those of `Weights` and of a `Scope`. If there are `floors`, a query
    returns nothing that scores below its own. The results go into `best_documents` and
    `best_scores` from `row` on, and `result_ends[q]` is where those of query q end.
    """
    # -0.0 stands for "not seen", since adding any weight to it, even 0.0, gives something else.
    sums = np.full(min(size, _BLOCK), -0.0)
    bits = sums.view(np.int64)
    plenty, candidates, scores, best_in_group = _workspace(size, depth, groups, adds_up)
    for query in range(first_query, last_query):
        entries = slice(query_starts[query], query_starts[query + 1])
        weights, list_ends = query_weights[entries], ends[entries]
        query_length = 0.0
        for weight in weights:
            query_length += weight
        # Each term's postings in a block are those from `begun` up to `reached`.
        begun, reached = firsts[entries].copy(), firsts[entries].copy()
        floor = floors[query] if len(floors) and not adds_up else -np.inf
        seen = 0
        for block in range(0, size, _BLOCK):
            block_size = min(_BLOCK, size - block)
            postings = 0
            for term in range(len(weights)):
                begun[term], weight = reached[term], weights[term]
                reached[term] = _first_from(
                    documents, begun[term], list_ends[term], block + block_size
                )
                # Unsigned indices spare Numba a check for negative ones at every step.
                for posting in range(np.uint64(begun[term]), np.uint64(reached[term])):
                    sums[np.uint32(documents[posting] - block)] += (
                        weight * posting_weights[posting] + 0.0
                    )
                postings += reached[term] - begun[term]

            # Once the floor is high, it pays to pass over whole stretches of sums below it.
            floor_is_high = len(floors) > 0 or block + block_size > _MANY_DEPTHS * depth
            skips = floor_is_high and not len(document_base)
            # Collects what was seen, by the shorter way: all documents, or the postings again.
            # A group's sum always takes the first, so that it is added up in one order.
            takes_all = (6 if skips else 2) * postings > block_size or (adds_up and postings > 0)
            for term in range(1 if takes_all else len(weights)):
                place, last = (0, block_size) if takes_all else (begun[term], reached[term])
                while place < last:
                    stop = min(last, place + max(plenty - seen, _STRIDE))
                    if takes_all and skips and floor > -np.inf:
                        place = _cleared_below(floor, sums, place, last)
                        stop = min(last, place + _STRIDE)
                    for step in range(np.uint64(place), np.uint64(stop)):
                        slot = np.uint32(step) if takes_all else np.uint32(documents[step] - block)
                        document = np.uint32(slot + block)
                        score, counts = sums[slot], bits[slot] != _NOT_SEEN
                        sums[slot] = -0.0
                        if len(document_base):
                            score += query_base[query] + query_length * document_base[document]
                        if len(allowed):
                            counts &= allowed[document]
                        # Each is written down, but only one that counts moves `seen` on. An `if`
                        # would be a branch that the processor cannot predict.
                        candidates[np.uint64(seen)], scores[np.uint64(seen)] = document, score
                        seen += counts & (score >= floor)
                    place = stop
                    if seen >= plenty:
                        seen = _keep_best(
                            candidates, scores, seen, depth, groups, False, best_in_group
                        )
                        floor = scores[depth - 1] if seen == depth else floor
        seen = _keep_best(candidates, scores, seen, depth, groups, adds_up, best_in_group)
        for best in range(seen):
            best_documents[row + best], best_scores[row + best] = candidates[best], scores[best]
        row += seen
        result_ends[query] = row


def select(
    query_starts: Ints,
    firsts: Ints,
    ends: Ints,
    documents: Ints,
    given_scores: Floats,
    size: int,
    allowed: Bools,
    groups: Ints,
    adds_up: bool,
    depth: int,
    first_query: int,
    last_query: int,
    row: int,
    result_ends: Ints,
    best_documents: Ints,
    best_scores: Floats,
) -> None:
    """As `rank`, where each of a query's entries is a stretch of documents with their scores."""
    plenty, candidates, scores, best_in_group = _workspace(size, depth, groups, adds_up)
    for query in range(first_query, last_query):
        floor = -np.inf
        seen = 0
        for entry in range(query_starts[query], query_starts[query + 1]):
            for given in range(np.uint64(firsts[entry]), np.uint64(ends[entry])):
                if given_scores[given] >= floor and (not len(allowed) or allowed[documents[given]]):
                    candidates[seen], scores[seen] = documents[given], given_scores[given] + 0.0
                    seen += 1
                    if seen >= plenty:
                        seen = _keep_best(
                            candidates, scores, seen, depth, groups, False, best_in_group
                        )
                        floor = scores[depth - 1] if seen == depth else floor
        seen = _keep_best(candidates, scores, seen, depth, groups, adds_up, best_in_group)
        for best in range(seen):
            best_documents[row + best], best_scores[row + best] = candidates[best], scores[best]
        row += seen
        result_ends[query] = row


@inner_loop
def _first_from(documents: Ints, first: int, end: int, document: int) -> int:
    """The first of some postings that is of this document or a later one."""
    while first + 32 <= end and documents[np.uint64(first + 31)] < document:
        first += 32
    stop = min(first + 32, end)
    count = 0
    for posting in range(np.uint64(first), np.uint64(stop)):
        count += documents[posting] < document
    return first + count


@inner_loop
def _cleared_below(floor: float, sums: Floats, place: int, last: int) -> int:
    """Clears stretches of sums, up to one that reaches the floor, and returns where that starts."""
    while place + _STRIDE <= last:
        first, reaching = np.uint64(place), 0
        # With no `if` in it, this loop compares several sums at once.
        for step in range(np.uint64(_STRIDE)):
            reaching += sums[first + step] >= floor
        if reaching:
            break
        for step in range(np.uint64(_STRIDE)):
            sums[first + step] = -0.0
        place += _STRIDE
    return place


@inner_loop
def _workspace(
    size: int, depth: int, groups: Ints, adds_up: bool
) -> tuple[int, Ints, Floats, Ints]:
    """How many candidates are plenty, room for them and their scores, and a 0 for each group.

    With plenty, it pays to find the best so far. The last of those is a floor for the others, so
    that few more are collected.
    """
    plenty = size + 1 if adds_up else 6 * depth + _STRIDE
    most = min(size, plenty + _STRIDE) + 1
    last_group = -1
    for group in groups:
        last_group = max(last_group, group)
    best_in_group = np.zeros(last_group + 1, np.uint32)
    return plenty, np.empty(most, np.uint32), np.empty(most), best_in_group


@inner_loop
def _keep_best(
    candidates: Ints,
    scores: Floats,
    count: int,
    depth: int,
    groups: Ints,
    adds_up: bool,
    best_in_group: Ints,
) -> int:
    """Moves the best of the first `count` to the front, in order, and returns their number."""
    if not len(groups):
        return _select(candidates, scores, count, depth)
    # The groups take their members' places, so that a tie goes to the larger group.
    count = _keep_best_of_groups(candidates, scores, count, groups, adds_up, best_in_group)
    members = candidates[:count].copy()
    for row in range(count):
        candidates[row] = groups[members[row]]
    kept = _select(candidates, scores, count, depth)
    for row in range(kept):
        candidates[row] = members[best_in_group[candidates[row]] - 1]
    for member in members:
        best_in_group[groups[member]] = 0
    return kept


@inner_loop
def _keep_best_of_groups(
    candidates: Ints, scores: Floats, count: int, groups: Ints, adds_up: bool, best_in_group: Ints
) -> int:
    """Moves each group's best to the front, and returns their number. Of equals, the first wins.

    `best_in_group` comes with 0 for each group, and goes with the row after that of its best.
    """
    totals = np.zeros(count if adds_up else 0)
    kept = 0
    for row in range(count):
        candidate, score = candidates[row], scores[row]
        best = int(best_in_group[groups[candidate]]) - 1
        if best < 0:
            best = kept
            kept += 1
            best_in_group[groups[candidate]] = kept
            candidates[best], scores[best] = candidate, score
        elif score > scores[best] or (score == scores[best] and candidate < candidates[best]):
            candidates[best], scores[best] = candidate, score
        if adds_up:
            totals[best] += score
    for row in range(kept if adds_up else 0):
        scores[row] = totals[row]
    return kept


@inner_loop
def _select(documents: Ints, scores: Floats, count: int, depth: int) -> int:
    """Moves the best of the first `count` to the front by a bucket sort, and returns their number.

    Each bucket covers an equal stretch of scores. Only the top buckets are filled and sorted.
    """
    if not count:
        return 0
    depth = min(depth, count)
    low = high = scores[0]
    for candidate in range(count):
        low, high = min(low, scores[candidate]), max(high, scores[candidate])
    buckets = min(2 * count, 4 * depth + 32)
    scale = (buckets - 1) / (high - low)
    if not 0 < scale < np.inf:  # the scores cannot be spread out, so all go into one bucket
        scale = high = 0.0
    bucket_of = np.empty(count, np.uint32)
    for candidate in range(count):
        bucket_of[candidate] = (high - scores[candidate]) * scale
    ends = np.zeros(buckets + 1, np.int32)
    for bucket in bucket_of:
        ends[bucket] += 1
    # Takes buckets from the top until they hold enough, and turns their sizes into their ends.
    kept = 0
    needed = 0
    while kept < depth:
        kept += ends[needed]
        ends[needed] = kept
        needed += 1

    # Buckets fill from the back: postings ascend, so most ties land with the larger id first.
    kept_documents = np.empty(kept, np.uint32)
    kept_scores = np.empty(kept)
    for candidate in range(count):
        bucket = bucket_of[candidate]
        if bucket < needed:
            ends[bucket] -= 1
            kept_documents[ends[bucket]] = documents[candidate]
            kept_scores[ends[bucket]] = scores[candidate]
    # Filling has moved each bucket's end back to its start.
    ends[needed] = kept
    for filled in range(needed):
        if ends[filled + 1] - ends[filled] > _CROWD:
            _presort(kept_documents, kept_scores, ends[filled], ends[filled + 1])
    _insertion_sort(kept_documents, kept_scores, 0, kept, 1)
    for row in range(depth):
        documents[row], scores[row] = kept_documents[row], kept_scores[row]
    return depth


@inner_loop
def _presort(documents: Ints, scores: Floats, start: int, end: int) -> None:
    """Shell sort, all but its last pass. On a crowd, an insertion sort alone would be quadratic."""
    gap = end - start
    while gap > _CROWD:
        gap = gap * 5 // 11
        _insertion_sort(documents, scores, start, end, gap)


@inner_loop
def _insertion_sort(documents: Ints, scores: Floats, start: int, end: int, gap: int) -> None:
    """Sorts the rows that are `gap` apart."""
    for row in range(start + gap, end):
        document, score = documents[row], scores[row]
        place = row
        while place - gap >= start:
            before = np.uint64(place - gap)
            is_ahead = (scores[before] < score) | (
                (scores[before] == score) & (documents[before] < document)
            )
            if not is_ahead:
                break
            documents[place], scores[place] = documents[before], scores[before]
            place -= gap
        documents[np.uint64(place)], scores[np.uint64(place)] = document, score
