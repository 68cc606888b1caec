"""The value parsers, which turn cells into typed columns."""
