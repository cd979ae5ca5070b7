"""Every output shows the same total, penalty and finality, and the first cause first."""

import json
import zipfile
from datetime import UTC, datetime

import pytest

from autograder.gradebook.attempts import GradedAttempt
from autograder.model.results import Cause
from autograder.workflows.publication import publish
from tests.support.classroom import DEADLINE, REVIEW, cli, hand_in, new_book, read_rows, scored
from tests.support.course import CONFIG
from tests.support.web import Person, new_site, words

LATE = datetime(2027, 3, 2, 12, tzinfo=UTC)
BY = {"who": "ta-1", "why": "A reason."}


def record(book, result):
    book.attempts.record(book.attempts.counted("one"), GradedAttempt(result), "")


CHANGES = {
    "nothing": (lambda book: None, 9, 3, True),
    "stale mark": (lambda book: record(book, scored("Another answer.")), 9, 3, False),
    "review": (lambda book: record(book, scored(findings=[REVIEW])), 9, 3, False),
    "changed checks": (lambda book: book.configure(book.assignment, book.setup, "other"), 9, 3, False),
    "override": (lambda book: book.rulings.override("one", "", 8, **BY), 5, 3, True),
    "extension": (lambda book: book.students.extend("one", None, waive=True, **BY), 12, 0, True),
    "no time": (
        lambda book: book.attempts.set_time(book.attempts.get(1), None, None, who="ta-1"),
        12,
        0,
        False,
    ),
}


@pytest.mark.parametrize(("change", "total", "penalty", "final"), CHANGES.values(), ids=CHANGES)
def test_all_outputs_agree(tmp_path, change, total, penalty, final):
    with new_book(tmp_path, CONFIG + DEADLINE) as book:
        out = book.folder
        hand_in(book, "one", at=LATE, mark=2)
        cli("status", out)
        change(book)
        publish(book, who="ta-1")
        cli("export", out, "--force")

        (scores,), (exported,) = read_rows(out / "scores.csv"), read_rows(out / "totals.csv")
        for row in (scores, exported):
            assert (float(row["total"]), float(row["late_penalty"])) == (total, penalty)
        assert (scores["final"] == "yes") == (not exported["note"]) == final
        result = json.loads((out / "one/result.json").read_text())
        assert (result["score"], result["late_penalty"], result["final"]) == (total, penalty, final)

        site = new_site(book)
        student, staff = Person.of(site, "student", "one"), Person.of(site, "staff", "ta-1")
        with zipfile.ZipFile(out / "feedback.zip") as archive:
            sent = archive.read("one/feedback.html").decode()
        files = words(sent), words((out / "one/feedback.html").read_text("utf-8"))
        for page in (
            *files,
            student.read("/me"),
            student.read("/me/feedback"),
            staff.read("/staff/student?id=one"),
        ):
            assert f" {total} / 12" in page
            assert ("/ 12 so far" not in page, "late, which costs 3" in page) == (final, bool(penalty))
        assert f"one {total}{'' if final else ' so far'} 4" in staff.read("/staff")
        said = cli("status", out, "one")
        assert f"Total: {total}." in said
        assert ("Not final" not in said, "costs 3" in said) == (final, bool(penalty))


def test_the_first_cause_comes_first(tmp_path):
    first = "Cell 1 stopped with NameError: <b>[red]pd</b> is not defined."
    result = scored(findings=[REVIEW])
    result.causes = [
        Cause(kind="error", message=first, cell=1),
        Cause(kind="missing_task", message="It is gone."),
    ]
    with new_book(tmp_path) as book:
        hand_in(book, "one", result)
        site = new_site(book)
        student, staff = Person.of(site, "student", "one"), Person.of(site, "staff", "ta-1")
        for said in (cli("status", book.folder), cli("status", book.folder, "one")):
            assert said.index(first) < said.index("no_leakage")
        assert read_rows(book.folder / "scores.csv")[0]["note"].startswith(first)
        assert staff.read("/staff").index(first) < staff.read("/staff").rindex("Leakage?")
        feedback = words((book.folder / "one/feedback.html").read_text("utf-8"))
        for page in (feedback, staff.read("/staff/student?id=one"), student.read("/me/attempts/1")):
            assert page.index(first) < page.index("It is gone.") < page.index(REVIEW.message)
