"""Changing a wrapper that exists, while its names stay."""
