"""Runs jobs, each in a kernel and a folder of its own."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from platformdirs import user_cache_path

from autograder.execute.fit_cache.server import FitCacheServer
from autograder.execute.folder import create_folder, remove_folder
from autograder.execute.job import Job
from autograder.execute.launcher import Launcher, PlainLauncher, SandboxError
from autograder.execute.libraries import modules_of
from autograder.execute.student_files import sort_student_files
from autograder.model.evidence import Evidence

if TYPE_CHECKING:
    from autograder.execute.connection import Connection


class Executor:
    """A context manager whose `run` may be called from several threads at once.

    `preload` names libraries to import once for all kernels. `hidden` names folders that kernels must not
    read even if they lie inside the Python installation: the course, the submissions and the output.

    `alone` promises that the machine holds one submission, and no secret that the kernel's user can read.
    Kernels are then confined by all but Landlock where the system has none.
    """

    def __init__(
        self,
        sandbox: str = "landlock",
        preload: Iterable[str] = (),
        hidden: Iterable[Path] = (),
        *,
        alone: bool = False,
    ) -> None:
        self.sandbox = sandbox
        self._modules = modules_of(preload)
        self._hidden = [path.resolve() for path in hidden]
        self._alone = alone
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            self._root = Path(tempfile.mkdtemp(prefix="autograder-")).resolve()
            cleanup.callback(remove_folder, self._root)
            self._font_cache = _font_cache() or self._root / "matplotlib"
            self._launcher = cleanup.enter_context(closing(self._open_launcher()))
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def run(self, job: Job) -> Evidence:
        """Whatever the notebook does, this returns its evidence. It raises only on the grader's own fault."""
        # Imported here so that nbclient loads while the kernels' parent is already warming up.
        from autograder.execute.run import NotebookRun

        usable, notes = sort_student_files(job)
        job = replace(job, student_files=usable)
        return NotebookRun(job, partial(self._kernel, job), notes).evidence()

    @contextmanager
    def _kernel(
        self, job: Job, on_evidence: Callable[[bytes], None], fit_cache: FitCacheServer
    ) -> Iterator["Connection"]:
        from autograder.execute.connection import Connection

        limits = job.effective_limits
        folder = create_folder(self._root, {**job.files, **job.student_files})
        try:
            with closing(
                Connection(self._launcher.launch(folder, limits), folder, limits, on_evidence, fit_cache)
            ) as kernel:
                yield kernel
        finally:
            remove_folder(folder)

    def _open_launcher(self) -> Launcher:
        if self.sandbox == "none":
            return PlainLauncher(self._font_cache)
        if self.sandbox != "landlock":
            raise SandboxError(f"There is no sandbox called {self.sandbox}. Use landlock, container or none.")
        if sys.platform != "linux":
            raise SandboxError(
                "The landlock sandbox needs Linux. Use `--sandbox container`, with Docker or Podman."
            )
        from autograder.execute.linux.launcher import LandlockLauncher

        return LandlockLauncher(self._root, self._font_cache, self._modules, self._hidden, self._alone)


def _font_cache() -> Path | None:
    """Where matplotlib's list of fonts is kept between runs, if the user has a cache folder."""
    folder = user_cache_path("autograder") / "matplotlib"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None
