"""A roster adds and updates. Removing people is a step of its own."""

import pytest
from typer.testing import CliRunner

from autograder.cli import build_app
from autograder.intake.identity import Identity
from tests.support.classroom import hand_in, new_book
from tests.support.workbook import save_workbook

ONE, TWO, THREE = (
    Identity(sid, f"Student {name}", ids={"sid": sid})
    for sid, name in [("501", "One"), ("502", "Two"), ("503", "Three")]
)


@pytest.fixture
def book(tmp_path):
    with new_book(tmp_path) as book:
        book.students.add_to_roster([ONE, TWO], who="ta-1")
        yield book


def roster(book):
    return {student.id: student.name for student in book.students.all() if student.on_roster}


def test_a_partial_roster_adds_and_updates_and_drops_nobody(book):
    people = [Identity("502", "Student Renamed", ids={"sid": "502"}), THREE]
    assert [student.id for student in book.students.not_listed(people)] == ["501"]
    assert [book.students.add_to_roster(people, who="ta-1") for _ in range(2)] == [1, 0]
    assert roster(book) == {"501": "Student One", "502": "Student Renamed", "503": "Student Three"}


def test_someone_removed_keeps_their_work_and_can_come_back(book):
    hand_in(book, ONE, mark=2)
    for _ in range(2):
        book.students.remove_from_roster(["501", "502"], who="ta-1")
    assert roster(book) == {} and [grade.total for grade in book.grades()] == [12]
    assert [change.what for change in book.history("502")] == ["Removed from the roster"]
    book.students.add_to_roster([ONE, TWO], who="ta-1")
    assert list(roster(book)) == ["501", "502"]


def test_namesakes_with_no_ids_are_not_added_twice(book):
    twins = [Identity("Student Four", "Student Four")] * 2
    assert [book.students.add_to_roster(twins, who="ta-1") for _ in range(2)] == [2, 0]
    assert len(book.students.not_listed(twins)) == 2


def test_a_new_id_joins_a_submission_and_keeps_the_extension(book):
    book.students.extend("501", None, waive=True, who="ta-1", why="Ill.")
    hand_in(book, "sone7")
    book.students.add_to_roster([Identity("501", ids={"sid": "501", "login": "sone7"})], who="ta-1")
    assert roster(book) == {"502": "Student Two", "sone7": "Student One"}
    assert book.students.named("501").lateness_waived


def test_listing_one_of_two_namesakes_does_not_give_them_the_submission(book):
    book.students.add_to_roster([Identity("509", "Student One", ids={"sid": "509"})], who="ta-1")
    hand_in(book, "student_one")
    book.students.add_to_roster([ONE], who="ta-1")
    assert "student_one" not in roster(book)


@pytest.mark.parametrize(
    ("options", "answer", "kept"),
    [
        ([], "", True),
        (["--remove-unlisted"], "", True),
        (["--remove-unlisted"], "n\n", True),
        (["--remove-unlisted"], "y\n", False),
        (["--remove-unlisted", "--yes"], "", False),
    ],
)
def test_the_command_shows_who_is_left_out_and_asks_before_removing(book, tmp_path, options, answer, kept):
    path = save_workbook(tmp_path / "class.xlsx", Class=[["name", "id"], ["Student Two", 502]])
    done = CliRunner().invoke(build_app(), ["roster", str(book.folder), str(path), *options], input=answer)
    assert "Student One (501)" in done.stdout.partition("Not in class.xlsx")[2]
    assert list(roster(book)) == ["501"] * kept + ["502"]
