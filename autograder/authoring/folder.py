"""The released folder, `assignments/ID/`: what it holds, whether it is fresh, and writing it."""

import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

import nbformat

from autograder.authoring.leaks import check_leaks, solution_leaks
from autograder.authoring.manifest import MANIFEST_NAME, manifest_json
from autograder.authoring.marked_files import stripped_files
from autograder.authoring.otter_tests import otter_tests
from autograder.authoring.parts import read_solution
from autograder.authoring.solution import student_notebook
from autograder.course.config import Assignment
from autograder.course.loader import Course
from autograder.model.errors import CourseError

_IGNORED = {"__pycache__", ".ipynb_checkpoints", ".OTTER_LOG", ".DS_Store"}


def released_files(course: Course, assignment: Assignment) -> dict[str, bytes]:
    """Every file that ships, by its path in the folder. The same course always gives the same bytes."""
    checks = course.checks(assignment)
    bundled = course.bundled_data(assignment)
    course.check_dataset(assignment)
    notebook = student_notebook(course, assignment)
    nbformat.validate(notebook)
    texts = {
        f"{assignment.id}.ipynb": nbformat.writes(notebook) + "\n",
        **otter_tests(course.public_checks(assignment)),
        MANIFEST_NAME: manifest_json(course, assignment, notebook),
        **_data_notes(course, assignment),
    }
    files = {name: text.encode() for name, text in texts.items()}
    stripped = stripped_files(course, assignment)
    copied = [(f"data/{name}", path) for name, path in bundled.items()]
    for name, path in (*copied, *course.listed_files(assignment).items()):
        if name.lower() in map(str.lower, (*files, *_downloaded(course, assignment))):
            raise CourseError(
                f"{assignment.id}: the release already has a file called {name}. Rename {path}."
            )
        files[name] = stripped[name].content if name in stripped else path.read_bytes()

    leaks = [
        *solution_leaks(read_solution(course, assignment), stripped, files),
        *check_leaks(course.solution_dir(assignment) / "checks.py", [check.name for check in checks], files),
    ]
    if leaks:
        advice = "Remove or reword the copy. If students should have the line, move it outside the markers."
        raise CourseError("\n".join([f"{assignment.id} would give away answers.", *leaks, advice]))
    return files


def _downloaded(course: Course, assignment: Assignment) -> list[str]:
    return [f"data/{name}" for name in assignment.data if course.config.data[name].url]


def _data_notes(course: Course, assignment: Assignment) -> dict[str, str]:
    notes = {}
    data = {name: course.config.data[name] for name in assignment.data}
    credits = [
        f"## {name}\n\n{file.credit.strip()}\n" + (f"\nDownloaded from {file.url}\n" if file.url else "")
        for name, file in data.items()
        if file.credit or file.url
    ]
    if credits:
        notes["data/CREDITS.md"] = "\n".join(["# Data\n", *credits])
    if downloads := [name for name, file in data.items() if file.url]:
        notes["data/.gitignore"] = "".join(f"/{name}\n" for name in downloads)
    return notes


def unlisted(course: Course, assignment: Assignment, files: Mapping[str, bytes]) -> list[str]:
    """Files in the released folder that are no part of the release, less what running a notebook leaves."""
    folder = course.release_dir(assignment)
    present = [path.relative_to(folder) for path in folder.rglob("*") if path.is_symlink() or path.is_file()]
    known = {*files, *_downloaded(course, assignment)}
    return sorted(
        path.as_posix()
        for path in present
        if (folder / path).is_symlink() or (path.as_posix() not in known and not _IGNORED & set(path.parts))
    )


def differences(course: Course, assignment: Assignment, files: Mapping[str, bytes]) -> list[str]:
    folder = course.release_dir(assignment)
    found = [f"{name} is not part of the release" for name in unlisted(course, assignment, files)]
    for name, content in files.items():
        if not (folder / name).is_file():
            found.append(f"{name} is missing")
        elif (folder / name).read_bytes() != content:
            found.append(f"{name} is out of date")
    return found


def write_folder(course: Course, assignment: Assignment, files: Mapping[str, bytes]) -> Path | None:
    """Returns where unlisted files were moved, if there were any: they may be someone's only copy."""
    folder, moved_to = course.release_dir(assignment), None
    if extra := unlisted(course, assignment, files):
        moved_to = Path(tempfile.mkdtemp(prefix=f"{assignment.id}-unlisted-", dir=course.dist_dir()))
        for name in extra:
            (moved_to / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(folder / name, moved_to / name)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return moved_to
