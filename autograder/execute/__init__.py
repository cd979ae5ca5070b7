"""Runs notebooks in a sandbox and returns their evidence."""

from autograder.execute.executor import Executor
from autograder.execute.job import Job
from autograder.execute.libraries import libraries_used

__all__ = ["Executor", "Job", "libraries_used"]
