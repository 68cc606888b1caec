"""Runs a function over blocks of rows and returns the results in order."""
