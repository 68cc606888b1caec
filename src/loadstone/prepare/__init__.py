"""A `Table` becomes a matrix, by a recipe that is fitted once and replayed on new rows."""
