"""k-medoids: distances between rows, swaps on a square matrix, and samples for long tables."""
