"""Documents and a query in, ranked results out. Knows nothing of judgments.

Its names load on first use, so that scoring a run imports no Whoosh or Numba.
"""

import os
import warnings
from pathlib import Path

lazy from engine.formats.source import Source
lazy from engine.index.postings import Postings
lazy from engine.index.run import Hit, Passage, Run
lazy from engine.rankers.baselines import Everything, Nothing, Random
lazy from engine.rankers.bm25 import BM25, BM25F, BM25L, BM25Plus, Title
lazy from engine.rankers.boolean import Boolean
lazy from engine.rankers.contract import Ranker
lazy from engine.rankers.dense import Dense
lazy from engine.rankers.divergence import DPH, PL2, InL2
lazy from engine.rankers.formula import Formula
lazy from engine.rankers.frequency import Frequency
lazy from engine.rankers.latent import LSA
lazy from engine.rankers.likelihood import (
    AbsoluteDiscounting,
    Dirichlet,
    FieldMixture,
    JelinekMercer,
)
lazy from engine.rankers.pivoted import Pivoted
lazy from engine.rankers.proximity import Pairs, SequentialDependence
lazy from engine.rankers.tfidf import TFIDF
lazy from engine.rankers.whoosh_models import Whoosh
lazy from engine.search.index import Index
lazy from engine.stages.burstiness import Burstiness
lazy from engine.stages.candidates import Candidates
lazy from engine.stages.contract import System
lazy from engine.stages.expansion import SynonymFile, Synonyms
lazy from engine.stages.feedback.bo1 import Bo1
lazy from engine.stages.feedback.centroid import Centroid
lazy from engine.stages.feedback.contract import Feedback
lazy from engine.stages.feedback.rm3 import RM3
lazy from engine.stages.feedback.rocchio import Rocchio
lazy from engine.stages.fusion import Borda, CombMnz, CombSum, Fusion, FusionMethod, ReciprocalRank
lazy from engine.stages.live import Live
lazy from engine.stages.neighbours import Neighbours
lazy from engine.stages.passages import Passages
lazy from engine.stages.reranking import CrossEncoder, Reranked
lazy from engine.stages.retriever import Retriever
lazy from engine.stages.spelling import Spelling
lazy from engine.support.errors import InputError
lazy from engine.text.analysis import Analysis

# Python warns of Whoosh's old syntax on first import, unless the installer compiled it.
warnings.filterwarnings("ignore", category=SyntaxWarning, module=r".*\bwhoosh\b")

try:
    Path.home()
except RuntimeError:
    # With no home at all, NLTK fails to import and Numba makes a folder named "~". Both cope with
    # a home that cannot be written to.
    os.environ["HOME"] = os.devnull

__all__ = [
    "BM25",
    "BM25F",
    "BM25L",
    "DPH",
    "LSA",
    "PL2",
    "RM3",
    "TFIDF",
    "AbsoluteDiscounting",
    "Analysis",
    "BM25Plus",
    "Bo1",
    "Boolean",
    "Borda",
    "Burstiness",
    "Candidates",
    "Centroid",
    "CombMnz",
    "CombSum",
    "CrossEncoder",
    "Dense",
    "Dirichlet",
    "Everything",
    "Feedback",
    "FieldMixture",
    "Formula",
    "Frequency",
    "Fusion",
    "FusionMethod",
    "Hit",
    "InL2",
    "Index",
    "InputError",
    "JelinekMercer",
    "Live",
    "Neighbours",
    "Nothing",
    "Pairs",
    "Passage",
    "Passages",
    "Pivoted",
    "Postings",
    "Random",
    "Ranker",
    "ReciprocalRank",
    "Reranked",
    "Retriever",
    "Rocchio",
    "Run",
    "SequentialDependence",
    "Source",
    "Spelling",
    "SynonymFile",
    "Synonyms",
    "System",
    "Title",
    "Whoosh",
]
