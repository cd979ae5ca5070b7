"""A student answers a published score or finding, and staff reply."""

from datetime import UTC, datetime, timedelta

import pytest

from autograder.gradebook.attempts import GradedAttempt
from autograder.model.errors import Refused
from autograder.workflows.publication import publish
from autograder.workflows.regrade_requests import answer, ask, subjects, window
from tests.support.classroom import REVIEW, cli, hand_in, new_book, scored
from tests.support.course import CONFIG

FINDING = "finding no_leakage:2"
FAILED = REVIEW.model_copy(update={"status": "fail"})


def now():
    return datetime.now(UTC)


def age(book, days):
    """As if everything so far had happened that long ago."""
    then = (now() - timedelta(days=days)).isoformat()
    for table in ("publications", "marks", "decisions", "request_messages"):
        book.rows(f"UPDATE {table} SET at = ?", then)


@pytest.fixture
def book(tmp_path):
    with new_book(tmp_path) as book:
        hand_in(book, "one", scored(findings=[FAILED]), mark=1)
        publish(book, who="ta-1")
        yield book


def test_a_thread_goes_through_the_queue_and_into_the_history(book):
    assert list(subjects(book, "one")) == ["1", "2", "3", "4", FINDING, "the total"]
    for _ in range(2):
        thread = ask(book, "one", FINDING, "That fit feeds only a plot.", now())
    assert len(thread.messages) == 1 and "feeds only a plot" in cli("requests", book.folder)
    cli("answer", book.folder, thread.id, "It feeds the model too.", "--who", "ta-1")
    assert not book.requests.all(open_only=True)
    thread = ask(book, "one", FINDING, "Which cell?", now())
    assert thread.open and [message.who for message in thread.messages] == ["one", "ta-1", "one"]
    assert all(message.text in cli("history", book.folder, "one") for message in thread.messages)


def test_nothing_can_be_asked_or_learnt_before_publication(book):
    hand_in(book, "two", scored(findings=[FAILED]))
    assert subjects(book, "two") == {}
    with pytest.raises(Refused, match="published"):
        ask(book, "two", "1", "Why?", now())


def test_publishing_for_a_latecomer_opens_only_their_window(book):
    age(book, 8)
    hand_in(book, "two")
    publish(book, who="ta-1")
    assert [bool(window(book, student, now()).closed_because) for student in ("one", "two")] == [True, False]


@pytest.mark.parametrize("change", ["decision", "regrade"])
def test_a_verdict_that_comes_later_can_be_answered(book, change):
    age(book, 8)
    with pytest.raises(Refused, match="has passed"):
        ask(book, "one", FINDING, "Why?", now())
    if change == "decision":
        book.rulings.decide("one", "no_leakage:2", upheld=True, who="ta-1", why="It leaks.")
    else:
        book.attempts.record(
            book.attempts.counted("one"), GradedAttempt(scored(findings=[FAILED], fit=2)), ""
        )
    assert ask(book, "one", FINDING, "Why?", now()).open


def test_a_late_answer_can_be_replied_to_but_opens_no_other_subject(book):
    thread = ask(book, "one", "4", "Why?", now())
    age(book, 30)
    answer(book, thread.id, "See the rubric.", who="ta-1")
    assert ask(book, "one", "4", "Which item?", now()).open
    with pytest.raises(Refused):
        ask(book, "one", "1", "And this?", now())


@pytest.mark.parametrize(("subject", "text"), [("9", "Why?"), ("1", " \n"), ("1", "x" * 4001)], ids=range(3))
def test_a_request_needs_a_subject_and_a_text_of_fair_length(book, subject, text):
    with pytest.raises(Refused):
        ask(book, "one", subject, text, now())
    assert not book.requests.all()


def test_one_student_cannot_flood_the_queue(book):
    for number in range(5):
        ask(book, "one", "1", f"Point {number}.", now())
    with pytest.raises(Refused, match="Wait"):
        ask(book, "one", "1", "One more.", now())


def test_an_assignment_can_take_none(tmp_path):
    with new_book(tmp_path, CONFIG + "    regrade_days: 0\n") as book:
        hand_in(book, "one")
        publish(book, who="ta-1")
        with pytest.raises(Refused, match="takes no"):
            ask(book, "one", "1", "Why?", now())
