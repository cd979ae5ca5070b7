"""Gradescope's export of submissions, its settings and `results.json`."""
