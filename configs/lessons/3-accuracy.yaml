# Lesson 3. Few pages are relevant to any topic, so accuracy rewards returning nothing.
collection: everyday

systems:
  top-ten: {ranker: bm25, depth: 10}
  nothing: {ranker: nothing}

measures: [Accuracy, SetP, SetR]

expect:
  top-ten:
    Accuracy: {value: 0.9676, within: 0.0001}
    SetP: {value: 0.3212, within: 0.0001}
    SetR: {value: 0.6846, within: 0.0001}
  nothing:
    Accuracy: {value: 0.9816, within: 0.0001}
    SetP: {value: 0, within: 0.0001}
    SetR: {value: 0, within: 0.0001}
