import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import BM25, RM3, Boolean, Dirichlet, Index, Retriever
from engine.interactive.snippets import Marker, telling_words
from engine.interactive.vocabulary import did_you_mean
from tests.strategies import FRUIT, corpora, words


def ids(index, query, **options):
    return " ".join(sorted(hit.id for hit in index.search(query, depth=100, **options)))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("kiwi AND plums", "d1"),
        ("kiwi AND the", "d1 d2"),
        ("kiwi NOT figs", "d1"),
        ("kiwi (NOT figs)", "d1"),
        ('"kiwi" REQUIRE zebra', "d1 d2"),
        ("(pear OR kiwi) AND fig", "d2 d3"),
        ("plum ANDNOT pear", "d1"),
        ("pear ANDMAYBE kiwi", "d3"),
        ("NOT kiwi", "d3"),
        ('"kiwi fig"', "d2"),
        ('"plum pear"', ""),
        ('"plum pear"~2', "d3"),
        ("p*r", "d3"),
        ("KI?I", "d1 d2"),
        ("paer~", "d3"),
        ("id:d2", "d2"),
        ("Text:pear", "d3"),
    ],
)
@pytest.mark.parametrize("ranker", [BM25(), Dirichlet(), Boolean()], ids=repr)
def test_which_documents_match(index_of, query, expected, ranker):
    assert ids(index_of(FRUIT), query, ranker=ranker) == expected


def test_a_phrase_keeps_its_stop_words(index_of):
    index = index_of(
        ["tower of london", "tower london", "london tower", "tower in london", "the who"]
    )
    assert ids(index, '"tower of london"') == "d1"
    assert ids(index, '"the who"') == "d5"


def test_fields():
    index = Index.build(
        [{"id": "a", "title": "kiwi", "text": "fig"}, {"id": "b", "title": "fig", "text": "kiwi"}],
        "ix",
    )
    assert [
        ids(index, query)
        for query in ["title:kiwis", "title:ki*", "title:(fig OR lime)", '"kiwi fig"']
    ] == ["a", "a", "b", ""]


def test_a_boost_multiplies_scores(index_of):
    index = index_of(FRUIT)
    assert [hit.score for hit in index.search("kiw*^3")] == pytest.approx(
        [3 * hit.score for hit in index.search("kiw*")]
    )
    assert index.search("kiw*") == index.search("kiwi")


@pytest.mark.parametrize(
    "query",
    [
        '"kiwi plum',
        "kiwi AND",
        "(kiwi plum",
        "where's kiwi/plum?",
        "error: kiwi (I/O)",
        "C++ kiwi",
        "http://kiwi",
        "kiwi OR plum",
        "a* " * 11 + "kiwi",
    ],
)
def test_plain_or_broken_queries_rank_as_topics_do(index_of, query):
    index = index_of(FRUIT)
    assert index.search(query) == index.run({"q": query})["q"] != []


@given(
    corpora,
    st.lists(
        words | st.sampled_from([*'"()*?~^: 2', " AND ", " NOT ", " OR ", "text:", " ANDNOT "]),
        max_size=10,
    ),
)
def test_any_query_is_answered_and_explained(index_of, texts, pieces):
    explanation = Retriever(feedback=RM3()).explain(index_of(texts), "".join(pieces))
    assert [sum(parts.values()) for parts in explanation.parts] == pytest.approx(
        [hit.score for hit in explanation.hits]
    )


def test_did_you_mean_offers_the_closest_word(index_of):
    view = index_of(["min main main", "main min", "muffin recipe"]).view()
    assert did_you_mean(view, 'healthy "mufin" AND recipes') == 'healthy "muffin" AND recipes'
    assert did_you_mean(view, "muffins") is None


def test_a_snippet_shows_the_stretch_with_most_terms(index_of):
    text = "A kiwi. " + "filler " * 100 + "Ripe Kiwis and figs. " + "filler " * 100
    (pieces,) = Marker(index_of(FRUIT).view().analysis, ["kiwi", "fig"]).snippets([text])
    assert [piece.text for piece in pieces if piece.is_marked] == ["Kiwis", "figs"]
    assert "".join(piece.text for piece in pieces).strip("… ") in text


def test_more_like_this_prefers_rare_shared_words(index_of):
    view = index_of(["common figs unique", "common fig", "common"]).view()
    assert telling_words(view, "common figs unique").split()[0] == "figs"
