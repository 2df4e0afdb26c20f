"""Showing template against data."""
