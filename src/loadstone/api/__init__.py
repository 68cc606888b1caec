"""Runs a study, and returns a result that shows and saves itself."""
