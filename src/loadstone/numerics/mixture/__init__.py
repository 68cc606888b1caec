"""Finite mixtures of normal numbers and independent categories: EM, scoring and the search over starts."""
