"""What runs on the cluster. The scheduler keeps each plugin and hands it to workers that join later."""

import asyncio
import pickle
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from distributed import SchedulerPlugin, WorkerPlugin, get_worker

from autograder.execute import Runner
from autograder.execute.fit_cache.cache import FitCache, FitCacheBuilder
from autograder.model import evidence_file


class LocalRunner(Runner, Protocol):
    def close(self) -> None: ...


class Sandbox(WorkerPlugin):  # type: ignore[misc]
    """One executor for all of a worker's threads."""

    def __init__(self, make_runner: Callable[[], LocalRunner]) -> None:
        self._make_runner = make_runner

    def setup(self, worker: Any) -> None:
        self.runner = self._make_runner()

    async def teardown(self, worker: Any) -> None:
        await asyncio.to_thread(self.runner.close)


class SharedFile(WorkerPlugin):  # type: ignore[misc]
    """A file that each worker gets once, and keeps in a folder of its own."""

    def __init__(self, content: bytes, is_fit_cache: bool) -> None:
        self._content, self._is_fit_cache = content, is_fit_cache

    def setup(self, worker: Any) -> None:
        self.path = Path(tempfile.mkdtemp(dir=worker.local_directory)) / "file"
        self.path.write_bytes(self._content)
        self._content = b""
        self.fit_cache = FitCache.open(self.path) if self._is_fit_cache else None

    def teardown(self, worker: Any) -> None:
        self.fit_cache = None
        shutil.rmtree(self.path.parent, ignore_errors=True)


class PluginRemover(SchedulerPlugin):  # type: ignore[misc]
    """Takes a grader's plugins off the workers when it disconnects, even if it was killed."""

    def __init__(self, name: str, client: str) -> None:
        self.name, self._client = name, client

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self._client:
            self._removing = asyncio.create_task(self._remove_plugins(scheduler))

    async def _remove_plugins(self, scheduler: Any) -> None:
        ours = [name for name in scheduler.worker_plugins if name.startswith(self.name)]
        # A worker that has gone cannot answer, and has nothing left to remove.
        removals = (scheduler.unregister_worker_plugin(None, name) for name in ours)
        await asyncio.gather(*removals, return_exceptions=True)
        scheduler.remove_plugin(self.name)


def run_job(
    sandbox: str, pickled_job: bytes, files: dict[str, str], fits: str | None, fills_cache: bool
) -> tuple[bytes, bytes]:
    """The evidence, and the fit cache if this run fills one. The strings name plugins.

    The job comes pickled, so that the scheduler has no notebook to unpack.
    """
    plugins = get_worker().plugins
    builder = FitCacheBuilder() if fills_cache else None
    job = replace(
        pickle.loads(pickled_job),
        files={name: plugins[plugin].path for name, plugin in files.items()},
        fit_cache=plugins[fits].fit_cache if fits else builder,
    )
    evidence = plugins[sandbox].runner.run(job)
    return evidence_file.dumps(evidence, compress=False), builder.finish().to_bytes() if builder else b""
