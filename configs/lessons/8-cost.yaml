# Lesson 8. What quality costs: the time to answer, to build the index and to update it.
collection: everyday

systems:
  bm25:   {ranker: bm25}
  rm3:    {ranker: bm25, feedback: {method: rm3}}   # searches twice
  whoosh: {ranker: whoosh, model: bm25f}            # scores in pure Python

measures: [nDCG@10]
update_cost: 20   # time the replacement of 20 documents, in a copy of the index

expect:
  bm25:
    nDCG@10: {value: 0.46, within: 0.0001}
  rm3:
    nDCG@10: {value: 0.4929, within: 0.0001}
  whoosh:
    nDCG@10: {value: 0.4797, within: 0.0001}
