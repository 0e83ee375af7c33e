import pytest

from engine import InputError
from evaluation import parse_measure
from evaluation.measures.names import parse_measures


@pytest.mark.parametrize(
    ("spelling", "printed"),
    [
        ("map", "AP"),
        ("MRR", "RR"),
        ("ndcg_cut_10", "nDCG@10"),
        ("ndcg_cut.10", "nDCG@10"),
        ("NDCG @ 10", "nDCG@10"),
        ("P_5", "P@5"),
        ("p10", "P@10"),
        ("P(rel=2.0)@5", "P(rel=2)@5"),
        ("recall", "SetR"),
        ("recall_1000", "R@1000"),
        ("F1@10", "F@10"),
        ("set_F", "SetF"),
        ("iprec_at_recall_0.50", "IPrec@0.5"),
        ("IPrec@0", "IPrec@0.0"),
        ("11pt_avg", "IPrecAvg"),
        ("nDCG(gains={2: 5, 1: 0.5})@3", "nDCG(gains={1:0.5,2:5})@3"),
    ],
)
def test_each_measure_has_one_printed_form(spelling, printed):
    (measure,) = parse_measures([spelling, printed])
    assert str(measure) == printed


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("nDGC@10", "Did you mean 'nDCG'"),
        ("P", "needs a cutoff"),
        ("P@0", "whole number from 1"),
        ("P@2.5", "whole number from 1"),
        ("P@k", "must be a number"),
        ("IPrec@5", "recall from 0 to 1"),
        ("AP(rell=2)", "Did you mean 'rel'"),
        ("AP(2)", "not written like"),
        ("nDCG(dcg='x')", "must be 'log2' or"),
        ("AP(rel=__import__('os'))", "not written like"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(InputError, match=message):
        parse_measure(text)
