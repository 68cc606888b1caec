"""Nearest neighbours: the search, and the votes that it gives."""
