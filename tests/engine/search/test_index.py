import random

import pandas as pd
import polars as pl
import pytest

from engine import Index, InputError, Source
from tests.strategies import FRUIT


def test_an_index_reopens_with_its_text(write):
    write(
        "docs.jsonl",
        '{"id": "a", "title": "Café", "text": "kiwi\\nplum"}\n{"id": "b", "text": "fig"}',
    )
    Index.build("docs.jsonl", "index")
    index = Index.open("index")
    assert index.document("a") == {"id": "a", "title": "Café", "text": "kiwi\nplum"}
    assert [hit.id for hit in index.search("café")] == ["a"]
    with pytest.raises(KeyError):
        index.document("c")


def test_a_frames_whole_numbers_are_ids_as_they_are_written():
    frame = pl.DataFrame({"id": [10, -2, 2**63 - 1], "text": ["kiwi", "fig", "plum"]})
    assert Index.build(frame, "index").ids.to_list() == ["-2", "10", "9223372036854775807"]


@pytest.mark.parametrize("frame", [pl.DataFrame, pd.DataFrame])
def test_documents_from_a_data_frame(frame):
    index = Index.build(frame({"docno": [7, 8], "Text": ["kiwi", None]}), "index")
    assert [index.document(id) for id in index.ids] == [
        {"id": "7", "text": "kiwi"},
        {"id": "8", "text": ""},
    ]


def test_updates_equal_a_fresh_build(index_of):
    folder = index_of(FRUIT).folder
    Index.update(folder, [{"id": "d2", "text": "lime kiwi"}, {"id": "a", "text": "kiwi"}])
    updated = Index.update(folder, delete=["d3"])
    fresh = index_of({"d1": FRUIT[0], "d2": "lime kiwi", "a": "kiwi"})
    assert updated.search("kiwi fig lime pear") == fresh.search("kiwi fig lime pear")
    assert updated.document("d2")["text"] == "lime kiwi"


def test_deleting_an_unknown_id_changes_nothing(index_of):
    folder = index_of(FRUIT).folder
    with pytest.raises(InputError, match="no document d9"):
        Index.update(folder, delete=["d1", "d9"])
    assert len(Index.open(folder)) == 3


def test_building_again_replaces_the_documents_but_not_under_an_open_index(index_of):
    random.seed(1)
    before = index_of(FRUIT)
    random.seed(1)
    after = Index.build([{"id": "x", "text": "kiwi"}], before.folder)
    assert [hit.id for hit in after.search("kiwi")] == ["x"]
    assert [hit.id for hit in before.search("kiwi")] == ["d1", "d2"]


def test_a_folder_with_other_files_is_left_alone(write):
    mine = write("folder/MAIN_notes.txt", "mine")
    with pytest.raises(InputError, match="is not an index"):
        Index.build([{"id": "a", "text": "kiwi"}], mine.parent)
    assert list(mine.parent.iterdir()) == [mine]


@pytest.mark.parametrize(
    ("field", "word"), [("title", "kiwi"), ("text", "plum"), ("metadata.abstract", "fig")]
)
def test_an_update_reads_the_fields_that_the_build_chose(write, field, word):
    rest = '"title": "kiwi", "text": "plum", "metadata": {"abstract": "fig"}}'
    Index.build(Source(write("a.jsonl", '{"id": "a", ' + rest), fields=[field]), "index")
    index = Index.update("index", write("b.jsonl", '{"id": "b", ' + rest))
    found = {each: len(index.search(each)) for each in ("kiwi", "plum", "fig")}
    assert found == {"kiwi": 0, "plum": 0, "fig": 0} | {word: 2}
