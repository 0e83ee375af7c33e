# Neural and learned ranking, and `best`: the mix that cross-validation picks.
# It needs the extras, pip install ".[neural,ltr]", and takes minutes on a CPU the first time.
collection: cranfield

systems:
  bm25:       {ranker: bm25}
  rm3:        {ranker: bm25, feedback: {method: rm3}}
  lsa:        {ranker: lsa}
  dense:      {ranker: dense, model: sentence-transformers/all-MiniLM-L6-v2}
  reranked:   {ranker: bm25, rerank: {model: cross-encoder/ms-marco-MiniLM-L6-v2, documents: 10}}
  hybrid:     {fuse: rrf, of: [rm3, dense]}
  lambdamart: {learn: lambdamart, of: [bm25, rm3, lsa, dense]}
  best:
    fuse: wsum
    normalise: z-score
    of:
      words:
        ranker: bm25
        feedback: {method: rm3}
        tune:
          k1: [0.9, 1.2, 2.0]
          b: [0.5, 0.75]
          feedback.method: [rm3, rocchio]
          feedback.documents: [5, 10]
          feedback.terms: [20, 50]
          feedback.weight: [0.3, 0.5, 0.7]
      concepts:
        ranker: lsa
        feedback: {method: rocchio, documents: 5, terms: 50}
        tune: {dimensions: [100, 200, 300], feedback.weight: [0, 0.5]}
      meaning:
        ranker: dense
    tune:
      weights.concepts: [0, 0.5, 1]
      weights.meaning: [0, 0.5, 1, 2]

measures: [AP, nDCG@10, P@10]
baseline: bm25
