import pytest

from autograder.gradebook import grade_cache
from autograder.gradebook.attempts import GradedAttempt
from autograder.intake.identity import Identity
from tests.support.classroom import DEADLINE, REVIEW, hand_in, new_book, scored, tiny
from tests.support.course import CONFIG


def shown(grades):
    return [(s.student, s.status, s.result, s.blockers, s.comments, s.settings.assignment) for s in grades]


@pytest.mark.parametrize("worth_reading_all", [1, 100])
def test_the_kept_grades_follow_every_kind_of_change(tmp_path, monkeypatch, worth_reading_all):
    book = new_book(tmp_path)
    hand_in(book, "student-01", scored("First answer.", [REVIEW]))
    hand_in(book, "student-02", scored("Second answer.", [REVIEW], fit=1))
    monkeypatch.setattr(grade_cache, "WORTH_READING_ALL", worth_reading_all)
    kept, by = grade_cache.GradeCache(book), {"who": "ta-1", "why": "A reason"}
    unmoved = GradedAttempt(scored("First answer.", [REVIEW]))
    for change in [
        lambda: book.marks.set("student-01", "4", items=[1], revision=0, **by),
        lambda: book.rubric.set_points(1, 0.5, **by),
        lambda: book.rulings.decide("student-01", "no_leakage:2", upheld=True, **by),
        lambda: book.rulings.override("student-02", "2", 3, **by),
        lambda: book.students.extend("student-02", None, waive=True, **by),
        lambda: book.configure(book.assignment, book.setup, "other checks"),
        lambda: book.attempts.record(book.attempts.get(1), unmoved, "other checks"),
        lambda: book.configure(tiny(CONFIG + DEADLINE), book.setup, "other checks"),
        lambda: book.attempts.add("student-02", "again.ipynb", b"{}"),
        lambda: hand_in(book, "student-00"),
        lambda: book.students.add_to_roster([Identity("student-09", "Student Nine")], who="ta-1"),
        lambda: book.students.remove_from_roster(["student-09"], who="ta-1"),
    ]:
        before = shown(kept.grades())
        change()
        assert before != shown(kept.grades()) == shown(book.grades())
