"""Puts a model of ratings into words, tables and charts."""
