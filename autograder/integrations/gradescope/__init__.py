"""Gradescope's settings and `results.json`."""
