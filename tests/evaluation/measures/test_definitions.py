from fractions import Fraction

import pytest
import pytrec_eval
from hypothesis import given, settings
from hypothesis import strategies as st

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
}


def assert_equals_trec_eval(qrels, run, names, **options):
    scores = evaluate(qrels, run, names)
    expected = pytrec_eval.RelevanceEvaluator(qrels, names.values(), **options).evaluate(run)
    for (ours, values), theirs in zip(scores.per_topic.items(), names.values(), strict=True):
        assert values == pytest.approx({topic: expected[topic][theirs] for topic in qrels}), ours


@settings(max_examples=150)
@given(judged_runs(), st.integers(1, 3), st.booleans())
def test_each_topic_equals_trec_eval(judged_run, level, judged_only):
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
