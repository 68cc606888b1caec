"""Hierarchical clustering: building a tree of merges, cutting it, and placing new rows."""
