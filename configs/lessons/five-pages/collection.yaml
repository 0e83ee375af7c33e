description: Five pages and one topic, from someone who wants to know how fast the wild cat runs.
notice: This collection is model-written and model-labelled, for learning the measures.
documents: pages.tsv
topics: topics.tsv
judgments: qrels.txt
