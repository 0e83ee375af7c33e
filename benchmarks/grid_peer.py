"""The grid as it is done today: bm25s and pytrec_eval, tokenising once per analysis."""

import itertools
import json
import statistics
import sys
from pathlib import Path

import bm25s
import pytrec_eval
import Stemmer

data = json.loads(Path(sys.argv[1]).read_text())
ids, topics = list(data["documents"]), list(data["topics"])
evaluator = pytrec_eval.RelevanceEvaluator(data["judgments"], {"map"})
figures = []
for stop_words, stemmer in itertools.product(
    [[], data["stop words"]], [None, Stemmer.Stemmer("english")]
):
    options = {
        "token_pattern": r"\w+",
        "stopwords": stop_words,
        "stemmer": stemmer,
        "show_progress": False,
    }
    corpus = bm25s.tokenize(list(data["documents"].values()), **options)
    queries = bm25s.tokenize(list(data["topics"].values()), return_ids=False, **options)
    for k1, b in itertools.product(data["k1"], data["b"]):
        # The NumPy back end: at this size it is done before Numba has compiled.
        index = bm25s.BM25(k1=k1, b=b)
        index.index(corpus, show_progress=False)
        documents, scores = index.retrieve(queries, k=1000, show_progress=False)
        run = {
            topic: {
                ids[document]: score
                for document, score in zip(row, values, strict=True)
                if score > 0
            }
            for topic, row, values in zip(topics, documents.tolist(), scores.tolist(), strict=True)
        }
        figures.append(statistics.fmean(each["map"] for each in evaluator.evaluate(run).values()))
print(max(figures))
