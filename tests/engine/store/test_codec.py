"""Whoosh itself, on an index of array segments and on one that its own codec wrote."""

import whoosh.index
from hypothesis import given, settings
from hypothesis import strategies as st
from whoosh.qparser import FuzzyTermPlugin, QueryParser

from engine import Index
from tests.strategies import ids, texts, words

pages = st.dictionaries(ids, st.tuples(texts, texts), min_size=1, max_size=8)
FORMS = [
    *["{0}", "{0} {1}", "{0} OR {1} OR {2}", "{0} NOT {1}", '"{0} {1}"', '"{0} {1}"~3'],
    *["title:{0}", 'title:"{0} {1}" OR {2}', "p*", "*i?e", "kiwy~1", "[f TO m]", "id:a", "*"],
]


def documents_of(pages):
    return [{"id": id, "title": title, "text": text} for id, (title, text) in pages.items()]


def matches(index, text):
    parser = QueryParser("text", index.schema)
    parser.add_plugin(FuzzyTermPlugin())
    with index.searcher() as searcher:
        return sorted(hit["id"] for hit in searcher.search(parser.parse(text), limit=None))


@settings(max_examples=25)
@given(pages, st.none() | pages, st.tuples(words, words, words))
def test_whoosh_finds_the_same_as_on_its_own_codec(tmp_path_factory, first, second, chosen):
    folder = tmp_path_factory.mktemp("ours")
    Index.build(documents_of(first), folder)
    if second:
        Index.update(folder, documents_of(second))
    ours = whoosh.index.open_dir(str(folder))
    theirs = whoosh.index.create_in(str(tmp_path_factory.mktemp("theirs")), ours.schema)
    with theirs.writer() as writer:
        for document in documents_of(first | (second or {})):
            writer.add_document(**document)
    for text in (form.format(*chosen) for form in FORMS):
        assert matches(ours, text) == matches(theirs, text), text


def test_whoosh_reads_statistics_stored_text_and_highlights(index_of):
    index = whoosh.index.open_dir(str(index_of(["A Kiwi, a CAFÉ; kiwi.", "fig " * 1000]).folder))
    with index.searcher() as searcher:
        (hit,) = searcher.search(QueryParser("text", index.schema).parse("Café"), limit=1)
        assert ">CAFÉ</b>" in hit.highlights("text")
        assert searcher.doc_field_length(1, "text") == 1000
        assert searcher.frequency("text", "kiwi") == 2
        assert list(searcher.lexicon("text")) == [b"a", "café".encode(), b"fig", b"kiwi"]
        assert searcher.suggest("text", "kiwy") == ["kiwi"]
        assert searcher.document(id="d2")["text"] == "fig " * 1000
