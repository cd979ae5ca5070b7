"""Has a second kernel make some of the solution's fits, on a core that would wait for them.

It runs the solution too, but takes each search and cross-validation from its other end. The two reuse each
other's fits, and its evidence is dropped.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import psutil

from autograder.execute.fit_cache.cache import FitCacheBuilder
from autograder.execute.job import Job, Runner
from autograder.execute.room import worker_bytes
from autograder.model.errors import AutograderError


@contextmanager
def prefetching(executor: Runner, job: Job, fits: FitCacheBuilder) -> Iterator[None]:
    """For as long as the caller runs `job`, from the first fit that it has to compute."""
    ended = threading.Event()

    def prefetch() -> None:
        fits.has_new_fit.wait()
        # The solution may yet need all that it is allowed.
        has_room = psutil.virtual_memory().available > 2 * worker_bytes(job.effective_limits)
        if has_room and not ended.is_set():
            with suppress(AutograderError, OSError):  # It costs only time.
                executor.run(replace(job, questions={}, public_checks="", prefetch_until=ended))

    thread = threading.Thread(target=prefetch)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        fits.has_new_fit.set()
        thread.join()
