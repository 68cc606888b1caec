"""Puts distances into words, tables and charts."""
