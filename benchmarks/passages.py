"""A second input for the engines: few different words, so that postings are long.

Each passage is three sentences drawn from NFCorpus's abstracts, and the topics are their titles.
There are no judgments.
"""

from functools import cache

import numpy as np
import polars as pl

from benchmarks.large_collection import TOPIC_COUNT, LargeCollection
from benchmarks.race import public_data
from evaluation import load_collection

PASSAGES, SENTENCES = 200_000, 3


@cache
def abstracts() -> pl.DataFrame:
    public_data()
    index = load_collection("nfcorpus").index
    return pl.DataFrame([{"id": id, **index.document(id)} for id in index.ids])


def build() -> LargeCollection:
    papers = abstracts()
    sentences = papers["text"].str.split(". ").explode()
    drawn = np.random.default_rng(0).integers(len(sentences), size=(SENTENCES, PASSAGES))
    documents = pl.select(
        id=pl.format("p{}", pl.int_range(PASSAGES)),
        text=pl.concat_str([sentences.gather(each) for each in drawn], separator=". "),
    )
    titles = papers["title"].head(TOPIC_COUNT)
    return LargeCollection(documents, {f"q{n}": title for n, title in enumerate(titles)}, {})
