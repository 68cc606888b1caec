"""Speed and memory beside the peers. Run `make benchmarks`, or `python -m benchmarks [WORD ...]`."""
