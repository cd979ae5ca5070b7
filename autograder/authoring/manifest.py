"""The public part of an assignment's config, which `autograder check` reads in the released folder."""

import json
from pathlib import Path
from typing import Literal

from nbformat import NotebookNode, writes
from pydantic import BaseModel, ValidationError

from autograder.authoring.marked_files import files_to_hand_in
from autograder.course.config import Assignment, DataFile, RubricItem, Task
from autograder.course.data import download, unfolded
from autograder.course.loader import Course
from autograder.course.tasks import split_into_parts
from autograder.model.errors import AutograderError
from autograder.model.notebook import read_notebook

MANIFEST_NAME = "assignment.json"
FORMAT = 1


class Manifest(BaseModel):
    format: Literal[1]
    assignment: Assignment
    downloads: dict[str, DataFile] = {}
    public_checks: str = ""
    handout: dict[str, list[str]] = {}
    """The released cells by task, which tell the student's work from what was given."""
    hand_in: dict[str, str] = {}
    """The files to hand in with the notebook, as they were released."""

    @property
    def handout_cells(self) -> list[str]:
        return [source for sources in self.handout.values() for source in sources]

    def files(self, folder: Path) -> dict[str, Path]:
        """What the notebook finds beside it when it is graded, less the student's own files."""
        data = {f"data/{name}": name for name in self.assignment.data}
        files = {}
        given = [Path(name).as_posix() for name in self.assignment.release]
        for name in (*data, *(name for name in given if name not in self.hand_in)):
            if data.get(name) in self.downloads:
                files[name] = download(data[name], self.downloads[data[name]], [folder / "data"])
            elif (folder / name).exists():
                files[name] = (folder / name).resolve()
            else:
                raise AutograderError(
                    f"{folder / name} is missing. Take it from the zip that you were given."
                )
        return unfolded(files)


def manifest_json(course: Course, assignment: Assignment, notebook: NotebookNode) -> str:
    handout: dict[str, list[str]] = {}
    for part in split_into_parts(read_notebook(writes(notebook).encode()), assignment):
        handout.setdefault(part.task or "", []).append(part.source)
    # The deadline is left out so that moving it does not call for a new handout.
    tasks = [_without_rubric(task) for task in assignment.tasks]
    manifest = Manifest(
        format=1,
        assignment=assignment.model_copy(update={"tasks": tasks, "deadline": None}),
        downloads={name: file for name in assignment.data if (file := course.config.data[name]).url},
        public_checks=course.public_checks(assignment),
        handout=handout,
        hand_in={
            name: content.decode(errors="replace")
            for name, content in files_to_hand_in(course, assignment).items()
        },
    )
    return manifest.model_dump_json(indent=1, exclude_defaults=True) + "\n"


def _without_rubric(task: Task) -> Task:
    if task.written is None:
        return task
    rubric = [RubricItem(text="Marked by a person", points=task.points)]
    return task.model_copy(
        update={"written": task.written.model_copy(update={"rubric": rubric, "guide": ""})}
    )


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST_NAME
    try:
        data = json.loads(path.read_bytes())
        if data["format"] > FORMAT:
            raise AutograderError(f"{path} is from a newer grader. Install the wheel that came with it.")
        return Manifest.model_validate(data)
    except (OSError, ValidationError, ValueError, LookupError, TypeError) as error:
        raise AutograderError(
            f"{path} is damaged, or from another version of the grader. Take it from the zip that you were "
            "given, and install the wheel in that zip."
        ) from error
