description: Short pages on everyday subjects, with 30 topics and graded judgments. Needs no download.
notice: This collection is model-written and model-labelled, for learning the tool.
documents: everyday/documents.jsonl
topics: everyday/topics.tsv
judgments: everyday/qrels.txt
