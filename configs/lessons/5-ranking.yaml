# Lesson 5. Two systems retrieve the same four pages, and only ranked measures tell them apart.
collection: five-pages

systems:
  bm25:      {ranker: bm25}                    # P3, P2, P4, P1
  backwards: {run: five-pages/backwards.run}   # P1, P4, P2, P3

measures: [AP, RR, nDCG, IPrecAvg, SetP]

expect:
  bm25:
    AP: {value: 0.5556, within: 0.0001}
    RR: {value: 1, within: 0.0001}
    nDCG: {value: 0.7039, within: 0.0001}
    IPrecAvg: {value: 0.5455, within: 0.0001}
    SetP: {value: 0.5, within: 0.0001}
  backwards:
    AP: {value: 0.3333, within: 0.0001}
    RR: {value: 0.5, within: 0.0001}
    nDCG: {value: 0.4982, within: 0.0001}
    IPrecAvg: {value: 0.3182, within: 0.0001}
    SetP: {value: 0.5, within: 0.0001}
