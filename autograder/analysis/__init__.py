"""Traces rows, and follows fits and predictions through a run. It knows no assignment and no points."""
