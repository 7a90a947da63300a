"""The consumer finder on real history. Run `python -m benchmarks.consumers --help`."""
