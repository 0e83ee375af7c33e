# Lesson 6. The five pages without their judgments: you make them, with `serve` or `pool`.
collection:
  notice: These pages are model-written, for learning to judge.
  documents: five-pages/pages.tsv
  topics: five-pages/topics.tsv
  # judgments: pool.csv

systems:
  bm25:      {ranker: bm25}
  all-words: {ranker: boolean, operator: and}

pool: {depth: 10, grades: [Not relevant, Relevant]}
measures: [AP, SetR]
