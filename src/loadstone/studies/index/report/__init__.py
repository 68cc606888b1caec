"""Puts an index into words, tables and charts."""
