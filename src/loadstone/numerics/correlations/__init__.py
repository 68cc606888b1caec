"""Correlation matrices: estimating them from rows with gaps, and checking that they are valid."""
