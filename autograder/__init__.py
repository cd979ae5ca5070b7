"""Grades machine-learning notebooks by what the code did."""

__version__ = "0.1.0"
