description: 1,460 abstracts on information science and 112 topics, of which 76 are judged.
archive:
  url: http://ir.dcs.gla.ac.uk/resources/test_collections/cisi/cisi.tar.gz
  md5: 87a36dd881ccb91aa46de09de11525c0
documents: CISI.ALL
topics: CISI.QRY
judgments: {path: CISI.REL, format: smart}
