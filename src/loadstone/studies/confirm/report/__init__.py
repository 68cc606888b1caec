"""Puts a confirmatory factor analysis into words, tables and charts."""
