# Lesson 1. P3, P4 and P5 are relevant; the system retrieves P2 and P3.
collection: five-pages

systems:
  all-words: {ranker: boolean, operator: and}

measures: [TP, FP, FN, TN]

expect:
  all-words:
    TP: {value: 1, within: 0}
    FP: {value: 1, within: 0}
    FN: {value: 2, within: 0}
    TN: {value: 1, within: 0}
