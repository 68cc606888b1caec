"""Puts a predictor's results into words, tables and charts."""
