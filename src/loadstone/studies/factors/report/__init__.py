"""Puts an exploratory factor analysis into words, tables and charts."""
