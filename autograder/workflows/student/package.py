"""Makes the file to hand in."""

from pathlib import Path

from autograder.model.archive import zip_bytes
from autograder.model.errors import AutograderError
from autograder.workflows.student.progress import Work


def write_package(work: Work) -> Path:
    """A zip of the notebook alone, byte for byte, under the assignment's name."""
    name = work.manifest.assignment.id
    path = work.folder / f"{name}-submission.zip"
    try:
        path.write_bytes(zip_bytes({f"{name}.ipynb": work.content}))
    except OSError as error:
        raise AutograderError(f"{path} cannot be written: {error.strerror}.") from error
    return path
