# Lesson 7. Three engines, the same 30 topics: which is best, and how sure is that?
collection: everyday

systems:
  counting: {ranker: frequency, analysis: {stemmer: none, stopwords: none}}
  tfidf:    {ranker: tfidf, scheme: lnc.ltc}
  bm25:     {ranker: bm25}

measures: [nDCG@10, AP, P@5]   # the first one picks the winner
statistics: {pairs: all}

expect:
  counting:
    nDCG@10: {value: 0.1711, within: 0.0001}
  tfidf:
    nDCG@10: {value: 0.4462, within: 0.0001}
  bm25:
    nDCG@10: {value: 0.46, within: 0.0001}
