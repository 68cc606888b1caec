"""k-means: Lloyd's rounds with bounds, seeding, and the search over many starts."""
