"""Choosing and naming what a wrapper reads from its template."""
