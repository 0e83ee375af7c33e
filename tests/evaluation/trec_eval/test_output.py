import re

import pytest

OUT_OF_SCOPE = re.compile(r"(G|binG|Rndcg|ndcg_rel|relstring\S*)\s")
PARAMETERS = (
    "-q -miprec_at_recall..10,.20,.25,.75,.50 -m P.5,7,3 -m recall.20,2000 -m Rprec_mult.5.0,0.2,0.35 "
    "-mutility.2,-1,0,0 -m 11pt_avg..25,.5,.75 -mndcg.1=3,2=9,4=4.5 -mndcg_cut.10,20,23.4 -msuccess.2,5,20"
)


@pytest.mark.parametrize(
    ("expected", "arguments"),
    [
        ("out.test", "qrels.test results.test"),
        ("out.test.a", "-m all_trec qrels.test results.test"),
        ("out.test.aq", "-m all_trec -q qrels.test results.test"),
        ("out.test.aqc", "-m all_trec -q -c qrels.test results.trunc"),
        ("out.test.aqcM", "-m all_trec -q -c -M100 qrels.test results.trunc"),
        ("out.test.aql", "-m all_trec -q -l2 qrels.rel_level results.test"),
        ("out.test.meas_params", f"{PARAMETERS} qrels.test results.test"),
    ],
)
def test_nists_expected_output(rankbench, public_data, monkeypatch, expected, arguments):
    monkeypatch.chdir(public_data / "trec_eval")
    lines = (public_data / "trec_eval" / expected).read_bytes().decode().splitlines(keepends=True)
    in_scope = "".join(line for line in lines if not OUT_OF_SCOPE.match(line))
    assert rankbench("trec-eval", *arguments.split()).out == in_scope


def test_version_9s_own_ways(rankbench, write):
    write("qrels", "1 0 a 1\n1 0 b 1\n1 0 c 1\n2 0 a 1\n")
    write("run", "1 Q0 a 1 1.000000002 x\n1 Q0 z 2 1.000000001 x\n1 Q0 b 3 0 x\n")

    def figure(*flags):
        return rankbench("trec-eval", *flags, "qrels", "run").out.split()[-1]

    assert figure("-m", "recip_rank") == "0.5000"
    assert figure("-m", "recip_rank", "-c") == "0.2500"
    assert figure("-m", "recip_rank", "-J") == "1.0000"
    assert figure("-m", "iprec_at_recall.0.7") == "0.6667"
    assert "all" not in rankbench("trec-eval", "-qn", "qrels", "run").out.split()


@pytest.mark.parametrize(
    ("measure", "message"),
    [
        *[
            (name, "unsupported")
            for name in ["G", "binG", "Rndcg", "ndcg_rel", "relstring.20", "prefs_pair"]
        ],
        ("P_10", "Write P.10."),
        ("P.x", "does not fit"),
    ],
)
def test_refused_measures(rankbench, measure, message):
    code, _, err = rankbench("trec-eval", "-m", measure, "qrels", "run")
    assert code == 2
    assert message in err
