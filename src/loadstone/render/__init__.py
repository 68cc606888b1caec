"""Findings become HTML or terminal text."""
