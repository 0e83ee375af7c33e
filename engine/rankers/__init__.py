"""The rankers. A class here that sets a `name` can be used in configs under that name."""
