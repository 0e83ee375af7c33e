import pytest

from engine import InputError
from evaluation import Judgments


def rows(path, **options):
    return Judgments.read(path, **options).to_frame().rows()


@pytest.mark.parametrize(
    "content",
    [
        "1 0 28 1\n1 0 35 1\n2 0 28 1\n",
        "\ufeff2\tQ0  28 1\r\n\r\n# a note\r\n1 4.5 35 1.0\r\n1 0 28 1",
        "query-id\tcorpus-id\tscore\r\n1\t28\t1\r\n1\t35\t1\r\n2\t28\t1\r\n",
        "docno qid label\n28 1 1\n35 1 1\n28 2 1\n",
        "1 28 1 \n1 35 1 \n2 28 1 \n1 28 1\n",
        "     1     28\t0\t0.000000\r\n     1     35\t0\t0.000000\r\n     2     28\t0\t0.000000\r\n",
        "1 28\n1 35\n2 28\n",
    ],
)
def test_each_layout_is_recognised(write, content):
    assert rows(write("qrels", content)) == [("1", "28", 1), ("1", "35", 1), ("2", "28", 1)]


def test_grades_are_mapped_once(write):
    file = write("qrels", "q a 1\nq b 4\nq c -1\nq d 2\nq e Yes\n")
    grades = {"1": 4, "4.0": 1, "-1": 0, "yes": 1}
    assert [grade for *_, grade in rows(file, grades=grades)] == [4, 1, 0, 2, 1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("q 0 a 1\nq 0 b 1\nq 0 a 2\n", "two grades.*line 1 and .*line 3"),
        ("q 0 a 1\nq 0 b yes\n", "line 2: the grade 'yes'"),
        ("1 0 5\n2 0 6\n", "without their last column"),
        ("q Q0 a 1 2.0 tag\n", "looks like a run"),
        ("\n", "no judgments"),
    ],
)
def test_mistakes_are_located(write, content, message):
    with pytest.raises(InputError, match=message):
        rows(write("qrels", content))
