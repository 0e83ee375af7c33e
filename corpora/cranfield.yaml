description: >-
  1,400 abstracts on aeronautics and 225 topics, judged by the papers' authors for Cleverdon,
  Mills and Keen.
ir_datasets: cranfield
archive:
  url: http://ir.dcs.gla.ac.uk/resources/test_collections/cran/cran.tar.gz
  md5: 1730f7be572d95a5a4b56c59a7b900a5
documents: cran.all.1400
# The judgments count topics from 1 to 225; the topics' own ids run to 365.
topics: {path: cran.qry, numbering: position}
# In the file, 1 is the best grade and 4 the weakest. Each topic's one -1 is not relevant.
judgments: {path: cranqrel, grades: {1: 4, 2: 3, 3: 2, 4: 1, -1: 0}}
