"""Runs each job in a container that holds nothing but that job."""

import subprocess
import tempfile
import threading
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Self

from autograder.course.config import Limits
from autograder.execute import Job
from autograder.execute.container.engine import Engine
from autograder.execute.container.image import IMAGE_VARIABLE, ensure_image
from autograder.execute.container.wire import JobMessage, WorkerVersions, receive, send
from autograder.execute.fit_cache.server import FitCacheServer
from autograder.execute.launcher import SandboxError
from autograder.execute.meter import WALL_BACKSTOP
from autograder.execute.outputs import plain
from autograder.kernel.frames import BadFrame, Kind
from autograder.model import evidence_file
from autograder.model.evidence import Evidence

_START_SECONDS = 300
_EXIT_SECONDS = 30


class ContainerExecutor:
    """A context manager whose `run` may be called from several threads at once.

    `packages` names what notebooks import beyond the grader's own libraries.
    """

    def __init__(self, preload: Collection[str] = (), packages: Collection[str] = ()) -> None:
        self._preload = list(preload)
        self._packages = sorted({*packages, *preload})
        self._running: dict[str, subprocess.Popen[bytes]] = {}
        self._starting = threading.Lock()
        self._closed = False

    def __enter__(self) -> Self:
        self._engine = Engine.find()
        self._image = ensure_image(self._engine, self._packages)
        with self._container(Limits(), data_mb=0, seconds=_START_SECONDS) as (incoming, _):
            versions = WorkerVersions.model_validate_json(_next(incoming)[1])
        self._require_same_versions(versions)
        return self

    def __exit__(self, *exception: object) -> None:
        with self._starting:
            self._closed = True
        for name in list(self._running):
            self._stop(name)

    def run(self, job: Job) -> Evidence:
        limits, fit_cache = job.effective_limits, FitCacheServer(job.fit_cache)
        data_mb = sum((path.stat().st_size >> 10) + 4 for path in job.files.values()) // 1024 + 1
        # The worker holds the notebook to its limits. This is for an engine that has stopped answering.
        seconds = _START_SECONDS + WALL_BACKSTOP * 4 * limits.notebook_seconds
        with self._container(limits, data_mb, seconds) as (incoming, outgoing):
            _next(incoming)
            send(outgoing, Kind.MESSAGE, JobMessage.of(job, self._preload).model_dump_json().encode())
            for path in job.files.values():
                send(outgoing, Kind.MESSAGE, path.read_bytes())
            while (message := _next(incoming))[0] == Kind.FIT_CACHE:
                if reply := fit_cache.answer(message[1]):
                    send(outgoing, Kind.FIT_CACHE, reply)
        return evidence_file.loads(message[1])

    @contextmanager
    def _container(
        self, limits: Limits, data_mb: int, seconds: float
    ) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        name = f"autograder-{uuid.uuid4().hex[:12]}"
        command = self._engine.run_command(self._image, name, limits, data_mb)
        with tempfile.TemporaryFile() as errors:
            with self._starting:
                if self._closed:
                    raise SandboxError("Grading was stopped.")
                process = self._running[name] = subprocess.Popen(
                    command,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                    start_new_session=True,  # Or Ctrl-C would end it first, and count as a fault.
                )
            assert process.stdin and process.stdout
            watchdog = threading.Timer(min(seconds, threading.TIMEOUT_MAX), self._stop, [name])
            watchdog.daemon = True
            watchdog.start()
            try:
                try:
                    yield process.stdout, process.stdin
                finally:
                    watchdog.cancel()
                    self._finish(name, process)
            except (EOFError, BadFrame, OSError, ValueError) as error:
                errors.seek(0)
                last_words = plain(errors.read(1 << 20).decode(errors="replace")).strip()[-2000:]
                raise SandboxError(
                    f"A container of {self._image} ended with code {process.returncode} "
                    f"and gave no result. {last_words}"
                ) from error

    def _finish(self, name: str, process: subprocess.Popen[bytes]) -> None:
        """The worker ends when its input does, so also when the grader is killed."""
        for stream in filter(None, (process.stdin, process.stdout)):
            with suppress(OSError):
                stream.close()
        try:
            process.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            self._stop(name)
            process.wait()
        del self._running[name]

    def _stop(self, name: str) -> None:
        if process := self._running.get(name):
            self._engine.remove(name)
            process.kill()

    def _require_same_versions(self, theirs: WorkerVersions) -> None:
        """Checks here recompute what notebooks computed there, and these versions key the stored runs."""
        ours = WorkerVersions.of_this_machine()
        differences = [
            f"{name} {version} against {ours.versions[name]}"
            for name, version in theirs.versions.items()
            if ours.versions.get(name, version) != version
        ]
        if differences or theirs.format != ours.format:
            raise SandboxError(
                f"The image {self._image} differs from what is installed here: "
                f"{', '.join(differences) or 'it has another format'}. "
                f"Build it again, or unset {IMAGE_VARIABLE} to have one built."
            )


def _next(stream: IO[bytes]) -> tuple[Kind, bytes]:
    if (message := receive(stream)) is None:
        raise EOFError
    return message
