"""Benchmarks. `python -m benchmarks` runs those behind docs/performance.md."""
