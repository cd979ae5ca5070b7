"""`stored/` holds output folders that the first release wrote. Every later one must read them whole.

`version-1-served.zip` also has rubric edits, links and a session, whose secrets are in its `links.json`.
"""

import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from autograder.gradebook import migrations
from autograder.gradebook.access import Access
from autograder.gradebook.attempts import GradedAttempt
from autograder.gradebook.book import Gradebook
from autograder.gradebook.term import Term
from autograder.judge.judge import Judge
from autograder.model.errors import AutograderError
from autograder.workflows.publication import published_grade
from tests.support.classroom import cli, read_rows
from tests.support.course import make_course

TOTALS = {"five": "5", "four": "11", "one": "10.75", "six": "", "three": "10", "two": "9"}
"""As the first release exported them."""


def unpacked(name, folder):
    with zipfile.ZipFile(Path(__file__).parent / "stored" / name) as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture
def folder(tmp_path):
    return unpacked("version-1.zip", tmp_path / "out")


@pytest.fixture
def served(tmp_path):
    return unpacked("version-1-served.zip", tmp_path / "served")


def totals(path):
    return {row["student"]: row["total"] for row in read_rows(path)}


def dump(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone(), list(connection.iterdump())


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


def test_a_served_gradebook_is_backed_up_once_and_keeps_everything(served):
    before = dump(served / "gradebook.sqlite")
    secrets = json.loads((served / "links.json").read_text())
    cli("status", served)
    cli("export", served)
    assert totals(served / "scores.csv") == totals(served / "totals.csv") == TOTALS
    assert json.loads((served / "two/result.json").read_text())["score"] == 9
    (backup,) = (served / ".store/backups").glob("*.sqlite")
    assert dump(backup) == before
    with Term.open(served) as term:
        access, (book,) = Access(term), term.books.values()
        assert access.sign_in(secrets["staff"])[0] == "staff"
        assert access.user("student", secrets["session"]).person == "one"
        assert access.cookie_name("student") == secrets["cookie"]
        assert [item.points for item in book.rubric.items()] == [0.5, 1, 0.25]
        assert list(book.comments.of("4").values()) == ["Say why."]
        assert published_grade(book, "one").comments == {"4": "Good."}
        assert book.students.named("Student Three").extended_to
        assert [book.grade(name).cases[0].decision.upheld for name in ("two", "three")] == [False, True]
        assert not book.attempts.damage()


def test_a_migration_that_fails_changes_nothing(served, monkeypatch):
    before = dump(served / "gradebook.sqlite")
    monkeypatch.setattr(
        migrations, "SCRIPTS", [*migrations.SCRIPTS, "DROP TABLE marks; DROP TABLE nothing_;"]
    )
    with pytest.raises(AutograderError, match="Nothing was changed"):
        Gradebook.open(served)
    assert dump(served / "gradebook.sqlite") == before


@pytest.mark.parametrize(
    ("message", "total", "final"),
    [
        ("In cell 5, `LinearRegression` saw 10 test rows among its 40.", 9, True),
        ("Cell 5 fitted StandardScaler on 40 rows, 10 of them test rows.", 7, False),
    ],
)
def test_a_version_1_dismissal_follows_a_rewording_and_nothing_else(served, message, total, final):
    with Gradebook.open(served) as book:
        attempt = book.attempts.counted("two")
        result = book.attempts.result(attempt)
        next(finding for finding in result.invariants if finding.status == "fail").message = message
        book.attempts.record(attempt, GradedAttempt(result), attempt.score_key)
        assert (book.grade("two").total, book.grade("two").final) == (total, final)


def test_a_read_only_version_1_folder_is_read_and_left_as_it_is(served, tmp_path):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in served.rglob("*")}

    before = contents()
    for path in [served, *before]:
        path.chmod(path.stat().st_mode & ~0o222)
    try:
        assert "10.75" in cli("status", served)
        assert "Allowed in class." in cli("history", served)
        assert "dismissed" in cli("review", served, "--all")
        cli("export", served, "--out", tmp_path / "export")
        assert totals(tmp_path / "export/totals.csv") == TOTALS
        for command in [("export", served), ("override", served, "one", "total", 1, "--why", "A reason.")]:
            with pytest.raises(AutograderError, match="read-only"):
                cli(*command)
        assert contents() == before
    finally:
        for path in [served, *before]:
            path.chmod(path.stat().st_mode | 0o200)
