"""Makes the file to hand in."""

from pathlib import Path

from autograder.model.archive import zip_bytes
from autograder.model.files import writing_to
from autograder.workflows.student.progress import Work


def write_package(work: Work) -> Path:
    """A zip of the notebook, byte for byte and under the assignment's name, and its files."""
    name = work.manifest.assignment.id
    path = work.folder / f"{name}-submission.zip"
    with writing_to(path):
        path.write_bytes(zip_bytes({f"{name}.ipynb": work.content, **work.others.files}))
    return path
