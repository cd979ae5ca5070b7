"""Runs jobs, each in a kernel and a folder of its own."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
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
from autograder.model.evidence import Evidence

if TYPE_CHECKING:
    from autograder.execute.connection import Connection

_ahead: list[tuple[Path, Launcher, ExitStack]] = []
"""What `head_start` has begun, until an executor takes it."""


@contextmanager
def head_start() -> Iterator[None]:
    """Starts the parent for the next `landlock` executor, so that it loads while the caller does."""
    with suppress(SandboxError, OSError):  # The executor says it again, if one is needed.
        _ahead.append(_start("landlock", alone=False))
    try:
        yield
    finally:
        while _ahead:
            _ahead.pop()[2].close()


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

    def __enter__(self) -> Self:
        is_ahead = self.sandbox == "landlock" and _ahead
        self._root, self._launcher, self._cleanup = (
            _ahead.pop() if is_ahead else _start(self.sandbox, self._alone)
        )
        self._launcher.prepare(self._modules, self._hidden)
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def run(self, job: Job) -> Evidence:
        """Whatever the notebook does, this returns its evidence. It raises only on the grader's own fault."""
        # Imported here, so that the kernels' parent loads neither nbclient nor nbformat.
        from autograder.execute.run import NotebookRun
        from autograder.execute.student_files import sort_student_files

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


def _start(sandbox: str, alone: bool) -> tuple[Path, Launcher, ExitStack]:
    """The folder for the kernels' folders, the launcher, and what removes both."""
    make: Callable[[Path, Path], Launcher]
    if sandbox == "none":
        make = PlainLauncher
    elif sandbox != "landlock":
        raise SandboxError(f"There is no sandbox called {sandbox}. Use landlock, container or none.")
    elif sys.platform != "linux":
        raise SandboxError(
            "The landlock sandbox needs Linux. Use `--sandbox container`, with Docker or Podman."
        )
    else:
        from autograder.execute.linux.launcher import LandlockLauncher

        make = partial(LandlockLauncher, alone=alone)
    with ExitStack() as cleanup:
        root = Path(tempfile.mkdtemp(prefix="autograder-")).resolve()
        cleanup.callback(remove_folder, root)
        launcher = cleanup.enter_context(closing(make(root, _font_cache() or root / "matplotlib")))
        return root, launcher, cleanup.pop_all()


def _font_cache() -> Path | None:
    """Where matplotlib's list of fonts is kept between runs, if the user has a cache folder."""
    folder = user_cache_path("autograder") / "matplotlib"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None
