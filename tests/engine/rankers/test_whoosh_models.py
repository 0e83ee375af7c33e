from collections import Counter

import pytest
import whoosh.index
from hypothesis import given, settings
from hypothesis import strategies as st
from whoosh import fields, query, scoring

from engine import Analysis, Index, Whoosh
from tests.strategies import PLAIN, ids, queries, texts


@settings(max_examples=15)
@given(st.dictionaries(ids, st.tuples(texts, texts), min_size=1, max_size=8), queries)
def test_scores_are_those_of_plain_whoosh(tmp_path_factory, pages, text):
    """Fields have under 10 words here, so Whoosh's own rounded lengths are exact."""
    documents = [{"id": id, "title": title, "text": body} for id, (title, body) in pages.items()]
    ours = Index.build(documents, tmp_path_factory.mktemp("ours"))
    schema = fields.Schema(id=fields.ID(stored=True), title=fields.TEXT, text=fields.TEXT)
    theirs = whoosh.index.create_in(str(tmp_path_factory.mktemp("theirs")), schema)
    with theirs.writer() as writer:
        for document in documents:
            writer.add_document(**document)
    for ranker, weighting in [
        (Whoosh(k1=2, b=0.3), scoring.BM25F(K1=2, B=0.3)),
        (Whoosh(model="TF_IDF"), scoring.TF_IDF()),
        (Whoosh(model="pl2", c=2), scoring.PL2(c=2)),
        (Whoosh(model="frequency"), scoring.Frequency()),
    ]:
        expected = Counter()
        with theirs.searcher(weighting=weighting) as searcher:
            for term in (query.Term(f, word) for word in text.split() for f in ("title", "text")):
                expected.update({hit["id"]: hit.score for hit in searcher.search(term, limit=None)})
        assert dict(ours.search(text, ranker, 100, PLAIN)) == pytest.approx(dict(expected))


def test_it_uses_the_systems_analysis(index_of):
    index = index_of(["permitted", "the"])
    assert [hit.id for hit in index.search("the permits", Whoosh())] == ["d1"]
    unstemmed = Analysis(stemmer="none", stopwords="none")
    assert [hit.id for hit in index.search("the permits", Whoosh(), analysis=unstemmed)] == ["d2"]


def test_a_parameter_of_another_model_is_refused():
    with pytest.raises(ValueError, match="pl2 has no parameter k1"):
        Whoosh(model="pl2", k1=2)
