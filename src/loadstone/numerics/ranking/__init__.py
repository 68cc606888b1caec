"""Top-N ranking: an item-item linear model, its lists, their accuracy, and the choice of its settings."""
