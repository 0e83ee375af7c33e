"""Topics, judgments and runs in; measures, comparisons and reports out.

Its names load on first use, so that scoring a run imports no Whoosh or Numba.
"""

lazy from evaluation.collection.lookup import load_collection
lazy from evaluation.config.auto import Auto
lazy from evaluation.data.judgments import Judgments
lazy from evaluation.data.runs import read_run, write_run
lazy from evaluation.experiment.comparison import compare
lazy from evaluation.experiment.fusing import fuse
lazy from evaluation.experiment.leaderboard import leaderboard
lazy from evaluation.experiment.loading import load_system
lazy from evaluation.experiment.runner import run_experiment
lazy from evaluation.explaining.explainer import Explainer
lazy from evaluation.measures.contract import BinaryMeasure, Measure
lazy from evaluation.measures.names import parse_measure
lazy from evaluation.measures.rankings import Rankings
lazy from evaluation.results.results import Results
lazy from evaluation.scoring.scores import Scores, evaluate
lazy from evaluation.statistics.settings import Statistics

__all__ = [
    "Auto",
    "BinaryMeasure",
    "Explainer",
    "Judgments",
    "Measure",
    "Rankings",
    "Results",
    "Scores",
    "Statistics",
    "compare",
    "evaluate",
    "fuse",
    "leaderboard",
    "load_collection",
    "load_system",
    "parse_measure",
    "read_run",
    "run_experiment",
    "write_run",
]
