"""Principal components: mergeable moments, the solvers, and how many to keep."""
