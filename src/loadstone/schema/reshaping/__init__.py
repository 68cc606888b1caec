"""Changes to the rows before a study sees them: a filter, and one row per customer."""
