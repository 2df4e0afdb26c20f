"""The decisions file: all that a user decided about a wrapper, from which it can be built again."""
