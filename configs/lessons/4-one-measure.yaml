# Lesson 4. Precision alone and recall alone are each won without trying.
collection: five-pages

systems:
  one-page:   {ranker: bm25, depth: 1}
  everything: {ranker: everything}
  nothing:    {ranker: nothing}

measures: [SetP, SetR, SetF]

expect:
  one-page:
    SetP: {value: 1, within: 0.0001}
    SetR: {value: 0.3333, within: 0.0001}
    SetF: {value: 0.5, within: 0.0001}
  everything:
    SetP: {value: 0.6, within: 0.0001}
    SetR: {value: 1, within: 0.0001}
    SetF: {value: 0.75, within: 0.0001}
  nothing:
    SetF: {value: 0, within: 0.0001}
