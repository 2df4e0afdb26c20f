"""Teaching by pointing, in a browser."""
