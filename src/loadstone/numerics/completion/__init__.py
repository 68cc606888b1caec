"""Matrix completion: a low-rank fit to the observed cells, and the choice of its settings."""
