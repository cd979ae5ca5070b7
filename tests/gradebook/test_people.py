"""Marks, overrides and decisions, beside the automatic scores."""

import pytest

from autograder.gradebook.attempts import GradedAttempt
from autograder.gradebook.book import Gradebook
from autograder.gradebook.database import Conflict
from autograder.gradebook.rulings import TOTAL
from autograder.model.errors import AutograderError
from autograder.model.results import Result
from tests.support.classroom import REVIEW, cli, hand_in, new_book, read_rows, scored, tiny
from tests.support.course import CONFIG


@pytest.fixture
def book(tmp_path):
    with new_book(tmp_path) as book:
        hand_in(book, "one")
        yield book


def test_a_mark_completes_the_total_and_leaves_the_automatic_result(book):
    assert book.grade("one").blockers == ["task 4 awaits a mark"]
    book.marks.set("one", "4", adjustment=1.5, comment="Good.", revision=0, who="ta-1")
    grade = book.grade("one")
    assert (grade.total, grade.blockers, grade.automatic.score) == (11.5, [], 10)
    assert (book.history("one")[0].who, book.history("one")[0].what) == (
        "ta-1",
        'Marked task 4: 1.5 of 2, "Good."',
    )


def test_two_markers_cannot_overwrite_each_other(book):
    with Gradebook.open(book.folder) as other:
        other.marks.set("one", "4", adjustment=2, revision=0, who="ta-1")
    with pytest.raises(Conflict, match="ta-1 marked task 4"):
        book.marks.set("one", "4", adjustment=1, revision=0, who="ta-2")
    assert book.grade("one").total == 12


def test_a_mark_for_an_answer_that_was_replaced_meanwhile_is_refused(book):
    read = book.grade("one").answer_keys["4"]
    hand_in(book, "one", scored("Another answer."))
    with pytest.raises(Conflict, match="answer to task 4 changed"):
        book.marks.set("one", "4", adjustment=1, revision=0, answer=read, who="ta-1")


@pytest.mark.parametrize(("task", "points"), [("4", 2.5), ("4", -1), ("4", float("nan")), ("1", 1), ("9", 1)])
def test_an_impossible_mark_is_refused(book, task, points):
    with pytest.raises(AutograderError):
        book.marks.set("one", task, adjustment=points, revision=0, who="ta-1")
    assert not book.grade("one").marks


def test_a_mark_is_flagged_only_when_its_answer_changes(book):
    book.marks.set("one", "4", adjustment=2, revision=0, who="ta-1")
    hand_in(book, "one", scored("An\nanswer. ", fit=0))
    assert (book.grade("one").total, book.grade("one").blockers) == (8, [])
    hand_in(book, "one", scored("Another answer."))
    assert (book.grade("one").total, list(book.grade("one").flags)) == (12, ["4"])
    book.marks.set("one", "4", adjustment=2, revision=1, who="ta-1")
    assert book.grade("one").blockers == []


def test_marks_follow_their_rubric_items(book):
    first, second = book.rubric.items("4")
    book.marks.set("one", "4", items=[first.id], revision=0, who="ta-1")
    book.rubric.set_points(first.id, 0.5, who="ta-2")
    assert book.grade("one").total == 10.5

    book.configure(tiny(CONFIG.replace("Quotes the test error", "Gives the test error")), book.setup, "")
    assert [(item.id, item.points) for item in book.rubric.items()] == [(first.id, 0.5), (second.id, 1)]

    assert book.grade("one").blockers == []


def test_a_mark_out_of_another_maximum_is_flagged(book):
    book.marks.set("one", "4", adjustment=2, revision=0, who="ta-1")
    book.configure(tiny(CONFIG.replace("        points: 2\n", "        points: 6\n")), book.setup, "")
    assert book.grade("one").blockers == ["task 4 was marked out of 2 and is now worth 6"]


@pytest.mark.parametrize(("flag", "total"), [("--uphold", "10"), ("--dismiss", "12")])
def test_a_review_is_decided_for_all_who_await_it(book, flag, total):
    for student in ("two", "three"):
        hand_in(book, student, scored(findings=[REVIEW]), mark=2)
    assert cli("review", book.folder).count("no_leakage:2") == 2
    cli("review", book.folder, "no_leakage:2", flag, "--why", "Looked at it.", "--who", "ta-1")
    assert [row["total"] for row in read_rows(book.folder / "scores.csv")] == ["10", total, total]
    assert book.grade("two").blockers == []
    assert "Looked at it." in cli("history", book.folder, "two")


def test_dismissing_a_failure_gives_its_points_back(book):
    hand_in(book, "two", scored(findings=[REVIEW.model_copy(update={"status": "fail"})]))
    assert book.grade("two").total == 8
    cli("review", book.folder, "no_leakage", "two", "--dismiss", "--why", "A false alarm.")
    assert book.grade("two").total == 10


def test_a_decision_does_not_carry_over_to_another_finding(book):
    hand_in(book, "one", scored(findings=[REVIEW]), mark=2)
    book.rulings.decide("one", "no_leakage:2", upheld=False, who="ta-1", why="Fine.")
    hand_in(book, "one", scored(findings=[REVIEW.model_copy(update={"message": "Cell 9 did worse."})]))
    assert book.grade("one").blockers == ["no_leakage:2 awaits a review"]


def test_an_override_outlives_a_regrade_and_can_be_withdrawn(book):
    cli("override", book.folder, "ONE", "2", "3", "--why", "Partial credit.")
    book.attempts.record(book.attempts.counted("one"), GradedAttempt(scored(fit=0)), score_key="")
    assert book.grade("one").total == 9
    cli("override", book.folder, "one", "2", "--withdraw", "--why", "A mistake.")
    assert book.grade("one").total == 6


def test_an_unreadable_file_has_no_score_until_a_person_gives_one(book):
    hand_in(book, "two", Result(status="unreadable", reason="A PDF.", max_score=12))
    assert book.grade("two").total is None
    cli("override", book.folder, "two", "total", "7", "--why", "Marked on paper.")
    assert '"score": 7.0' in (book.folder / "two/result.json").read_text()
    hand_in(book, "two")
    assert book.grade("two").blockers == ["the submission changed after the total was overridden"]


def test_a_broken_resubmission_does_not_quietly_erase_a_score(book):
    book.marks.set("one", "4", adjustment=2, revision=0, who="ta-1")
    hand_in(book, "one", Result(status="unreadable", reason="Cut off.", max_score=12))
    with pytest.raises(AutograderError, match="attempt 1 was graded"):
        cli("export", book.folder)
    cli("attempt", book.folder, "one", 1, "--why", "The second upload broke.")
    assert (book.grade("one").total, book.grade("one").blockers) == (12, [])


def test_a_ruling_needs_a_reason(book):
    with pytest.raises(AutograderError, match="reason"):
        book.rulings.override("one", TOTAL, 5, who="ta-1", why=" ")


def test_one_mark_from_the_command_line(book):
    cli("marks", "set", book.folder, "one", "4", "1", "--who", "ta-1")
    cli("marks", "set", book.folder, "one", "4", "--comment", "Say why.", "--who", "ta-1")
    with pytest.raises(AutograderError, match="--replace"):
        cli("marks", "set", book.folder, "one", "4", "2", "--who", "ta-2")
    assert book.grade("one").total == 11
    assert "Say why." in (book.folder / "one/feedback.html").read_text()
