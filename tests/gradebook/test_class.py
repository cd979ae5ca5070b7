"""Who is who, which attempt counts, and the file itself."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.gradebook.book import Gradebook
from autograder.gradebook.folders import folder_key, free_folder
from autograder.intake.identity import Identity
from autograder.integrations.canvas.download import canvas_name
from autograder.integrations.moodle.download import moodle_person
from autograder.model.errors import AutograderError
from autograder.report.outputs import write_outputs
from tests.support.classroom import cli, hand_in, new_book, read_rows, scored, tiny
from tests.support.course import CONFIG

ROSTER = [
    Identity("501", "Student Öne", "one@example.org", {"sid": "501"}),
    Identity("502", "Student Two", "two@example.org", {"sid": "502"}),
]


@pytest.fixture
def book(tmp_path):
    with new_book(tmp_path) as book:
        yield book


def canvas(name):
    return canvas_name(f"{name}_9001_tiny.ipynb").person


def names(book):
    return {grade.student.name: grade.status for grade in book.grades()}


@pytest.mark.parametrize("roster_first", [False, True])
@pytest.mark.parametrize(
    "person",
    [
        canvas("önestudent_101"),
        canvas("nestudent_501"),
        moodle_person("Student One_71_assignsubmission_file"),
        Identity("x", "S. One", "One@example.org"),
        "student_one",
        "501",
    ],
)
def test_the_roster_joins_a_submission_and_shows_who_is_missing(book, person, roster_first):
    if roster_first:
        book.students.add_to_roster(ROSTER, who="ta-1")
    hand_in(book, person)
    book.students.add_to_roster(ROSTER, who="ta-1")
    assert names(book) == {"Student Öne": "graded", "Student Two": "missing"}
    assert "Missing: Student Two (502)" in cli("status", book.folder)


def test_namesakes_are_joined_by_id_and_never_by_guess(book):
    hand_in(book, canvas("onestudent_101"))
    twins = [Identity(sid, "Student One", ids={"sid": sid}) for sid in ("501", "502")]
    book.students.add_to_roster(twins, who="ta-1")
    assert [(s.id, s.on_roster) for s in book.students.all()] == [
        ("501", True),
        ("502", True),
        ("onestudent_101", False),
    ]

    twins[1] = Identity("502", "Student One", ids={"sid": "502", "canvas": "101"})
    book.students.add_to_roster(twins, who="ta-1")
    assert [(s.id, s.on_roster) for s in book.students.all()] == [("501", True), ("onestudent_101", True)]
    assert book.students.named("502").id == "onestudent_101"


def test_a_changed_name_is_the_same_student(book):
    assert hand_in(book, canvas("onestudent_101")) == hand_in(book, canvas("renamedstudent_101"))


def test_folders_collide_with_nothing(book):
    wishes = ["one", "One", "scores.csv", "gradebook.sqlite", ".store", "../up", "CON", "=1+1", "a\x1b[31m"]
    for wish in wishes:
        hand_in(book, wish)
    write_outputs(book)
    rows = read_rows(book.folder / "scores.csv")
    folders = {path.parent.name for path in book.folder.glob("*/result.json")}
    assert len({folder.casefold() for folder in folders}) == len(rows) == len(wishes)
    assert "one" in folders and "'=1+1" in [row["student"] for row in rows]
    assert "\x1b" not in cli("status", book.folder)


@given(st.lists(st.text(max_size=300) | st.sampled_from(["a", "A", "a~2", "..", "nul.txt"]), max_size=6))
def test_any_name_gets_one_plain_folder(wishes):
    keys = set()
    for wish in wishes:
        name = free_folder(wish, keys.__contains__)
        assert PureWindowsPath(name).parts == (name,) and not PureWindowsPath(name).is_reserved()
        assert not name.startswith(".") and len(name.encode()) < 255 and folder_key(name) not in keys
        keys.add(folder_key(name))


def test_the_attempt_handed_in_last_counts_until_a_person_chooses(book):
    hand_in(book, "one", scored(fit=4), at=datetime(2027, 3, 2, tzinfo=UTC))
    hand_in(book, "one", scored(fit=1), at=datetime(2027, 3, 1, tzinfo=UTC))
    assert book.grade("one").total == 10
    cli("attempt", book.folder, "one", 2, "--why", "The later one was late.")
    assert book.grade("one").total == 7


def test_an_upload_is_pending_for_the_next_process(book):
    book.students.add_to_roster(ROSTER, who="ta-1")
    receipt = book.attempts.add("501", "tiny.ipynb", b"{}", datetime.now(UTC))
    with Gradebook.open(book.folder) as other:
        assert other.attempts.outstanding() == [receipt.id]
        assert other.attempts.notebook(receipt) == b"{}"
        assert other.grade("501").blockers == ["it is not graded yet"]


def test_the_whole_class_is_read_across_pages(book):
    book.students.add_to_roster([Identity(f"{n:03}", ids={"sid": str(n)}) for n in range(120)], who="ta-1")
    assert [grade.student.id for grade in book.grades()] == [f"{n:03}" for n in range(120)]


def test_a_newer_format_is_refused(book):
    with closing(sqlite3.connect(book.folder / "gradebook.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(AutograderError, match="format 99.*Upgrade"):
        Gradebook.open(book.folder)


def test_a_folder_holds_one_assignment(book):
    with pytest.raises(AutograderError, match="holds the gradebook of tiny"):
        Gradebook.create(book.folder, tiny(CONFIG.replace("id: tiny", "id: other")), book.setup)


def test_a_folder_with_no_gradebook_or_a_damaged_one(tmp_path):
    with pytest.raises(AutograderError, match="holds no gradebook"):
        Gradebook.open(tmp_path)
    (tmp_path / "gradebook.sqlite").write_text(
        "Not a database, though long enough to pass for the start of one."
    )
    with pytest.raises(AutograderError, match="cannot be opened"):
        Gradebook.open(tmp_path)
