# Lesson 2. Precision asks how much of the answer is right; recall, how much was found.
collection: five-pages

systems:
  all-words: {ranker: boolean, operator: and}   # P2, P3
  any-word:  {ranker: boolean, operator: or}    # P1, P2, P3, P4

measures: [SetF, SetP, SetR]

expect:
  all-words:
    SetF: {value: 0.4, within: 0.0001}
    SetP: {value: 0.5, within: 0.0001}
    SetR: {value: 0.3333, within: 0.0001}
  any-word:
    SetF: {value: 0.5714, within: 0.0001}
    SetP: {value: 0.5, within: 0.0001}
    SetR: {value: 0.6667, within: 0.0001}
