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
        "1 28 35\n2 28\n",
        "1 2 28 35\n2 1 28\n",
        "My judgments\n1 0 28 1\n1 0 35 1\n2 0 28 1\n#1 0 99 1\n",
        "1,28,1\n1,35,1\n2,28,1\n",
        'Round 2\nQuery ID;Query;Doc ID;Relevant\n1;"a b";28;Yes\n1;a b;35;1,0\n1;a b;36;\n2;c;28;TRUE\n',
        '{"1": {"28": 1, "35": true}, "2": ["28"]}',
        '[{"qid": 1, "docno": 28, "label": 1}, {"qid": 1, "docno": 35, "label": 1}, {"qid": 2, "docno": 28, "label": 1}]',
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
        ("q 0 a 1\nq 0 b good\n", "line 2: the grade 'good'"),
        ("1 0 5\n2 0 6\n", "without their last column"),
        ("q Q0 a 1 2.0 tag\n", "looks like a run"),
        ("1,a,\n1,b,\n", "every grade is blank"),
        ("\n", "no judgments"),
    ],
)
def test_mistakes_are_located(write, content, message):
    with pytest.raises(InputError, match=message):
        rows(write("qrels", content))


@pytest.mark.parametrize(
    ("merge", "expected"),
    [(None, [1, 0]), ("max", [3, 1]), ("min", [0, 0]), ("mean", [4 / 3, 0.5])],
)
def test_several_assessors(write, merge, expected):
    long = write("long.csv", "topic,doc,judge,grade\nq,a,x,0\nq,a,y,1\nq,a,z,3\nq,b,x,1\nq,b,y,0\n")
    wide = write("wide.csv", "topic,doc,x,y,z\nq,a,0,1,3\nq,b,1,0,\n")
    for judgments in [
        Judgments.read(long, merge=merge),
        Judgments.read(wide, merge=merge, grade=["x", "y", "z"]),
    ]:
        assert judgments.grade.tolist() == pytest.approx(expected)
        assert "disagree on 2 documents" in judgments.remarks[0]
