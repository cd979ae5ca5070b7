"""`stored/version-1.zip` is an output folder of the first release. Every later one must read it as it is."""

import zipfile
from pathlib import Path

import pytest

from autograder.gradebook.book import Gradebook
from autograder.judge.judge import Judge
from tests.support.classroom import cli, read_rows
from tests.support.course import make_course


@pytest.fixture
def folder(tmp_path):
    with zipfile.ZipFile(Path(__file__).parent / "stored" / "version-1.zip") as archive:
        archive.extractall(tmp_path / "out")
    return tmp_path / "out"


def test_a_version_1_gradebook_keeps_its_marks_rulings_and_extensions(folder):
    cli("export", folder)
    assert [(row["name"], row["status"], row["total"]) for row in read_rows(folder / "totals.csv")] == [
        ("Student One", "graded", "11.5"),
        ("Student Two", "graded", "8"),
        ("Student Three", "unreadable", ""),
        ("Student Four", "missing", ""),
    ]
    assert "Agreed in class." in cli("history", folder, "student-02")


def test_version_1_evidence_is_judged_as_it_was(folder, tmp_path):
    course = make_course(tmp_path / "today")
    assignment = course.assignment("tiny")
    with Gradebook.open(folder) as book:
        right, leaky = (book.attempts.evidence(book.attempts.counted(f"student-0{n}")) for n in (1, 2))
    judge = Judge(assignment, course.data_files(assignment), course.checks(assignment), solution=right)
    assert (judge(right).score, judge(leaky).score) == (10, 8)
