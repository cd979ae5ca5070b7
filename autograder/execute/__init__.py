"""Runs notebooks in a sandbox and returns their evidence."""

from autograder.execute.executor import Executor
from autograder.execute.job import Job, Runner
from autograder.execute.libraries import libraries_used

__all__ = ["Executor", "Job", "Runner", "libraries_used"]
