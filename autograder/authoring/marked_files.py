"""Solution markers in the files that ship beside the notebook."""

import atexit
import re
import shutil
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import charset_normalizer
import nbformat

from autograder.authoring.markers import (
    MARKERS,
    TODO,
    Line,
    Versions,
    apply_markers,
    numbered_lines,
    read_marker,
)
from autograder.authoring.source import read_source
from autograder.course.config import ANSWER_PLACEHOLDER, Assignment
from autograder.course.loader import Course
from autograder.model.errors import CourseError

_OPENS = r"(?:#|//|--|%|;|/\*|\bREM |\.\. )"
_BLOCK = r"(?:BEGIN|START|END|STOP)[ _:-]*(?:OF )?(?:SOL[A-Z]{0,5}N|ANSWER|HIDDEN TESTS)"
_LIKE_MARKER = re.compile(
    rf"(?:^|{_OPENS})[ \t=*-]{{0,40}}(?:"
    rf"BEGIN SOLUTION|(?i:{_BLOCK}|SOLUTION[ _-](?:BEGIN|START|END)S?)(?: NO PROMPT)?[^\w\n]*$)"
    r"|(?:#|[ \t](?://|--|%|/\*|<!--))[ \t]*SOLUTION(?: NO PROMPT)?[^\w\n]*$"
    r"|#[ \t]*(?:SEED|(?:BEGIN |END )?IGNORE|(?:BEGIN|END) (?:PROMPT|PLUGIN|TESTS))[ \t\r]*$"
    r"|\S[ \t]+# ?(?i:solution)[ \t\r]*$",
    re.MULTILINE,
)
"""Narrow enough to pass a data file's prose, and wide enough that a misspelt marker is refused."""
_MARKER_WORDS = re.compile(rb"sol[a-z]{0,5}n|answer|hidden tests|# *(?:seed|ignore|begin|end)")
_COMMENT = re.compile(
    rf"(?P<code>.*?)(?P<opens>(?:<!--|/\*+|//+|--+|%+|;+|#+|\bREM|\.\.)?)[ \t]*"
    rf"(?P<marker>{'|'.join(MARKERS)})(?P<closes>[ \t]*(?:\*/|-->))?\s*"
)
_PROSE = (".md", ".markdown", ".rmd", ".qmd")


@dataclass(frozen=True)
class StrippedFile:
    content: bytes
    hidden: list[Line]
    """The lines that no student may see."""
    solved: bytes
    """The solution's version. A Python file's is without its markers."""


def stripped_files(course: Course, assignment: Assignment) -> dict[str, StrippedFile]:
    """The students' version of each shipped file that holds markers, by its path beside the notebook."""
    checks = course.solution_dir(assignment) / "public_checks.py"
    for line in numbered_lines(course.public_checks(assignment), str(checks)):
        if _LIKE_MARKER.search(line.text):
            raise line.error("students get all of the public checks, so these cannot hold markers.")
    paths = {f"data/{name}": path for name, path in course.bundled_data(assignment).items()}
    paths |= course.listed_files(assignment)
    files = {name: file for name, path in paths.items() if (file := _strip(path))}
    for own in assignment.dataset.files if assignment.dataset else ():
        if (name := f"data/{own}") in files:
            raise CourseError(f"{paths[name]} is the data set, which students get whole. Remove its markers.")
    return files


def marked_files(course: Course, assignment: Assignment) -> dict[str, StrippedFile]:
    """The files under `release` that hold markers. Students hand these in."""
    return {name: file for name, path in course.listed_files(assignment).items() if (file := _strip(path))}


def files_to_hand_in(course: Course, assignment: Assignment) -> dict[str, bytes]:
    return {name: file.content for name, file in marked_files(course, assignment).items()}


def solved_files(course: Course, assignment: Assignment) -> dict[str, bytes]:
    return {name: file.solved for name, file in marked_files(course, assignment).items()}


def student_files(course: Course, assignment: Assignment) -> dict[str, Path]:
    """What a student's notebook finds in its working folder. The solution finds `course.files`."""
    stripped = stripped_files(course, assignment)
    return course.files(assignment) | {name: _on_disk(file.content) for name, file in stripped.items()}


@cache
def _on_disk(content: bytes) -> Path:
    folder = Path(tempfile.mkdtemp(prefix="autograder-stripped-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    (folder / "file").write_bytes(content)
    return folder / "file"


def _strip(path: Path) -> StrippedFile | None:
    content = path.read_bytes()
    # Markers are ASCII, so a large data file is passed without being decoded.
    narrow = content.replace(b"\0", b"")
    if not _MARKER_WORDS.search(narrow.lower()):
        return None
    if path.suffix.lower() == ".ipynb":
        return _strip_notebook(path)
    lines = narrow.splitlines()
    suspects = (line.decode("ascii", "ignore") for line in lines if _MARKER_WORDS.search(line.lower()))
    if not any(map(_LIKE_MARKER.search, suspects)):
        return None
    decoded = charset_normalizer.from_bytes(content).best()
    if decoded is None:
        raise CourseError(f"{path} holds solution markers, but is not a text file. Release it without them.")
    text = str(decoded)
    versions = _versions(numbered_lines(text, str(path)), path.suffix.lower())
    newline = "\r\n" if "\r\n" in text else "\n"
    solved = "\n".join(versions.solution).encode(decoded.encoding) if path.suffix == ".py" else content
    return StrippedFile(newline.join(versions.student).encode(decoded.encoding), versions.hidden, solved)


def _strip_notebook(path: Path) -> StrippedFile | None:
    """Outputs and metadata go too, since they hold what the solution gave."""
    cells = read_source(path)
    if not any(_LIKE_MARKER.search(line.text) for cell in cells for line in cell.lines):
        return None
    notebook, hidden = nbformat.v4.new_notebook(), []
    notebook.metadata.kernelspec = {"display_name": "Python 3", "language": "python", "name": "python3"}
    for position, cell in enumerate(cells, 1):
        if cell.is_ignored:
            continue
        versions = _versions(cell.lines, ".py" if cell.kind == "code" else ".md")
        hidden += versions.hidden
        source = "\n".join(versions.student)
        notebook.cells.append(getattr(nbformat.v4, f"new_{cell.kind}_cell")(source, id=f"cell-{position}"))
        if used := cell.attachments_in(source):
            notebook.cells[-1].attachments = used
    return StrippedFile(f"{nbformat.writes(notebook)}\n".encode(), hidden, path.read_bytes())


def _versions(lines: list[Line], suffix: str) -> Versions:
    versions = apply_markers(lines) if suffix == ".py" else _in_other_comments(lines, suffix)
    kept = set(versions.student)
    for line in lines:
        if line.text in kept and _LIKE_MARKER.search(line.text):
            raise line.error(
                f"`{line.text.strip():.100}` is not a marker as it stands. `BEGIN SOLUTION` and "
                "`END SOLUTION` each need a comment line of their own. If it is plain text, reword it."
            )
    return versions


def _in_other_comments(lines: list[Line], suffix: str) -> Versions:
    """The markers are read as if in Python's comments, and the gaps are marked in the file's own."""
    found = {line: _COMMENT.fullmatch(line.text) for line in lines if _LIKE_MARKER.search(line.text)}
    comments = {line: comment for line, comment in found.items() if comment}
    rewritten = {line: line._replace(text=f"{c['code']}# {c['marker']}") for line, c in comments.items()}
    marked = set(rewritten.values())
    versions = apply_markers(
        [rewritten.get(line, line) for line in lines],
        read=lambda line: read_marker(line) if line in marked else (line.text, None),
    )
    for comment in list(comments.values())[:1]:
        todo = f"{comment['opens']} TODO{comment['closes'] or ''}".strip()
        gap = ANSWER_PLACEHOLDER if suffix in _PROSE and comment["opens"] == "<!--" else todo
        versions.student = [
            text.replace(f"...{TODO}", gap)
            if text.lstrip() == f"...{TODO}"
            else text.replace(TODO, f"  {todo}")
            for text in versions.student
        ]
    return versions
