"""A Whoosh index whose segments are arrays.

Whoosh pickles the classes of `segment` and `schema` by name into each index, so they never move.
"""
