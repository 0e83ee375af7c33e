description: >-
  Scientific abstracts, with claims to verify as topics and the test judgments of SciFact's authors,
  as packaged by BEIR.
archive:
  url: https://public.ukp.informatik.tu-darmstadt.de/thakur/BEIR/datasets/scifact.zip
  md5: 5f7d1de60b170fc8027bb7898e2efca1
documents: scifact/corpus.jsonl
topics: scifact/queries.jsonl
judgments: scifact/qrels/test.tsv
