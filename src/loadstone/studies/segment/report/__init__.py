"""Puts a segmentation into words, tables and charts."""
