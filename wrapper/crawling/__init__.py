"""Collecting a site's pages into a folder."""
