"""What passes between the grader and the worker in a container, over its standard input and output."""

from pathlib import Path
from typing import IO, Any, Literal, Self

from nbformat import from_dict
from pydantic import BaseModel, ConfigDict

from autograder import __version__
from autograder.course.config import Assignment, Limits
from autograder.execute import Job
from autograder.execute.fit_cache.cache import FitCache, FitCacheBuilder
from autograder.execute.requirements import installed_version
from autograder.kernel.frames import MAX_PAYLOAD, BadFrame, Kind, read_frame, write_frame
from autograder.model.evidence_file import MAX_BYTES
from autograder.model.questions import Questions

_COMPARED = ("numpy", "scipy", "pandas", "scikit-learn", "torch", "xgboost", "otter-grader")


class WorkerVersions(BaseModel):
    """The worker's first message."""

    format: int = 1
    versions: dict[str, str]

    @classmethod
    def of_this_machine(cls) -> Self:
        found = {name: version for name in _COMPARED if (version := installed_version(name))}
        return cls(versions={"autograder": __version__, **found})


class JobMessage(BaseModel):
    """A job. Its files follow it, and the solution's fits stay with the grader."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    notebook: dict[str, Any]
    assignment: Assignment | None
    questions: Questions
    files: list[str]
    student_files: dict[str, bytes]
    public_checks: str
    prelude: str
    seed: int
    limits: Limits | None
    wall_seconds: float | None
    fit_cache: Literal["none", "read", "fill"]
    preload: list[str]

    @classmethod
    def of(cls, job: Job, preload: list[str]) -> Self:
        cache = job.fit_cache
        use = "none" if cache is None else "fill" if isinstance(cache, FitCacheBuilder) else "read"
        own = {"files": list(job.files), "fit_cache": use, "preload": preload}
        return cls.model_validate(vars(job) | own)

    def job(self, files: dict[str, Path], fit_cache: FitCache | FitCacheBuilder | None) -> Job:
        fields: dict[str, Any] = {name: value for name, value in self if name != "preload"}
        fields.update(notebook=from_dict(self.notebook), files=files, fit_cache=fit_cache)
        return Job(**fields)


def send(stream: IO[bytes], kind: Kind, data: bytes) -> None:
    """In frames, the last of which is the only one that is not full."""
    for start in range(0, len(data) + 1, MAX_PAYLOAD):
        write_frame(stream, kind, data[start : start + MAX_PAYLOAD])


def receive(stream: IO[bytes]) -> tuple[Kind, bytes] | None:
    """None once the other side has gone."""
    pieces = []
    while frame := read_frame(stream):
        pieces.append(frame[1])
        if len(frame[1]) < MAX_PAYLOAD:
            return frame[0], b"".join(pieces)
        if len(pieces) * MAX_PAYLOAD > MAX_BYTES:
            raise BadFrame
    return None
