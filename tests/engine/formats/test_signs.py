import re

from hypothesis import given
from hypothesis import strategies as st

from engine.formats import delimited


@given(st.lists(st.text('a\r\n"é ', min_size=1, max_size=3), max_size=6))
def test_a_files_signs_are_the_same_wherever_its_chunks_end(chunks):
    text = "".join(chunks)
    expected = set(text) & {'"', " "}
    if "é" in text:
        expected.add(delimited._NOT_ASCII)
    if re.search("\r(?!\n)", text):
        expected.add(delimited._LONE_RETURN)
    assert delimited._signs_in(chunk.encode() for chunk in chunks) == expected
