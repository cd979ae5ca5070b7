"""The grader's side of a cluster: sends each job to a worker, and checks the evidence that comes back."""

import logging
import pickle
import sys
import threading
import uuid
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any, Self

import dask
from distributed import Client, KilledWorker

from autograder.execute import Job
from autograder.execute.cluster.worker import LocalRunner, PluginRemover, Sandbox, SharedFile, run_job
from autograder.execute.fit_cache.cache import FitCache, FitCacheBuilder
from autograder.model import evidence_file
from autograder.model.errors import AutograderError, CannotRun
from autograder.model.evidence import Evidence

RETRIES = 2
"""For a job that raises, as on a worker that is being shut down. Dask itself retries for one that died."""


class ClusterRunner:
    """A context manager whose `run` may be called from several threads. Workers call `make_runner`."""

    def __init__(self, address: str, make_runner: Callable[[], LocalRunner]) -> None:
        self._address, self._make_runner = address, make_runner
        self._name = f"autograder-{uuid.uuid4().hex}"
        self._shared_files: dict[Hashable, str] = {}
        self._sending = threading.Lock()

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            cleanup.enter_context(dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"}))
            for name in ("distributed", "distributed.client"):  # They log tracebacks for what we report.
                logging.getLogger(name).setLevel(logging.CRITICAL)
            try:
                self._client = cleanup.enter_context(Client(self._address, set_as_default=False))
                self._client.register_plugin(PluginRemover(self._name, self._client.id))
                self._register(Sandbox(self._make_runner), self._name)
            except (OSError, ValueError, TypeError, RuntimeError, ImportError) as error:
                raise AutograderError(
                    f"The Dask scheduler at {self._address} cannot be used: {error}. It must be running, "
                    "with autograder installed, at an address such as tcp://HOST:8786 or tls://HOST:8786."
                ) from error
            if not self._client.nthreads():
                print("The cluster has no workers yet. Grading starts when one joins.", file=sys.stderr)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def run(self, job: Job) -> Evidence:
        try:
            evidence, fits = self._submit(job).result()
        except KilledWorker as error:
            raise AutograderError("Each worker that was given this notebook died.") from error
        except (CancelledError, OSError, RuntimeError) as error:
            if self._client.status == "running" and not isinstance(error, CancelledError):
                raise
            raise CannotRun(
                f"The Dask scheduler at {self._address} was lost. Give the same command again to go on."
            ) from error
        if isinstance(job.fit_cache, FitCacheBuilder):
            job.fit_cache.take_over(fits)
        return evidence_file.loads(evidence)

    def _submit(self, job: Job) -> Any:
        files = {name: self._share(path, path.read_bytes) for name, path in job.files.items()}
        fits = (
            self._share(job.fit_cache, job.fit_cache.to_bytes)
            if isinstance(job.fit_cache, FitCache)
            else None
        )
        pickled = pickle.dumps(replace(job, files={}, fit_cache=None))
        work = partial(run_job, self._name, pickled, files, fits, isinstance(job.fit_cache, FitCacheBuilder))
        return self._client.submit(work, key=f"notebook-{uuid.uuid4().hex}", retries=RETRIES)

    def _share(self, source: Hashable, read: Callable[[], bytes]) -> str:
        with self._sending:
            if source not in self._shared_files:
                name = f"{self._name}-{len(self._shared_files)}"
                self._register(SharedFile(read(), is_fit_cache=isinstance(source, FitCache)), name)
                self._shared_files[source] = name
            return self._shared_files[source]

    def _register(self, plugin: Any, name: str) -> None:
        """Registering fails as a whole if one worker dies meanwhile."""
        for retries_left in reversed(range(RETRIES + 1)):
            try:
                self._client.register_plugin(plugin, name=name)
                return
            except OSError:
                if not retries_left:
                    raise
