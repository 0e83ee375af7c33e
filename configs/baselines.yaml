# Why one measure is never enough: each of three useless systems tops a column.
collection: cranfield

systems:
  bm25:       {ranker: bm25}
  one-page:   {ranker: bm25, depth: 1}   # wins on precision
  everything: {ranker: everything}       # wins on recall
  nothing:    {ranker: nothing}          # wins on accuracy
  random:     {ranker: random, depth: 10}

measures: [AP, SetP, SetR, SetF, Accuracy, Fallout, SearchLength@20]
