# The main ranking strategies, and `best`: the mix of them that cross-validation picks.
# Run it on any collection: rankbench run configs/shootout.yaml --collection cisi
collection: cranfield

systems:
  bm25:      {ranker: bm25}
  tfidf:     {ranker: tfidf, scheme: lnc.ltc}
  dirichlet: {ranker: dirichlet}
  dph:       {ranker: dph}
  sdm:       {ranker: sdm}
  lsa:       {ranker: lsa}
  rm3:       {ranker: bm25, feedback: {method: rm3}}
  bo1:       {ranker: bm25, feedback: {method: bo1}}
  rocchio:   {ranker: bm25, feedback: {method: rocchio}}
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
    tune:
      weights.concepts: [0, 0.25, 0.5, 1, 2]

measures: [AP, nDCG@10, P@10]
baseline: bm25
