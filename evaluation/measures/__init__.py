"""The measures. A class here that sets a `name` can be asked for under that name."""
