"""One member hands in, it is marked once, and every member gets the result."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.gradebook.book import Gradebook, Setup
from autograder.gradebook.rulings import TOTAL
from autograder.integrations.lms import read_roster
from autograder.model.errors import AutograderError
from autograder.workflows.publication import publish, published_grade, show_grade
from tests.support.classroom import REVIEW, cli, hand_in, read_rows, scored, write_files
from tests.support.term import DUE, FOUR, ONE, ROSTER, THREE, TWO, lab, worth


def regroup(book, *names):
    people = [replace(person, group=name) for person, name in zip(ROSTER, names, strict=True)]
    book.students.add_to_roster(people, who="ta-1")


def totals(book):
    return [grade.total for grade in book.grades()]


def pairs(folder):
    book = Gradebook.create(folder / "lab1", lab(1), Setup(source=folder / "no-course"))
    regroup(book, "Red", "Red", "Blue", "Blue")
    return book


@pytest.fixture
def book(tmp_path):
    with pairs(tmp_path) as book:
        yield book


def test_it_is_marked_and_reviewed_once_and_every_file_shows_the_result(book, tmp_path):
    hand_in(book, TWO, scored(findings=[REVIEW]), at=DUE)
    assert [grade.student.id for grade in book.grades() if grade.needs_mark("4")] == ["502"]
    assert cli("review", book.folder).count("no_leakage:2") == 1
    cli("marks", "export", book.folder, tmp_path / "marks.csv")
    assert len(read_rows(tmp_path / "marks.csv")) == 1
    cli("marks", "set", book.folder, "501", "4", 1.5, "--comment", "Say why.")
    cli("review", book.folder, "no_leakage", "501", "--uphold", "--why", "It leaks.")
    cli("export", book.folder)
    for name in ("scores.csv", "totals.csv"):
        assert [row["total"] for row in read_rows(book.folder / name)] == ["9.5", "9.5", "", ""]
    for member in ("501", "502"):
        assert json.loads((book.folder / member / "result.json").read_text())["score"] == 9.5
        assert "Say why." in (book.folder / member / "feedback.html").read_text()


def test_a_later_upload_by_another_member_is_the_groups_next_attempt(book):
    hand_in(book, ONE, worth(5), at=DUE - timedelta(hours=2))
    hand_in(book, TWO, worth(9), at=DUE)
    assert totals(book) == [9, 9, None, None]
    assert [attempt.handed_in_by for attempt in book.attempts.of("502")] == ["501", "502"]


@pytest.mark.parametrize(("member", "expected"), [("501", [3, 12]), ("502", [12, 3])])
def test_an_override_is_for_one_member(book, member, expected):
    hand_in(book, ONE, at=DUE, mark=2)
    assert "--group" in cli("override", book.folder, member, "total", 3, "--why", "Took no part.")
    assert totals(book)[:2] == expected
    cli("override", book.folder, member, "total", 7, "--group", "--why", "Both.")
    assert totals(book)[:2] == [7, 7]


def test_withdrawing_for_the_group_passes_over_a_member_with_no_override(book):
    hand_in(book, ONE, at=DUE, mark=2)
    cli("override", book.folder, "502", "total", 3, "--why", "Took no part.")
    withdraw = "override", book.folder, "501", "total", "--withdraw", "--group", "--why", "A mistake."
    cli(*withdraw)
    assert totals(book)[:2] == [12, 12]
    with pytest.raises(AutograderError, match="has no override"):
        cli(*withdraw)


def test_one_members_override_leaves_the_answer_to_be_marked_for_the_other(book):
    hand_in(book, ONE, at=DUE)
    book.rulings.override("501", "4", 0, who="ta-1", why="Took no part.")
    assert book.grade("501").needs_mark("4") and book.grade("502").blockers == ["task 4 awaits a mark"]


@pytest.mark.parametrize(("member", "expected"), [("501", [12, 6]), ("502", [6, 12])])
def test_an_extension_is_for_one_member(book, member, expected):
    hand_in(book, ONE, worth(12), at=DUE + timedelta(days=2))
    cli("extend", book.folder, member, "--days", 2, "--why", "Ill.")
    assert totals(book)[:2] == expected


@pytest.mark.parametrize(("extended", "expected"), [(ONE, [12, 8]), (TWO, [8, 12])])
def test_an_upload_on_one_members_extension_does_not_make_the_other_late(book, extended, expected):
    hand_in(book, ONE, worth(8), at=DUE)
    book.students.extend(extended.key, DUE + timedelta(days=3), who="ta-1", why="Ill.")
    hand_in(book, extended, worth(12), at=DUE + timedelta(days=2))
    assert totals(book)[:2] == expected and all(grade.final for grade in list(book.grades())[:2])


@pytest.mark.parametrize("leaver", ["501", "502"])
def test_whoever_leaves_keeps_the_marked_and_published_work(book, leaver):
    hand_in(book, ONE, scored(findings=[REVIEW]), at=DUE, mark=1)
    book.rulings.decide("502", "no_leakage:2", upheld=True, who="ta-1", why="It leaks.")
    publish(book, who="ta-1")
    cli("group", book.folder, leaver, "--alone")
    assert [published_grade(book, member).total for member in ("501", "502")] == [9, 9]
    hand_in(book, ONE, worth(2), at=DUE)
    assert totals(book)[:2] == [2, 9] and book.grade("502").final


def test_a_corrected_roster_gives_each_their_true_partners_work(book):
    hand_in(book, ONE, worth(5), at=DUE)
    hand_in(book, THREE, worth(9), at=DUE)
    regroup(book, "Blue", "Red", "Red", "Blue")
    assert totals(book) == [5, 9, 9, 5] and all(grade.final for grade in book.grades())


def test_members_with_different_files_keep_their_own_until_staff_choose(book):
    hand_in(book, ONE, worth(5), origin="intake", late=False)
    hand_in(book, TWO, worth(9), origin="intake", late=False)
    assert totals(book)[:2] == [5, 9]
    with pytest.raises(AutograderError, match="different files.*501, 502"):
        cli("export", book.folder)
    cli("attempt", book.folder, "502", 1, "--why", "They say that this is the later one.")
    assert totals(book)[:2] == [9, 9] and book.grade("501").final
    regroup(book, "", "", "", "")
    assert totals(book)[:2] == [5, 9]


def test_the_same_file_from_both_runs_once_even_if_the_roster_comes_second(book):
    regroup(book, "", "", "", "")
    for member in ("501", "502"):
        book.attempts.add(member, "lab1.ipynb", b"{}", origin="intake")
    regroup(book, "Red", "Red", "", "")
    assert len(book.attempts.outstanding()) == 1


def test_a_file_called_after_the_group_is_the_groups(book):
    hand_in(book, "blue", worth(7), at=DUE)
    assert [book.grade(member).total for member in ("503", "504")] == [7, 7]


def test_an_individual_assignment_gives_each_their_own_upload_back(book):
    hand_in(book, ONE, worth(5), at=DUE)
    hand_in(book, TWO, worth(9), at=DUE)
    hand_in(book, FOUR, worth(7), at=DUE)
    book.configure(lab(1, groups=False), book.setup, "")
    assert totals(book) == [5, 9, None, 7]


def test_what_one_member_has_read_the_other_knows(book):
    hand_in(book, ONE, worth(5), at=DUE)
    publish(book, who="ta-1")
    show_grade(book, "502")
    assert [student.saw_feedback for student in book.students.all()] == [True, True, False, False]


def test_a_members_published_grade_stays_theirs_while_a_new_attempt_is_unpublished(book):
    hand_in(book, ONE, worth(5), at=DUE)
    book.rulings.override("502", TOTAL, 1, who="ta-1", why="Took no part.")
    publish(book, who="ta-1")
    hand_in(book, TWO, worth(9), at=DUE)
    assert [published_grade(book, member).total for member in ("501", "502")] == [5, 1]


def test_a_roster_names_groups_as_people_type_them(book, tmp_path):
    text = "id,Group Name,Section\n501,Team 1,A\n502, team  1,B\n503,-,A\n504,N/A,A\n"
    book.students.add_to_roster(read_roster(write_files(tmp_path, {"r.csv": text}) / "r.csv"), who="ta-1")
    assert [book.groups.members(person.key) for person in (ONE, THREE)] == [["501", "502"], ["503"]]
    assert [student.section for student in book.students.all()] == ["A", "B", "A", "A"]


GROUPINGS = st.lists(st.sampled_from(["", "Red", "Blue"]), min_size=4, max_size=4)


@settings(max_examples=15)
@given(st.lists(GROUPINGS | st.sampled_from(ROSTER), max_size=8))
def test_no_order_of_uploads_and_moves_takes_a_result_away(tmp_path_factory, steps):
    with pairs(tmp_path_factory.mktemp("groups")) as book:
        for number, step in enumerate(steps):
            before = totals(book)
            if isinstance(step, list):
                regroup(book, *step)
            else:
                hand_in(book, step, worth(number), at=DUE)
                assert book.grade(step.key).total == number
            assert all(
                new is not None for old, new in zip(before, totals(book), strict=True) if old is not None
            )
            for grade in book.grades():
                if grade.group and not grade.group.undecided:
                    assert {book.grade(member).total for member in grade.group.members} == {grade.total}
