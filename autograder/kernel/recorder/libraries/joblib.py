"""Runs joblib's work in this process, which keeps fits visible and a submission on its own core."""

from typing import Any

from autograder.kernel.recorder.core import RECORDER
from autograder.kernel.recorder.patching import when_imported, wrap


def install() -> None:
    when_imported("joblib", lambda joblib: wrap(joblib.Parallel, "__init__", _one_job))


def _one_job(original: Any, parallel: Any, /, *args: Any, **kwargs: Any) -> None:
    original(parallel, *args, **kwargs)
    if RECORDER.in_one_process:
        parallel.n_jobs = 1
