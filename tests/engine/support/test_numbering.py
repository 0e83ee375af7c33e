import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from engine.support import numbering

NAMES = st.text("abé北", max_size=3)


@given(st.lists(st.sets(NAMES).map(sorted), max_size=4), st.integers(1, 4))
def test_lists_are_numbered_as_one_however_few_are_taken_at_once(monkeypatch, lists, step):
    monkeypatch.setattr(numbering, "_SAMPLES_PER_PIECE", 2)
    monkeypatch.setattr(numbering, "_NAMES_AT_ONCE", 2 * step)
    distinct, numbers = numbering.numbered_together([pl.Series(e, dtype=pl.String) for e in lists])
    expected = sorted(set().union(*lists))
    assert distinct.to_list() == expected
    assert [each.tolist() for each in numbers] == [list(map(expected.index, e)) for e in lists]


@given(st.lists(NAMES, unique=True), st.lists(NAMES | st.none()))
def test_a_name_gets_its_place_whichever_side_is_longer(distinct, names):
    given = (pl.Series(each, dtype=pl.String) for each in (distinct, names))
    expected = [distinct.index(name) if name in distinct else -1 for name in names]
    assert numbering.numbers_in(*given).tolist() == expected
