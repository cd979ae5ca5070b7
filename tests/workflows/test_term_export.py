"""What staff, the student and Canvas are told of a term."""

from datetime import timedelta

import pytest

from autograder.gradebook.book import Gradebook
from autograder.gradebook.rulings import TOTAL
from autograder.model.errors import AutograderError
from autograder.model.results import Result
from autograder.workflows.publication import publish
from autograder.workflows.term import add_roster, start_term
from autograder.workflows.term_totals import class_table, person_total, shown_total
from tests.support.classroom import cli, hand_in, read_rows, write_files
from tests.support.course import make_course
from tests.support.term import DUE, NOW, ONE, THREE, TWO, lab, new_term, worth

CANVAS = """\
Student,ID,SIS User ID,Section,Quiz (5),Lab 2 (12),Lab 1 (11),Current Score
Points Possible,,,,5.00,24.00,12.00,(read only)
"One, Student",101,501,A,4.00,,,80.00
"Two, Student",102,502,A,3.00,,,60.00
"Three, Student",103,503,A,,,,
"""


@pytest.fixture
def term(tmp_path):
    future = DUE + timedelta(days=40_000)
    later = lab(3, opens=future, deadline={"due": future + timedelta(days=7)})
    with new_term(tmp_path / "term", lab(1), lab(2), later) as term:
        add_roster(term, [ONE, TWO, THREE], who="ta-1")
        for name, person, points in [("lab1", ONE, 10), ("lab2", ONE, 7), ("lab1", TWO, 6)]:
            hand_in(term.books[name], person, worth(points), at=DUE)
        term.books["lab2"].students.excuse("502", True, who="ta-1", why="Ill.")
        yield term


def exported(term, name="totals.csv"):
    return [list(row.values()) for row in read_rows(term.folder / name)]


def sheet(term, text=CANVAS):
    return write_files(term.folder.parent, {"canvas.csv": text}) / "canvas.csv"


def test_one_export_fills_every_column(term):
    said = cli("export", term.folder, sheet(term))
    assert (term.folder / "totals.csv").read_text().splitlines() == [
        "student,lab1,lab2,lab3,total",
        "501,10,7,,17",
        "502,6,EX,,12",
        "503,,,,0",
    ]
    assert [row[4:7] for row in exported(term, "upload-canvas.csv")[1:]] == [
        ["4.00", "14.00", "10.00"],
        ["3.00", "EX", "6.00"],
        ["", "", ""],
    ]
    assert "nothing handed in: 503 (lab1), 503 (lab2)" in said


def test_a_column_is_never_guessed_or_filled_twice(term):
    renamed = sheet(term, CANVAS.replace("Lab 2", "Trees"))
    with pytest.raises(AutograderError, match="--column lab2=HEADING"):
        cli("export", term.folder, renamed)
    with pytest.raises(AutograderError, match="both fit"):
        cli("export", term.folder, renamed, "--column", "lab2=Lab 1")
    assert not (term.folder / "totals.csv").exists()
    cli("export", term.folder, renamed, "--column", "lab2=Trees")
    assert exported(term, "upload-canvas.csv")[1][5] == "14.00"


def test_an_assignment_that_canvas_lacks_can_be_left_out(term):
    cli("export", term.folder, sheet(term, CANVAS.replace("Lab 2", "Trees")), "--column", "lab2=")
    assert exported(term, "upload-canvas.csv")[1][5:7] == ["", "10.00"]
    assert exported(term)[0] == ["501", "10", "7", "", "17"]


def test_an_excusal_that_only_canvas_knows_is_kept_and_named(term):
    said = cli("export", term.folder, sheet(term, CANVAS.replace("503,A,,,,", "503,A,,,EX,")))
    assert exported(term, "upload-canvas.csv")[3][6] == "EX"
    assert "lab1: Left excused in Canvas, but counted in totals.csv" in said and "excuse`: 503." in said


def test_unfinished_work_goes_out_only_when_told_to(term):
    hand_in(term.books["lab2"], THREE, at=DUE)
    with pytest.raises(AutograderError, match="lab2: task 4 awaits a mark: 503"):
        cli("export", term.folder)
    cli("export", term.folder, "--skip-unfinished")
    assert exported(term)[2] == ["503", "", "", "", ""]
    cli("export", term.folder, "--force")
    assert exported(term)[2] == ["503", "", "10", "", "10"]


def test_a_fault_of_the_grader_is_no_zero_and_a_running_extension_is_not_missing(term):
    hand_in(term.books["lab1"], THREE, Result(status="grader_error", max_score=12), at=DUE)
    term.books["lab2"].students.extend("503", NOW + timedelta(days=1), who="ta-1", why="Ill.")
    total = person_total(term, "503", NOW)
    assert [entry.state for entry in total.entries.values()] == ["waiting", "upcoming", "upcoming"]
    assert (total.total, total.final) == (None, False)


def test_the_student_sees_only_what_is_open_and_published(term):
    def shown(person):
        total = shown_total(term, person, NOW)
        return total.total, [(entry.state, entry.points) for entry in total.entries.values()]

    term.books["lab1"].rulings.override("503", TOTAL, 4, who="ta-1", why="On paper.")
    assert shown("501") == shown("503") == (None, [("waiting", None)] * 2)
    publish(term.books["lab1"], who="ta-1")
    hand_in(term.books["lab1"], ONE, worth(1), at=DUE)
    assert shown("501") == (10, [("scored", 10), ("waiting", None)])
    publish(term.books["lab1"], who="ta-1")
    publish(term.books["lab2"], who="ta-1")
    assert [shown(one.person.id)[0] for one in class_table(term, NOW)] == [8, 12, 4]
    assert [one.total for one in class_table(term, NOW)] == [8, 12, 4]
    term.books["lab1"].publications.withdraw(who="ta-1")
    assert shown("501")[0] == 7


def test_checks_that_are_still_being_written_hold_up_only_an_assignment_that_has_begun(tmp_path):
    course, folder = make_course(tmp_path / "course"), tmp_path / "term"
    start_term(folder, course)
    (course.root / "solutions/tiny/checks.py").write_text("def half_written(:\n")
    assert "Wrote" in cli("export", folder)
    with Gradebook.open(folder / "tiny") as book:
        hand_in(book, ONE, worth(1))
    with pytest.raises(AutograderError, match="cannot be loaded"):
        cli("export", folder)
