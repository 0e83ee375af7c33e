from collections import Counter

import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from engine import Analysis
from engine.index import query_words
from engine.index.query_words import STOPPED, UNKNOWN, QueryWords, counted, packed
from engine.support.strings import SortedStrings
from engine.text import words

TERMS = SortedStrings(
    pl.Series(["a", "c", "c#", "c++", "kiwi", "mem", "work", "กเม", "京", "北", "北京"])
)
SIGNS = ["a", "C", "+", "#", "1", "_", ".", "\u0301", "\u00ad", "北", "京", "ก", "เ", "ม"]
SPACES = [chr(code) for code in range(0x3001) if chr(code).isspace()]
parts = st.sampled_from([*SIGNS, " ", "the", "kiwis", "work_mem"]) | st.sampled_from(SPACES)
texts = st.lists(parts, max_size=12).map("".join) | st.text()


def test_a_word_is_a_term_a_stop_word_or_unknown():
    wordings, terms = QueryWords(Analysis(), TERMS).of_texts(["The kiwis,  fig/work_mem", ""])
    assert [wordings[0], wordings[1]] == [[STOPPED, 4, UNKNOWN, 6], []]
    assert terms == [packed([4, 6, 5]), b""]


@given(st.lists(st.lists(texts, max_size=4), max_size=4))
def test_terms_are_those_of_the_whole_texts_words_whatever_was_asked_before(batches):
    kept = QueryWords(Analysis(), TERMS)
    for batch in batches:
        wordings, terms = kept.of_texts(batch)
        for number, spellings in enumerate(words.split(batch)):
            by_word = QueryWords(Analysis(), TERMS).of_words(spellings)
            assert wordings[number] == [own for own, *_ in by_word]
            assert terms[number] == packed(term for each in by_word for term in each)


def test_what_is_kept_has_a_limit(index_of, monkeypatch):
    monkeypatch.setattr(query_words, "_CHARACTERS_KEPT", 6)
    index = index_of(["kiwi plum", "fig"])
    first = index.view().query_words
    assert [hit.id for hit in index.search("kiwi plum")] == ["d1"]
    assert index.view().query_words is not first


@given(st.lists(st.lists(st.integers(0, 4), max_size=6), max_size=5))
def test_counting_equals_a_counter(queries):
    starts, terms, counts, boosts = counted([packed([*query, UNKNOWN]) for query in queries])
    assert len(starts) == len(queries) + 1 and list(boosts) == [1] * len(terms)
    for number, query in enumerate(queries):
        own = slice(starts[number], starts[number + 1])
        assert list(zip(terms[own], counts[own], strict=True)) == sorted(Counter(query).items())
