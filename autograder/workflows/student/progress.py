"""Finds the student's notebook, and the tasks that it has not answered. Nothing is run."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nbformat import NotebookNode

from autograder.authoring.manifest import MANIFEST_NAME, Manifest, read_manifest
from autograder.authoring.markers import TODO
from autograder.course.config import Task
from autograder.course.tasks import split_into_parts
from autograder.intake.other_files import MISSING, FileRules, OtherFiles, other_files, with_modules
from autograder.intake.tree import file_entry, folder_entries
from autograder.judge.answers import find_answer
from autograder.model.cells import Cell
from autograder.model.errors import AutograderError
from autograder.model.notebook import Unreadable, read_notebook

_UNFILLED = re.compile(rf"(?m)^(?!\s*#).*\.\.\.,?{re.escape(TODO)}$")


@dataclass(frozen=True)
class Work:
    """A student's notebook, and the released folder that it belongs to."""

    path: Path
    content: bytes
    notebook: NotebookNode
    folder: Path
    manifest: Manifest

    @cached_property
    def file_rules(self) -> FileRules:
        required = {name: text.encode() for name, text in self.manifest.hand_in.items()}
        return with_modules(self.manifest.assignment, required)

    @cached_property
    def others(self) -> OtherFiles:
        """The files that the grader would take with the notebook."""
        entries = list(folder_entries(self.folder, skip=_is_environment))
        notebook = file_entry(self.path.resolve())
        return other_files(entries, notebook, self.file_rules, self.manifest.assignment.limits.upload_mb)


def _is_environment(folder: Path) -> bool:
    return any(next(folder.glob(sign), None) for sign in ("pyvenv.cfg", "conda-meta"))


def open_work(path: Path | None) -> Work:
    """Without a path, the only notebook in the working folder."""
    if path is not None and not path.is_file():
        raise AutograderError(f"There is no file {path}.")
    nearby = [path.parent, Path()] if path else [Path()]
    folder = next((folder for folder in nearby if (folder / MANIFEST_NAME).is_file()), None)
    if folder is None:
        raise AutograderError(
            f"There is no {MANIFEST_NAME} here. Run this in the folder from the assignment's zip, "
            "with your notebook in it."
        )
    manifest = read_manifest(folder)
    assignment, path = manifest.assignment, path or _only_notebook(folder, manifest)
    if path.stat().st_size > assignment.limits.upload_mb * 2**20:
        raise AutograderError(
            f"{path} is larger than the limit of {assignment.limits.upload_mb} MB. Clear its longest outputs."
        )
    try:
        notebook = read_notebook(content := path.read_bytes())
    except (Unreadable, OSError) as error:
        raise AutograderError(f"{path}: {error}") from error
    if (named := notebook.metadata.get("autograder", {}).get("assignment", assignment.id)) != assignment.id:
        raise AutograderError(
            f"{path} is the notebook of {named!r}, but this folder is for {assignment.id!r}."
        )
    return Work(path, content, notebook, folder, manifest)


def _only_notebook(folder: Path, manifest: Manifest) -> Path:
    found = sorted(path for path in folder.glob("*.ipynb") if path.name not in manifest.assignment.release)
    if len(found) != 1:
        names = ", ".join(path.name for path in found) or "none"
        raise AutograderError(f"Name your notebook after the command. Notebooks here: {names}.")
    return found[0]


def unanswered(work: Work) -> dict[str, str]:
    """What is missing, by task id."""
    cells = [
        Cell(kind=part.kind, source=part.source, task=part.task, answer=part.answer)
        for part in split_into_parts(work.notebook, work.manifest.assignment)
    ]
    gaps = {task.id: _gap(task, cells, work.manifest) for task in work.manifest.assignment.tasks}
    return {task: gap for task, gap in gaps.items() if gap}


def unfinished_files(work: Work) -> list[str]:
    """A sentence on each file to hand in that is missing, untouched or has a blank left."""
    found = []
    for name in work.file_rules.required:
        if (content := work.others.files.get(name)) is None:
            found.append(f"{name} is missing. It belongs beside the notebook.")
        elif not work.file_rules.is_worked(name, content):
            found.append(f"{name} is not started.")
        else:
            lines = enumerate(content.decode(errors="replace").splitlines(), 1)
            found += [f"{name} has a TODO left at line {n}." for n, line in lines if _UNFILLED.match(line)][
                :1
            ]
    return found


def file_notes(work: Work) -> list[str]:
    """Which copy of a file was taken, and what was left out."""
    return [note for note in work.others.notes if not note.startswith(MISSING)]


def _gap(task: Task, cells: list[Cell], manifest: Manifest) -> str | None:
    if task.written:
        written = [other.id for other in manifest.assignment.tasks if other.written]
        return None if find_answer(task, cells, manifest.handout_cells, [], written) else "no written answer"
    code = "\n".join(cell.source for cell in cells if cell.task == task.id and cell.kind == "code")
    given = "\n".join(manifest.handout.get(task.id, []))
    # A task whose cells have no blanks is done in the files to hand in.
    if _lines(code) <= _lines(given) and not (manifest.hand_in and not _UNFILLED.search(given)):
        return "not started"
    return "a TODO is left" if _UNFILLED.search(code) else None


def _lines(text: str) -> set[str]:
    lines = {line.strip() for line in text.splitlines()}
    return {line for line in lines if line and not line.startswith(("%autograder", "%load_ext"))}
