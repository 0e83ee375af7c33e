import gzip

import pytest

from engine import InputError, Source
from engine.formats.documents import read_documents, read_table

EXPECTED = [("1", "Kiwi", "a green fruit"), ("02", "", "fig & plum")]
FILES = {
    "jsonl": '{"_id": 1, "title": "Kiwi", "text": "a green fruit", "metadata": {}}\n\n'
    '{"_id": "02", "title": null, "Text": "fig & plum"}\n',
    "smart": ".I 1\n.T \nKiwi\n.A\nNobody\n.W\na green\n.W\nfruit\n.X\n1 5 1\n.I 02\n.W\nfig & plum\n",
    "trec": "<DOC>\n<DOCNO> 1 </DOCNO><DATE>May</DATE>\n<HEADLINE><P>Kiwi</P></HEADLINE>\n"
    "<TEXT><P>a green</P><!-- note --><P>fruit</P></TEXT></DOC>\n"
    "<doc><docno>02</docno>\nfig &amp; plum\n</doc>\n",
    "tsv": "ID\tTitle\tBody\n1\tKiwi\ta green fruit\n\n02\t\tfig & plum\n",
}


def rows(documents):
    return [
        tuple(" ".join(cell.split()) for cell in row) for row in read_documents(documents).rows()
    ]


@pytest.mark.parametrize("format", FILES)
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "\n" + text.strip(),
    ],
)
def test_each_format_is_recognised(write, format, saved):
    assert rows(write("documents", saved(FILES[format]))) == EXPECTED


def test_gzip_folders_globs_and_lists(write):
    write("docs/a.gz", gzip.compress(b"1\tkiwi\n"))
    write("docs/more/b.tsv", "2\tfig\n")
    write("docs/.hidden", b"\xff")
    for source in ["docs", "docs/**/*.*", ["docs/a.gz", "docs/more"]]:
        assert rows(source) == [("1", "kiwi"), ("2", "fig")]


def test_chosen_id_and_fields(write):
    file = write("d.jsonl", '{"key": 1.10, "Full Name": "kiwi", "tags": ["a", "b"], "text": "x"}')
    table = read_documents(Source(file, id="key", fields=["full name", "tags"]))
    assert table.to_dicts() == [{"id": "1.10", "full_name": "kiwi", "tags": "a\nb"}]


def test_long_ids_are_kept_whole(write):
    ids = ["x" * 20 + "1", "x" * 20 + "2"]
    assert [id for id, _ in rows(write("d.tsv", "".join(f"{id}\tkiwi\n" for id in ids)))] == ids


def test_a_repeated_document_counts_once_and_a_different_one_is_an_error(write):
    assert rows(write("same.tsv", "a\tkiwi\na\tkiwi\n")) == [("a", "kiwi")]
    files = [write("one.tsv", "a\tkiwi\n"), write("two.tsv", "b\tfig\na\tplum\n")]
    with pytest.raises(InputError, match=r"id 'a': .*one.tsv, line 1 and .*two.tsv, line 2"):
        read_documents(files)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"id": "a", "text": "x"}\n{"id": ', "line 2: each line must be one whole JSON object"),
        ('{"id": "a", "text": "x"}\n{"text": "y"}', "line 2: this document has no id"),
        ('{"id": "a", "words": "x"}', "Its fields are: id, words"),
        ("<DOC><DOCNO>1</DOCNO></DOC>\n<DOC><DOCNO>2</DOCNO>cut", "line 2: <DOC> has no partner"),
        (b"a\tkiwi\nb\tcaf\xe9\n", "line 2: this is not utf-8 text.*encoding"),
        ("just some words", "none of the formats"),
        ("", "no documents"),
    ],
)
def test_mistakes_are_located(write, content, message):
    with pytest.raises(InputError, match=message):
        read_documents(write("bad", content))


def test_a_trec_topic_keeps_a_wrapped_title_and_drops_labels(write):
    file = write(
        "topics",
        "<top>\n<num> Number: 051\n<title> Topic: Airbus\nSubsidies\n\n<desc> Description:\nAid.\n</top>",
    )
    assert read_table(Source(file), "topic").rows() == [("051", "Airbus\nSubsidies")]
    assert read_table(Source(file, fields=["description"]), "topic").rows() == [("051", "Aid.")]


@pytest.mark.parametrize(
    ("name", "count", "first"),
    [
        ("adhoc.51-100.txt", 50, ("051", "Airbus Subsidies")),
        ("adhoc.401-450.txt", 50, ("401", "foreign minorities, Germany")),
        ("covid-round5.xml", 50, ("1", "coronavirus origin")),
        ("dl19-passage.txt", 43, ("156493", "do goldfish grow")),
    ],
)
def test_nists_topics(public_data, name, count, first):
    table = read_table(Source(public_data / f"trec/topics/topics.{name}"), "topic")
    assert (table.height, table.row(0)) == (count, first)
    assert not table[:, 1].str.contains("Topic:|Number:|Description:").any()
