"""trec_eval version 9, as a translation onto the measures of `evaluation.measures`."""
