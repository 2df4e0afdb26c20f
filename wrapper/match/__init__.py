"""Laying a page on a template: which part of the page stands at which place."""
