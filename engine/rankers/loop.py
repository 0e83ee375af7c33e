"""The compiled loops: one adds up each query's weights, and both select its best documents.

They share a file with all that they call, since Numba compiles again only when that file changes.
"""

from typing import Any

import numpy as np

from engine.support.arrays import Bools, Floats, Ints
from engine.support.compiling import inner_loop

_NOT_SEEN = np.iinfo(np.int64).min
"""The bits of -0.0."""
_BLOCK = 1 << 14
"""The most documents that are scored at a time. Their sums stay in the processor's cache."""
_FIRST_POSTINGS = 512
"""A query's first block holds about this many, so that it soon has a floor."""
_STRETCH = 64
"""The sums that are compared with the floor at a time: one for each bit of a mask."""
_PLACE_OF_BIT = np.zeros(67, np.uint64)
"""By a power of 2 modulo 67, which is different for each of them."""
_PLACE_OF_BIT[[2**place % 67 for place in range(_STRETCH)]] = range(_STRETCH)
_KEYS_PER_RESULT = 128
"""So that few scores that differ are rounded to the same key."""
_LAST_DOCUMENT = 2**31 - 1
_MOST_MOVES = 4
"""For each row of an insertion sort."""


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


def last_scores(starts: Ints, scores: Floats, depth: int, floors: Floats) -> None:
    """Fills `floors` with the score that a further document must reach, for each query."""
    for query in range(len(floors)):
        is_full = starts[query + 1] - starts[query] == depth
        floors[query] = scores[starts[query + 1] - 1] if is_full else -np.inf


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

    Documents are scored a block at a time. The best so far give a floor, and later documents
    become candidates only if they reach it. A floor that is guessed spares most of the sorting,
    and if it leaves too few results, the query is scored again without guessing.
    """
    # -0.0 stands for "not seen", since adding any weight to it, even 0.0, gives something else.
    sums = np.full(min(size, _BLOCK) + _STRETCH, -0.0)
    candidates, scores, best_in_group = _workspace(size, depth, groups, adds_up)
    query, may_guess = first_query, not len(groups)
    while query < last_query:
        entries = slice(query_starts[query], query_starts[query + 1])
        weights, list_ends = query_weights[entries], ends[entries]
        # Each term's postings in a block are those from `begun` up to `reached`.
        begun, reached = firsts[entries].copy(), firsts[entries].copy()
        query_length, all_postings = 0.0, 0
        for term in range(len(weights)):
            query_length += weights[term]
            all_postings += list_ends[term] - begun[term]
        floor = floors[query] if len(floors) and not adds_up else -np.inf
        first_block = _FIRST_POSTINGS * max(1, size // max(1, all_postings))
        has_guessed = False
        seen = end = 0
        while end < size:
            block, end = end, min(size, end + min(_BLOCK, first_block + 4 * end))
            postings = 0
            for term in range(len(weights)):
                begun[term] = reached[term]
                rows = begun[term], list_ends[term]
                reached[term] = _add(
                    sums, block, end, weights[term], documents, posting_weights, *rows
                )
                postings += reached[term] - begun[term]

            # Takes the sums by the shortest way: in stretches, one by one, or by their postings.
            # A group's sum always goes one by one, so that it is added up in one order.
            least, first_new = -np.inf if len(document_base) else floor, seen
            if least > 0 and 6 * postings > end - block:
                seen = _take_stretches(sums, end - block, block, least, candidates, scores, seen)
            elif 2 * postings > end - block or (adds_up and postings > 0):
                for slot in range(np.uint64(end - block)):
                    seen = _take(sums, slot, block, least, candidates, scores, seen)
            else:
                for term in range(len(weights)):
                    for posting in range(np.uint64(begun[term]), np.uint64(reached[term])):
                        own_slot = np.uint32(documents[posting] - block)
                        seen = _take(sums, own_slot, block, least, candidates, scores, seen)
            if len(document_base):
                for new in range(np.uint64(first_new), np.uint64(seen)):
                    scores[new] += query_base[query] + query_length * document_base[candidates[new]]
            if len(document_base) or len(allowed):
                seen = _keep_passing(candidates, scores, first_new, seen, floor, allowed)

            wanted = _likely_enough(depth, end / size) if may_guess else depth
            if seen > _plenty(wanted) and end < size and not adds_up:
                seen = _keep_best(candidates, scores, seen, wanted, groups, False, best_in_group)
                floor = scores[wanted - 1] if seen == wanted else floor
                has_guessed |= wanted < depth
        if has_guessed and seen < depth:
            may_guess = False
            continue

        seen = _keep_best(candidates, scores, seen, depth, groups, adds_up, best_in_group)
        for best in range(seen):
            best_documents[row + best], best_scores[row + best] = candidates[best], scores[best]
        row += seen
        result_ends[query] = row
        query, may_guess = query + 1, not len(groups)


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
    candidates, scores, best_in_group = _workspace(size, depth, groups, adds_up)
    for query in range(first_query, last_query):
        floor = -np.inf
        seen = 0
        for entry in range(query_starts[query], query_starts[query + 1]):
            for given in range(np.uint64(firsts[entry]), np.uint64(ends[entry])):
                if given_scores[given] >= floor and (not len(allowed) or allowed[documents[given]]):
                    candidates[seen], scores[seen] = documents[given], given_scores[given] + 0.0
                    seen += 1
                    if seen > _plenty(depth) and not adds_up:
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
def _add(
    sums: Floats,
    block: int,
    end: int,
    weight: float,
    documents: Ints,
    posting_weights: Floats,
    first: int,
    last: int,
) -> int:
    """Adds a term's postings, from `first` on, up to document `end`. Returns where it stopped."""
    # Unsigned indices spare Numba a check for negative ones at every step.
    posting, list_end, one, eight = np.uint64(first), np.uint64(last), np.uint64(1), np.uint64(8)
    # Looking for the block's end only once in eight postings saves a quarter of the time.
    while posting + eight <= list_end and documents[posting + eight - one] < end:
        for step in range(eight):
            slot = np.uint32(documents[posting + step] - block)
            sums[slot] += weight * posting_weights[posting + step] + 0.0
        posting += eight
    while posting < list_end and documents[posting] < end:
        sums[np.uint32(documents[posting] - block)] += weight * posting_weights[posting] + 0.0
        posting += one
    return int(posting)


@inner_loop
def _take(
    sums: Floats, slot: Any, block: int, least: float, candidates: Ints, scores: Floats, seen: int
) -> int:
    """Clears a sum, and makes it a candidate if it reaches `least`. Returns their new number."""
    score = sums[slot]
    sums[slot] = -0.0
    # Each is written down, but only one that counts moves `seen` on. An `if` would be a branch
    # that the processor cannot predict.
    candidates[np.uint64(seen)], scores[np.uint64(seen)] = slot + np.uint64(block), score
    counts: bool = (np.float64(score).view(np.int64) != _NOT_SEEN) & (score >= least)
    return seen + counts


@inner_loop
def _take_stretches(
    sums: Floats, count: int, block: int, least: float, candidates: Ints, scores: Floats, seen: int
) -> int:
    """As `_take` for each of `count` sums, where `least` is above 0 and few sums reach it."""
    for stretch in range(0, count, _STRETCH):
        first, mask = np.uint64(stretch), np.uint64(0)
        # With no `if` in it, this loop compares several sums at once.
        for step in range(np.uint64(_STRETCH)):
            mask |= np.uint64(sums[first + step] >= least) << step
        while mask:
            lowest_bit = mask & ~(mask - np.uint64(1))
            slot = first + _PLACE_OF_BIT[lowest_bit % np.uint64(67)]
            seen = _take(sums, slot, block, least, candidates, scores, seen)
            mask ^= lowest_bit
        for step in range(np.uint64(_STRETCH)):
            sums[first + step] = -0.0
    return seen


@inner_loop
def _keep_passing(
    candidates: Ints, scores: Floats, first: int, end: int, floor: float, allowed: Bools
) -> int:
    """Of some candidates, keeps those that are allowed and reach the floor. Returns their end."""
    kept = first
    for row in range(np.uint64(first), np.uint64(end)):
        document, score = candidates[row], scores[row]
        candidates[np.uint64(kept)], scores[np.uint64(kept)] = document, score
        kept += (score >= floor) & (not len(allowed) or allowed[document])
    return kept


@inner_loop
def _likely_enough(depth: int, share: float) -> int:
    """How many of the best `depth` are likely to be in this share of the documents, at most."""
    expected = depth * share
    return min(depth, int(1.2 * expected + 3 * expected**0.5) + 8)


@inner_loop
def _plenty(depth: int) -> int:
    """With more candidates than this, it pays to find the best so far, for the sake of a floor."""
    return 3 * depth + 64


@inner_loop
def _workspace(size: int, depth: int, groups: Ints, adds_up: bool) -> tuple[Ints, Floats, Ints]:
    """Room for candidates and their scores, and a 0 for each group."""
    most = size if adds_up else min(size, _plenty(depth) + _BLOCK)
    last_group = -1
    for group in groups:
        last_group = max(last_group, group)
    return np.empty(most + 1, np.uint32), np.empty(most + 1), np.zeros(last_group + 1, np.uint32)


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
    """Moves the best of the first `count` to the front, in order, and returns their number.

    Each score is rounded to a key of two digits, and a radix sort orders the keys. That takes no
    branch that the processor cannot predict, and leaves little for an insertion sort to do.
    """
    if not count:
        return 0
    low = high = scores[0]
    for score in scores[:count]:
        low = score if score < low else low
        high = score if score > high else high
    digit_bits, enough_keys = 1, _KEYS_PER_RESULT * min(count, 2 * depth)
    while 1 << 2 * digit_bits < min(enough_keys, 1 << 30):
        digit_bits += 1
    scale = ((1 << 2 * digit_bits) - 1) / (high - low)
    is_spread = 0 < scale < np.inf
    keys = np.zeros(count, np.int32)
    for row in range(np.uint64(count if is_spread else 0)):
        keys[row] = np.int32((high - scores[row]) * scale)

    depth = min(depth, count)
    rows = _top_rows(keys, digit_bits, depth)
    kept_documents, kept_scores = np.empty(len(rows), np.uint32), np.empty(len(rows))
    kept = kept_documents, kept_scores
    is_sorted = _sort_rows(rows, keys, digit_bits, documents, scores, *kept)
    if not is_sorted:  # many scores are equal, so their documents must be put in order first
        larger_first = np.empty(count, np.int32)
        for row in rows:
            larger_first[row] = _LAST_DOCUMENT - documents[row]
        for shift in range(0, 32, 8):
            rows = _by_digit(rows, larger_first, shift, 8)
        is_sorted = _sort_rows(rows, keys, digit_bits, documents, scores, *kept)
    gap = 1 if is_sorted else len(rows)  # Shell sort, since many scores that differ share a key
    while gap > 1:
        gap = max(1, gap * 5 // 11)
        _insertion_sort(kept_documents, kept_scores, gap, len(rows) ** 2)
    for row in range(np.uint64(depth)):
        documents[row], scores[row] = kept_documents[row], kept_scores[row]
    return depth


@inner_loop
def _top_rows(keys: Ints, digit_bits: int, depth: int) -> Ints:
    """Those with the lowest first digits, as far as it takes to have `depth` of them.

    The last row comes first: postings ascend, so most ties then have the larger id first.
    """
    sizes = np.zeros(1 << digit_bits, np.uint32)
    for key in keys:
        sizes[np.uint64(key >> digit_bits)] += 1
    digits = enough = 0
    while enough < depth:
        enough += sizes[digits]
        digits += 1
    rows, kept = np.empty(enough + 1, np.uint32), 0
    for row in range(len(keys) - 1, -1, -1):
        rows[np.uint64(kept)] = row
        kept += keys[np.uint64(row)] < digits << digit_bits
    return rows[:kept]


@inner_loop
def _sort_rows(
    rows: Ints,
    keys: Ints,
    digit_bits: int,
    documents: Ints,
    scores: Floats,
    kept_documents: Ints,
    kept_scores: Floats,
) -> bool:
    """Copies them in order. Returns False if their keys leave too much for an insertion sort."""
    order = _by_digit(_by_digit(rows, keys, 0, digit_bits), keys, digit_bits, digit_bits)
    for place in range(np.uint64(len(order))):
        kept_documents[place], kept_scores[place] = documents[order[place]], scores[order[place]]
    return _insertion_sort(kept_documents, kept_scores, 1, _MOST_MOVES * len(order))


@inner_loop
def _by_digit(rows: Ints, keys: Ints, shift: int, bits: int) -> Ints:
    """A counting sort of the rows by some bits of their keys. Equal ones keep their order."""
    mask = (1 << bits) - 1
    places = np.zeros(1 << bits, np.uint32)
    for row in rows:
        places[np.uint64(keys[row] >> shift & mask)] += 1
    total = 0
    for digit in range(np.uint64(len(places))):
        places[digit], total = total, total + places[digit]
    in_order = np.empty_like(rows)
    for row in rows:
        own_digit = np.uint64(keys[row] >> shift & mask)
        in_order[places[own_digit]] = row
        places[own_digit] += 1
    return in_order


@inner_loop
def _insertion_sort(documents: Ints, scores: Floats, gap: int, most_moves: int) -> bool:
    """Sorts the rows that are `gap` apart. Returns False if it gives up, after too many moves."""
    moves = 0
    for row in range(gap, len(scores)):
        document, score = documents[np.uint64(row)], scores[np.uint64(row)]
        place = row
        while place >= gap:
            here, before = np.uint64(place), np.uint64(place - gap)
            is_ahead = (scores[before] < score) | (
                (scores[before] == score) & (documents[before] < document)
            )
            if not is_ahead:
                break
            documents[here], scores[here] = documents[before], scores[before]
            documents[before], scores[before] = document, score
            place -= gap
            moves += 1
        if moves > most_moves:
            return False
    return True
