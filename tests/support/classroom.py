"""Submissions to the tiny course, and gradebooks filled without running anything."""

import csv
import io
import json
import zipfile

import nbformat
import yaml
from typer.testing import CliRunner

from autograder.authoring.solution import worked_notebook
from autograder.cli import build_app
from autograder.course.config import ANSWER_PLACEHOLDER, Config
from autograder.gradebook.attempts import Attempt, GradedAttempt
from autograder.gradebook.book import Gradebook, Setup
from autograder.gradebook.grade import ClassSettings, StudentGrade
from autograder.gradebook.marks import Mark
from autograder.gradebook.students import Student
from autograder.intake.identity import Identity
from autograder.model.results import Answer, Finding, Result, TaskResult, charge
from autograder.report.feedback import render_feedback
from tests.support.course import CONFIG

DEADLINE = "    deadline: {due: 2027-03-01T23:59:00-05:00, penalty_per_day: 0.25, grace_minutes: 10}\n"
REVIEW = Finding(id="no_leakage", status="review", task="2", cost=0.5, message="Cell 4 fitted unknown rows.")


def tiny(config=CONFIG):
    return Config.model_validate(yaml.safe_load(config)).assignments[0]


def submission(course, *edits, answer="The error is small on rows that the line never saw."):
    """The bytes of a correct notebook, after each (old, new) edit."""
    notebook = worked_notebook(course, course.assignment("tiny"), done=["1", "2", "3"])
    for old, new in [(ANSWER_PLACEHOLDER, answer), *edits]:
        (cell,) = [cell for cell in notebook.cells if old in cell.source]
        cell.source = cell.source.replace(old, new)
    return nbformat.writes(notebook).encode()


def bare_notebook(code):
    return json.dumps({"cells": [{"cell_type": "code", "source": code}], "nbformat": 4}).encode()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def write_files(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return folder


def read_rows(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def cli(*arguments):
    """What the command prints. Its errors are raised."""
    done = CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def new_book(folder, config=CONFIG):
    return Gradebook.create(folder / "out", tiny(config), Setup(source=folder / "no-course"))


def scored(answer="An answer.", findings=(), fit=4):
    tasks = [
        TaskResult(id="1", score=4, max_score=4),
        TaskResult(id="2", score=fit, max_score=4),
        TaskResult(id="3", score=2, max_score=2),
        TaskResult(id="4", score=None, max_score=2, answer=Answer(text=answer)),
    ]
    return Result(max_score=12, tasks=charge(tasks, list(findings)), invariants=list(findings))


def feedback_of(name, assignment, result, evidence, comments=()):
    """The feedback page of a student whose one attempt has this result."""
    student = Student.model_construct(id=name, name="", lateness_waived=True)
    attempt = Attempt.model_construct(status=result.status, note="", sha256="", score_key="", code_digests={})
    marks = {
        task: Mark.model_construct(comment=text, items=[], adjustment=None)
        for task, text in dict(comments).items()
    }
    grade = StudentGrade(ClassSettings(assignment, {}, ""), student, attempt, automatic=result, marks=marks)
    return render_feedback(grade, evidence.log.cells if evidence else [])


def hand_in(book, person, result=None, *, at=None, filename="tiny.ipynb", mark=None, **details):
    """Add a graded attempt, and return the student's id."""
    result = result or scored()
    (student,) = book.students.enrol(
        [Identity(person, ids={"file": person}) if type(person) is str else person]
    )
    attempt = book.attempts.add(student, filename, result.model_dump_json().encode(), at, **details)
    book.attempts.record(attempt, GradedAttempt(result), score_key="")
    if mark is not None:
        book.marks.set(student, "4", adjustment=mark, revision=0, who="ta-1")
    return student
