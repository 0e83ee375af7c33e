"""Files of documents or topics. A `Format` here that sets a `name` is recognised and read."""
