"""Runs jobs on the workers of a Dask cluster. Only its modules import Dask, so one machine needs none."""

NOTEBOOKS_AT_ONCE = 64
"""The default for `--workers` on a cluster, which may still be growing when grading starts."""
