"""A confirmed model scores rows as an explored one does."""

from loadstone.studies.factors.sql import MODEL, add_results

__all__ = ["MODEL", "add_results"]
