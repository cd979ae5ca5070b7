import zipfile
from datetime import datetime, timedelta

import pytest

from autograder.gradebook.deadlines import closes
from autograder.integrations.canvas.download import canvas_name
from autograder.integrations.moodle.download import moodle_person
from autograder.model.errors import AutograderError
from autograder.model.results import Result
from tests.support.classroom import DEADLINE, REVIEW, cli, hand_in, new_book, read_rows, scored, tiny
from tests.support.course import CONFIG

DUE = datetime.fromisoformat("2027-03-01T23:59:00-05:00")
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (11),Lab: A line (12),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,12.00,(read only)
"One, Student",101,501,one,A,4.00,,80
"One, Student",102,502,other,A,3.00,,60
=2+2,103,503,three,A,-1.00,6.00,20
"Four, Student",104,504,four,A,,EX,
"""
MOODLE = """\
Identifier,Full name,Status,Grade,Maximum grade,Last modified (submission),\
Last modified (grade),Feedback comments
Participant 71,Student One,Submitted,,100.00,"Tuesday, 2 March 2027, 9:00 AM",-,
Participant 72,Student Two,No submission,,100.00,-,-,
"""


@pytest.fixture
def book(tmp_path):
    with new_book(tmp_path) as book:
        yield book


@pytest.fixture
def timed(tmp_path):
    with new_book(tmp_path, CONFIG + DEADLINE) as book:
        yield book


def from_canvas(book, prefix, mark=2):
    name = f"{prefix}_tiny.ipynb"
    return hand_in(
        book, canvas_name(name).person, filename=name, mark=mark, origin="intake", late=canvas_name(name).late
    )


def sheet(book, text):
    (book.folder.parent / "sheet.csv").write_text(text, encoding="utf-8")
    return book.folder.parent / "sheet.csv"


def totals(book, *options):
    cli("export", book.folder, *options)
    return {row["student"]: row["total"] for row in read_rows(book.folder / "totals.csv")}


def feedback(book):
    with zipfile.ZipFile(book.folder / "feedback.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_a_canvas_gradebook_is_filled_by_id(book):
    from_canvas(book, "onestudent_LATE_102_9002", mark=0.5)
    from_canvas(book, "onestudent_101_9001")
    from_canvas(book, "fourstudent_104_9004")
    from_canvas(book, "gonestudent_105_9005")
    said = cli("export", book.folder, sheet(book, CANVAS))
    expected = CANVAS.replace("4.00,,", "4.00,12.00,").replace("3.00,,", "3.00,10.50,").replace("=2", "'=2")
    assert (book.folder / "upload-canvas.csv").read_text() == expected
    assert "entered by hand: gonestudent_105" in said and "Filled in 2 grades" in said
    assert "onestudent_LATE_102_9002_feedback.ipynb" in feedback(book)


def test_an_uploads_name_cannot_send_feedback_to_someone_else(book):
    from_canvas(book, "onestudent_101_9001")
    hand_in(book, canvas_name("onestudent_101_9001_x").person, filename="other_102_9002_tiny.ipynb")
    cli("export", book.folder)
    assert list(feedback(book)) == ["onestudent_101_9001_feedback.ipynb"]


def test_a_canvas_column_is_never_guessed(book):
    from_canvas(book, "onestudent_101_9001")
    path = sheet(book, CANVAS.replace("Lab: A line", "Week 3"))
    with pytest.raises(AutograderError, match="--column.*Week 3"):
        cli("export", book.folder, path)
    cli("export", book.folder, path, "--column", "week 3")
    assert read_rows(book.folder / "upload-canvas.csv")[2]["Week 3 (12)"] == "12.00"


def test_a_moodle_worksheet_gets_scaled_grades_comments_and_lateness(timed):
    student = hand_in(timed, moodle_person("Student One_71_assignsubmission_file"))
    timed.marks.set(student, "4", adjustment=2, comment="<b> is fine", revision=0, who="ta-1")
    path = sheet(timed, MOODLE)
    cli("times", timed.folder, path, "--timezone", "America/New_York")
    cli("export", timed.folder, path)
    one, two = read_rows(timed.folder / "upload-moodle.csv")
    assert (one["Grade"], one["Last modified (grade)"], two["Grade"]) == ("75.00", "-", "")
    assert one["Feedback comments"].startswith("Task 4: &lt;b&gt; is fine<br>Handed in 1 day late")
    assert "costs 3 of 12 points" in feedback(timed)["Student One_71_assignsubmission_file_feedback.html"]


def test_a_moodle_worksheet_in_another_language(book):
    hand_in(book, moodle_person("Student One_71_assignsubmission_file"), mark=0.5)
    path = sheet(book, "ID;Name;Bewertung;Bestwertung\nTeilnehmer/in71;Student One;;12,00\n")
    cli("export", book.folder, path, "--column", "Bewertung")
    assert read_rows(book.folder / "upload-moodle.csv", ";")[0]["Bewertung"] == "10,50"


def test_unfinished_totals_go_out_only_when_told_to(book):
    hand_in(book, "done", mark=2)
    hand_in(book, "unmarked")
    hand_in(book, "in-review", scored(findings=[REVIEW]), mark=2)
    hand_in(book, "fault", Result(status="grader_error", max_score=12))
    hand_in(book, "pdf", Result(status="unreadable", max_score=12))
    with pytest.raises(AutograderError, match="(?s)failed: fault.*review: in-review.*mark: unmarked"):
        totals(book)
    assert not (book.folder / "totals.csv").exists()
    finished = {"done": "12", "unmarked": "", "in-review": "", "fault": "", "pdf": ""}
    assert totals(book, "--skip-unfinished") == finished
    assert set(feedback(book)) == {"done/feedback.html", "pdf/feedback.html"}
    assert totals(book, "--force") == finished | {"unmarked": "10", "in-review": "12"}


@pytest.mark.parametrize(
    ("minutes", "total"), [(-5, "12"), (10, "12"), (11, "9"), (1440, "9"), (1441, "6"), (99999, "0")]
)
def test_each_day_begun_costs_its_share(timed, minutes, total):
    hand_in(timed, "one", at=DUE + timedelta(minutes=minutes), mark=2)
    assert totals(timed) == {"one": total}
    assert timed.grade("one").earned == 12


def test_an_extension_moves_one_students_deadline(timed):
    for student in ("one", "two", "three"):
        hand_in(timed, student, at=DUE + timedelta(hours=30), mark=2)
    cli("extend", timed.folder, "one", "--days", 1, "--why", "Ill.")
    cli("extend", timed.folder, "two", "--until", "2027-03-03 12:00", "--timezone", "UTC", "--why", "Ill.")
    assert totals(timed) == {"one": "9", "two": "12", "three": "6"}


def test_a_late_flag_alone_holds_the_total(timed):
    from_canvas(timed, "onestudent_101_9001")
    from_canvas(timed, "twostudent_LATE_102_9002")
    with pytest.raises(AutograderError, match=r"no submission time.*: twostudent_102\n"):
        totals(timed)
    cli("times", timed.folder, sheet(timed, "id,submitted_at\n102,2027-03-02T12:00:00Z\n"))
    assert totals(timed) == {"onestudent_101": "12", "twostudent_102": "9"}


def test_uploads_close_at_the_students_own_deadline(book):
    deadline = tiny(CONFIG + "    deadline: {due: 2027-03-01T23:59:00-05:00}\n").deadline
    hand_in(book, "one")
    assert closes(deadline, book.students.get("one")) == DUE
    assert closes(tiny(CONFIG + DEADLINE).deadline, book.students.get("one")) is None
    book.students.extend("one", DUE + timedelta(days=2), who="ta-1", why="Ill.")
    assert closes(deadline, book.students.get("one")) == DUE + timedelta(days=2)
