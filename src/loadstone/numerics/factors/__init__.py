"""Exploratory factor analysis, from a correlation matrix onwards."""
