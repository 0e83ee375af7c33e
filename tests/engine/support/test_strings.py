import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.support import strings


@given(st.lists(st.text("aé北", max_size=6)), st.sampled_from(["", " "]), st.integers(1, 9))
def test_packing_in_pieces_of_any_size_gives_the_joined_bytes(texts, ending, size):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(strings, "_BYTES_AT_ONCE", size)
        data, starts = strings.pack(pl.Series(texts, dtype=pl.String), ending)
    assert data.tobytes() == "".join(text + ending for text in texts).encode()
    assert strings.unpack(data, starts).to_list() == [text + ending for text in texts]


@given(st.sets(st.text("aBé北", max_size=2)), st.lists(st.text("aBé北", max_size=2)), st.booleans())
def test_places_equal_those_in_a_sorted_list(distinct, wanted, at_once):
    known = sorted(distinct)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(strings, "_STRINGS_PER_SAMPLE", 3)
        patch.setattr(strings, "_FEW_STRINGS", 0 if at_once else 1000)
        places = strings.SortedStrings(pl.Series(known, dtype=pl.String)).places_of(wanted)
    assert places == [known.index(each) if each in known else -1 for each in wanted]
