"""Puts a principal component analysis into words, tables and charts."""
