"""A file or data frame becomes a `Table`, and back."""
