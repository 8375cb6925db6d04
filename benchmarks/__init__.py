"""Measurements of the search and of speed. See docs/benchmarks.md."""
