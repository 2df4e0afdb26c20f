"""Matching a page to a template, and reading values out of the match."""
