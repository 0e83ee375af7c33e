from collections import defaultdict

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.store import inversion
from tests.strategies import texts


@given(st.lists(texts, max_size=8), st.integers(1, 4))
def test_any_number_of_threads_gives_what_a_plain_loop_does(documents, threads):
    expected = defaultdict(lambda: defaultdict(list))
    for document, text in enumerate(documents):
        for position, word in enumerate(text.split()):
            expected[word][document].append(position)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(inversion, "_WORDS_PER_THREAD", 1)
        patch.setattr(inversion, "CORES", threads)
        found = inversion.invert(pl.Series(documents, dtype=pl.String))
    assert found.words.to_list() == sorted(expected)
    for number, word in enumerate(found.words):
        postings = slice(*found.starts[number : number + 2])
        positions = found.positions[slice(*found.position_starts[number : number + 2])]
        assert found.documents[postings].tolist() == list(expected[word])
        assert found.counts[postings].tolist() == list(map(len, expected[word].values()))
        assert positions.tolist() == [at for each in expected[word].values() for at in each]
