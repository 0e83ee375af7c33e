import math
import shutil
from fractions import Fraction

import ir_measures
import pytest
import pytrec_eval
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from engine import InputError
from evaluation import evaluate
from tests.strategies import in_order, judged_runs

pytestmark = pytest.mark.filterwarnings("ignore:The run retrieves no judged")

IN_TREC_EVAL = {
    "AP": "map",
    "AP@5": "map_cut_5",
    "P@1": "P_1",
    "P@7": "P_7",
    "R@3": "recall_3",
    "RR": "recip_rank",
    "Rprec": "Rprec",
    "SetP": "set_P",
    "SetR": "set_recall",
    "SetF": "set_F",
    "TP": "num_rel_ret",
    "NumRelRet": "num_rel_ret",
    "NumRel": "num_rel",
    "NumNonRelJudgedRet": "num_nonrel_judged_ret",
    "Success@3": "success_3",
    "Bpref": "bpref",
    "infAP": "infAP",
}


def assert_equals_trec_eval(qrels, run, names, **options):
    scores = evaluate(qrels, run, names)
    expected = pytrec_eval.RelevanceEvaluator(qrels, names.values(), **options).evaluate(run)
    for (ours, values), theirs in zip(scores.per_topic.items(), names.values(), strict=True):
        assert values == pytest.approx({topic: expected[topic][theirs] for topic in qrels}), ours


@settings(max_examples=150)
@given(judged_runs(lowest=-1), st.integers(1, 3), st.booleans())
def test_each_topic_equals_trec_eval(judged_run, level, judged_only):
    # trec_eval's own arrays go wrong on a topic with only negative grades.
    assume(all(max(grades.values()) >= 0 for grades in judged_run[0].values()))

    def with_options(name, options):
        base, at, cutoff = name.partition("@")
        return f"{base}({options}judged_only={judged_only}){at}{cutoff}"

    names = {with_options(ours, f"rel={level},"): theirs for ours, theirs in IN_TREC_EVAL.items()}
    names |= {with_options("nDCG", ""): "ndcg", with_options("nDCG@3", ""): "ndcg_cut_3"}
    options = {"relevance_level": level, "judged_docs_only_flag": judged_only}
    assert_equals_trec_eval(*judged_run, names, **options)


@given(judged_runs())
def test_the_other_measures_equal_exact_fractions(judged_run):
    qrels, run = judged_run
    levels = [f"IPrec@{tenths / 10}" for tenths in range(11)]
    others = ["IPrecAvg", "F@3", "SearchLength@5", "FP", "FN", "TN", "Accuracy", "Fallout"]
    scores = evaluate(qrels, run, levels + others, documents=20).per_topic
    for topic, grades in qrels.items():
        relevant = {id for id, grade in grades.items() if grade > 0}
        ranking = in_order(run[topic])
        found = [len(relevant & set(ranking[:k])) for k in range(1, len(ranking) + 1)]
        points = [(Fraction(n, len(relevant) or 1), Fraction(n, k)) for k, n in enumerate(found, 1)]
        curve = [max((p for r, p in points if r >= Fraction(t, 10)), default=0) for t in range(11)]
        fp, fn = len(set(ranking) - relevant), len(relevant - set(ranking))
        tn = 20 - len(relevant | set(ranking))
        expected = [
            *curve,
            Fraction(sum(curve), 11),
            Fraction(2 * found[:3][-1], 3 + len(relevant)),
            next((k for k, n in enumerate(found[:5], 1) if n), 6),
            *(fp, fn, tn, Fraction(20 - fp - fn, 20), Fraction(fp, fp + tn)),
        ]
        assert [values[topic] for values in scores.values()] == pytest.approx(
            list(map(float, expected))
        )


def test_five_pages():
    expected = {"TP": 1, "FP": 1, "FN": 2, "TN": 1, "SetP": 1 / 2, "SetR": 1 / 3, "Accuracy": 2 / 5}
    scores = evaluate({"q": ["P3", "P4", "P5"]}, {"q": ["P2", "P3"]}, expected, documents=5)
    assert dict(scores) == pytest.approx(expected)


def test_interpolation_with_relevant_documents_at_ranks_1_and_4():
    expected = {
        "IPrec@0.0": 1,
        "IPrec@0.5": 1,
        "IPrec@0.6": 0.5,
        "IPrec@1.0": 0.5,
        "IPrecAvg": 0.772727,
    }
    scores = evaluate({"q": ["a", "d"]}, {"q": ["a", "b", "c", "d"]}, expected)
    assert dict(scores) == pytest.approx(expected, abs=1e-6)


def test_recall_levels_are_exact():
    assert evaluate({"q": ["a", "b", "c"]}, {"q": ["a", "b"]}, "IPrec@0.7")["IPrec@0.7"] == 0
    relevant = [str(number) for number in range(25)]
    assert evaluate({"q": relevant}, {"q": relevant[:7]}, "IPrec@0.28")["IPrec@0.28"] == 1


def test_gains():
    names = ["nDCG", "nDCG(dcg='exp-log2')", "nDCG(gains={2:3})"]
    scores = evaluate({"q": {"a": 2, "b": 1}}, {"q": ["b", "a"]}, names)
    assert list(scores.values()) == pytest.approx([0.859719, 0.796708, 0.796708], abs=1e-6)


def test_precision_divides_by_k_when_fewer_are_returned():
    assert evaluate({"q": ["d3"]}, {"q": ["d3"]}, "P@10")["P@10"] == 0.1


@given(judged_runs(lowest=-1))
def test_user_models_equal_their_loops(judged_run):
    qrels, run = judged_run
    names = ["ERR@5", "RBP(p=0.5)", "RBPResidual(p=0.5)", "DCG", "RR@2", "Judged@4"]
    scores = evaluate(qrels, run, names).per_topic
    for topic, grades in qrels.items():
        ranking = [grades.get(id, -1) for id in in_order(run[topic])]
        err, reaches = 0, 1
        for rank, grade in enumerate(ranking[:5], 1):
            stops = (2 ** max(grade, 0) - 1) / 16
            err, reaches = err + reaches * stops / rank, reaches * (1 - stops)
        ranked = list(enumerate(ranking, 1))
        expected = [
            err,
            sum(0.5**rank for rank, grade in ranked if grade > 0),
            sum(0.5**rank for rank, grade in ranked if grade < 0) + 0.5 ** len(ranking),
            sum(max(grade, 0) / math.log2(rank + 1) for rank, grade in ranked),
            next((1 / rank for rank, grade in ranked[:2] if grade > 0), 0),
            sum(grade >= 0 for grade in ranking[:4]) / len(ranking[:4]),
        ]
        assert [values[topic] for values in scores.values()] == pytest.approx(expected, abs=1e-12)


def test_err_and_judged_equal_ir_measures():
    qrels = {"1": {"a": 3, "b": 0, "c": 1}, "2": {"a": 4}}
    run = {"1": {"x": 4.0, "c": 3.0, "b": 2.0, "a": 1.0}, "2": {"a": 2.0, "y": 1.0}}
    measures = [ir_measures.Judged @ 3] + [ir_measures.ERR @ 10] * bool(shutil.which("perl"))
    expected = {
        str(m): value for m, value in ir_measures.calc_aggregate(measures, qrels, run).items()
    }
    assert dict(evaluate(qrels, run, expected)) == pytest.approx(expected, abs=1e-5)


def test_figures_that_are_not_plain_means():
    qrels, run = {"1": ["a"], "2": ["a", "b", "c"]}, {"1": ["x", "y", "z", "a"], "2": ["a"]}
    expected = {
        "GMAP": math.sqrt(1 / 4 * 1 / 3),
        "SetP(micro=True)": 2 / 5,
        "SetR(micro=True)": 2 / 4,
        "SetF(micro=True)": 4 / 9,
        "NumRet": 5,
        "NumQ": 2,
    }
    assert dict(evaluate(qrels, run, expected)) == pytest.approx(expected)


def test_real_valued_grades():
    scores = evaluate({"q": {"a": 0.5, "b": 0.25}}, {"q": ["b", "a"]}, ["AP", "AP(rel=0.5)", "DCG"])
    assert list(scores.values()) == pytest.approx([1, 0.5, 0.25 + 0.5 / math.log2(3)])


def test_err_refuses_a_grade_above_its_scale():
    with pytest.raises(InputError, match="raise max_grade"):
        evaluate({"q": {"a": 5}}, {"q": ["a"]}, "ERR")


PLUG_IN = """
from evaluation import BinaryMeasure

class Hits(BinaryMeasure):
    bonus: float = 0

    def per_topic(self, r):
        return r.total(r.is_relevant) + self.bonus
"""


def test_a_measure_from_a_users_file(write):
    write("my measures.py", PLUG_IN)
    scores = evaluate(
        {"q": ["a", "b"]}, {"q": ["a", "x", "b"]}, ["my measures.py:Hits(bonus=0.5)@2"]
    )
    assert dict(scores) == {"Hits(bonus=0.5)@2": 1.5}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("r.is_relevant", "r.nothing", "mine.py, line 8: AttributeError"),
        ("self.bonus", "float('nan')", "mine.py: .*one finite number per topic"),
        ("float = 0", "float = = 0", "mine.py, line 5: SyntaxError"),
        ("class Hits", "class Hit", "Did you mean 'Hit'"),
        ("per_topic", "pertopic", "needs the method per_topic"),
    ],
)
def test_a_faulty_measure_points_at_its_file(write, old, new, message):
    write("mine.py", PLUG_IN.replace(old, new))
    with pytest.raises(InputError, match=message):
        evaluate({"q": ["a"]}, {"q": ["a"]}, ["mine.py:Hits"])
