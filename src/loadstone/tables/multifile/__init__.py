"""A table in many files or parts, in memory or on a cluster."""
