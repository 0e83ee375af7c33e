description: >-
  3,633 medical abstracts and 323 test topics on nutrition, with the judgments of NFCorpus's
  authors, as packaged by BEIR.
archive:
  url: https://public.ukp.informatik.tu-darmstadt.de/thakur/BEIR/datasets/nfcorpus.zip
  md5: a89dba18a62ef92f7d323ec890a0d38d
documents: nfcorpus/corpus.jsonl
topics: nfcorpus/queries.jsonl
judgments: nfcorpus/qrels/test.tsv
