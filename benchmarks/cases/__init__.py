"""Each module lists its benchmarks in `CASES`."""
