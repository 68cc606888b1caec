"""Find the structure in a table, and how far to trust it."""
