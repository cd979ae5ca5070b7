"""A decision belongs to the finding that the person read."""

import re

import pytest

from autograder.gradebook.attempts import GradedAttempt
from autograder.model.cells import Cell
from autograder.model.errors import AutograderError
from autograder.model.results import Finding
from tests.support.classroom import cli, hand_in, new_book, scored
from tests.support.web import Person, new_site


def leak(message, cell=2, task="2"):
    return Finding(id="no_leakage", status="fail", task=task, cell=cell, cost=0.5, message=message)


SCALER = leak("Cell 2 fitted StandardScaler on 10 test rows.")
MODEL = leak("Cell 2 fitted Ridge on 10 test rows.")


@pytest.fixture
def book(tmp_path):
    with new_book(tmp_path) as book:
        yield book


def dismiss(book, name, *students):
    return cli("review", book.folder, name, *students, "--dismiss", "--why", "Allowed.")


def state(book):
    grade = book.grade("one")
    return grade.total, grade.final


@pytest.mark.parametrize("other", [MODEL, leak("Cell 3 fitted PCA on 10 test rows.", cell=3, task="1")])
def test_each_of_two_findings_of_a_rule_needs_its_own_decision(book, other):
    hand_in(book, "one", scored(findings=[SCALER, other]), mark=2)
    with pytest.raises(AutograderError, match="several such findings"):
        dismiss(book, "no_leakage", "one")
    first, second = re.findall(r"no_leakage\S+", cli("review", book.folder, "--all"))
    for _ in range(2):
        dismiss(book, first, "one")
        assert state(book) == (10, True)
    dismiss(book, second, "one")
    assert state(book) == (12, True)


def test_each_form_on_the_page_decides_its_own_finding(book):
    hand_in(book, "one", scored(findings=[SCALER, MODEL]), mark=2)
    staff = Person.of(new_site(book), "staff", "ta-1")
    _, second = re.findall(r'name="case" value="(.*?)"', staff.get("/staff/student?id=one").text)
    staff.post("/staff/review", case=second, verdict="Dismissed", why="Allowed.")
    assert [finding.status for finding in book.grade("one").result.invariants] == ["fail", "pass"]


@pytest.mark.parametrize(
    ("findings", "expected"),
    [
        ([SCALER], (12, True)),
        ([leak("In cell 2, `StandardScaler` learnt from 10 of the test rows.")], (12, True)),
        ([SCALER, MODEL], (10, True)),
        ([MODEL], (10, False)),
        ([leak("Cell 2 fitted StandardScaler on 7 test rows.")], (10, False)),
        ([leak("Cell 3 fitted StandardScaler on 10 test rows.", cell=3)], (10, False)),
    ],
)
def test_a_regrade_keeps_a_dismissal_only_for_the_same_finding(book, findings, expected):
    hand_in(book, "one", scored(findings=[SCALER]), mark=2)
    dismiss(book, "no_leakage:2", "one")
    book.attempts.record(book.attempts.counted("one"), GradedAttempt(scored(findings=findings)), "")
    assert state(book) == expected
    if not expected[1]:
        assert "was dismissed" in cli("review", book.folder)
        dismiss(book, "no_leakage:2")
        assert state(book) == (12, True)


@pytest.mark.parametrize(
    ("code", "finding", "expected"),
    [
        (["load", "scale", "a better plot"], SCALER, (12, True)),
        (["load", "scale another way", "plot"], SCALER, (10, False)),
        (["load", "fit", "plot"], MODEL, (10, True)),
    ],
)
def test_a_later_attempt_keeps_a_dismissal_only_for_the_same_code(book, code, finding, expected):
    def attempt(code, finding):
        cells = [Cell(kind="code", number=n, source=source) for n, source in enumerate(code, 1)]
        added = book.attempts.add("one", "tiny.ipynb", repr(code).encode())
        book.attempts.record(added, GradedAttempt(scored(findings=[finding]), cells=cells), "")

    hand_in(book, "one", mark=2)
    attempt(["load", "scale", "plot"], SCALER)
    dismiss(book, "no_leakage:2", "one")
    attempt(code, finding)
    assert state(book) == expected
    cli("attempt", book.folder, "one", 2, "--why", "The earlier one.")
    assert state(book) == (12, True)
