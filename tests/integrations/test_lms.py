"""From a download to what goes back, held against the rules of Canvas's and Moodle's importers."""

import csv
import io
import shutil
import zipfile
from datetime import UTC, datetime
from types import SimpleNamespace

import nbformat
import pytest

from autograder.authoring.solution import student_notebook
from autograder.gradebook.attempts import GradedAttempt
from autograder.intake.identity import Identity
from autograder.integrations.lms import open_layout, read_roster
from autograder.model.errors import AutograderError
from autograder.workflows.grading.receive import receive, set_times
from autograder.workflows.grading.recognition import Recogniser
from tests.support.classroom import (
    bare_notebook,
    cli,
    hand_in,
    new_book,
    read_rows,
    scored,
    submission,
    write_files,
    zipped,
)
from tests.support.course import make_course
from tests.support.web import Person, new_site
from tests.support.workbook import save_workbook

CANVAS = """\
Student,ID,SIS User ID,Section,tiny (12)
Points Possible,,,,12.00
"One, Student",101,501,A,
"Two, Student",102,502,A,
"""
TEAMS = """\
Identifier,Full name,Status,Group,Grade,Maximum grade,Grade can be changed,Last modified (submission)
Participant 5,Student One,Submitted,Team_Blue,,12.00,Yes,2027-03-01 10:00Z
Participant 6,Student Two,Submitted,Team_Blue,,12.00,Yes,2027-03-01 10:00Z
Participant 7,Student Three,Submitted,R&D: Red,,12.00,Yes,2027-03-02 10:00Z
Participant 8,Student Four,No submission,Team Green,,12.00,Yes,-
"""
SINGLES = """\
Identifier,Full name,Status,Grade,Maximum grade,Grade can be changed
Participant 7,Student One,Submitted for grading,,12.00,Yes
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="module")
def work(course):
    return submission(course)


@pytest.fixture
def book(tmp_path):
    with new_book(tmp_path) as book:
        yield book


@pytest.fixture
def download(course, book, tmp_path):
    """Takes files in. In place of running them, it gives the students 12, 11, 10 ... points."""
    recogniser = Recogniser(course, book.assignment)
    grader = SimpleNamespace(
        assignment=book.assignment,
        suitability=recogniser.suitability,
        rejection=recogniser.rejection,
        file_rules=recogniser.file_rules,
    )

    def take(files):
        shutil.rmtree(tmp_path / "class", ignore_errors=True)
        with open_layout(write_files(tmp_path / "class", files), "tiny", "gradebook.sqlite") as layout:
            notes = receive(book, grader, layout)
        for place, attempt in enumerate(map(book.attempts.get, book.attempts.outstanding())):
            book.attempts.record(attempt, GradedAttempt(scored(fit=4 - place)), score_key="")
            if attempt.number == 1:
                book.marks.set(attempt.student, "4", adjustment=2, revision=0, who="ta-1")
        return notes

    return take


def sheet(book, text):
    return write_files(book.folder.parent, {"sheet.csv": text}) / "sheet.csv"


def moodle_grades(book, text, *options, column="Grade"):
    said = cli("export", book.folder, sheet(book, text), *options)
    return [row[column] for row in read_rows(book.folder / "upload-moodle.csv")], said


def feedback(book):
    with zipfile.ZipFile(book.folder / "feedback.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def folders(work, *names):
    return {f"{name}_assignsubmission_file/tiny.ipynb": work for name in names}


class TestMoodleTeams:
    NAMES = "RD Red_5", "Team Blue_7"

    @pytest.mark.parametrize("roster", ["none", "before", "after"])
    def test_the_result_goes_to_the_members_and_not_to_the_number(self, book, download, work, roster):
        if roster == "before":
            cli("roster", book.folder, sheet(book, TEAMS))
        download(folders(work, *self.NAMES))
        if roster != "none":
            cli("roster", book.folder, sheet(book, TEAMS))
            assert [g.student.name for g in book.grades() if g.status == "missing"] == ["Student Four"]
            assert book.students.not_listed(read_roster(sheet(book, TEAMS))) == []
        assert moodle_grades(book, TEAMS)[0] == ["11.00", "11.00", "12.00", ""]
        assert set(feedback(book)) == {f"{name}_assignsubmission_file_feedback.html" for name in self.NAMES}

    def test_under_blind_marking(self, book, download, work):
        blind = "Identifier,Group,Grade,Maximum grade\nParticipant 5,Team Blue,,12\nParticipant 7,Other,,12\n"
        cli("roster", book.folder, sheet(book, blind))
        download(folders(work, "Team Blue_7"))
        assert moodle_grades(book, blind)[0] == ["12.00", ""]

    def test_in_another_language(self, book, download, work):
        download(folders(work, *self.NAMES))
        text = "ID,Name,Stand,Gruppe,Bewertung,Bestwertung,Änderbar,Zeit\n" + TEAMS.partition("\n")[2]
        grades, _ = moodle_grades(book, text, "--column", "Bewertung", column="Bewertung")
        assert grades == ["11.00", "11.00", "12.00", ""]

    def test_times_go_to_the_team_and_an_override_to_one_member(self, book, download, work):
        download(folders(work, *self.NAMES))
        cli("roster", book.folder, sheet(book, TEAMS))
        cli("times", book.folder, sheet(book, TEAMS))
        assert [book.attempts.counted(team).submitted_at.day for team in self.NAMES] == [2, 1]
        cli("override", book.folder, "Student Two", "total", 3, "--why", "Took no part.")
        assert moodle_grades(book, TEAMS)[0] == ["11.00", "3.00", "12.00", ""]

    def test_a_members_feedback_is_not_sent_to_the_team_with_their_number(self, book):
        hand_in(book, "Student Three", mark=2)
        assert "only for teams" in moodle_grades(book, TEAMS)[1]
        assert list(feedback(book)) == ["Student Three/feedback.html"]

    @pytest.mark.parametrize("name", ["Team Blue", "A", "7", "Student Two"])
    def test_a_number_joins_nobody_of_another_name(self, book, download, work, name):
        download(folders(work, f"{name}_7"))
        with pytest.raises(AutograderError, match="No row .*`Group`"):
            moodle_grades(book, SINGLES)

    @pytest.mark.parametrize("name", ["One Student", "sone Student One", "Student Öne", "Participant"])
    def test_a_name_may_be_written_another_way(self, book, download, work, name):
        download(folders(work, f"{name}_7"))
        assert moodle_grades(book, SINGLES)[0] == ["12.00"]

    def test_blind_marking_in_another_language_names_nobody(self, book, download, work):
        download(folders(work, "Deelnemer_7", "Deelnemer_8", "Deelnemer_9"))
        assert moodle_grades(book, SINGLES)[0] == ["12.00"]


class TestWhatMoodleWouldDrop:
    @pytest.fixture(autouse=True)
    def graded(self, download, work):
        download(folders(work, "Student One_7"))

    @pytest.mark.parametrize(
        ("text", "message"),
        [
            (SINGLES.replace("Maximum grade", "Scale").replace("12.00", '"Fail\nPass"'), "Scale"),
            (SINGLES.replace("Maximum grade", "Scale").replace("12.00", '"1,2"'), "Scale"),
            ('ID,Naam,Grade,Schaal\nDeelnemer 7,Student One,,"Nee\nJa"\n', "Scale"),
            (SINGLES.replace("Maximum grade,", "").replace("12.00,", ""), "no Maximum grade"),
        ],
    )
    def test_a_worksheet_that_takes_no_points_is_refused(self, book, text, message):
        with pytest.raises(AutograderError, match=message):
            moodle_grades(book, text, "--column", "Grade")
        assert not (book.folder / "upload-moodle.csv").exists()

    @pytest.mark.parametrize(
        ("old", "new", "grade", "note"),
        [
            ("Submitted for grading", "Draft (not submitted) - 1 day overdue", "12.00", "never submitted"),
            ("Yes", "No", "", "locked or overridden in Moodle"),
            (",,", ",5.00,", "12.00", "Replaces another grade in Moodle"),
        ],
    )
    def test_the_student_is_named(self, book, old, new, grade, note):
        assert note not in moodle_grades(book, SINGLES)[1]
        grades, said = moodle_grades(book, SINGLES.replace(old, new))
        assert grades == [grade] and f"{note}: Student One_7" in said
        assert "skips every grade that was changed there after this worksheet" in said


def canvas_ids(filename):
    """The user and the attachment, as Canvas reads them from a re-uploaded file's name."""
    return [piece for piece in filename.split("_") if piece.isdigit()][:2]


class TestCanvasFeedback:
    def test_it_is_of_the_type_that_the_student_handed_in(self, book, download, work):
        download(
            {
                "one_101_9001_tiny.ipynb": work,
                "team_1_102_9002_tiny.ZIP": zipped({"tiny.ipynb": work}),
                "three_103_9003_tiny.ipynb.txt": work,
                "four_104_9004_tiny.pdf": b"%PDF",
            }
        )
        comment = "Costs $1 and $2.\n\n<script>"
        book.marks.set("one_101", "4", adjustment=2, comment=comment, revision=1, who="ta-1")
        said = cli("export", book.folder)
        files = {tuple(canvas_ids(name)): data for name, data in feedback(book).items()}
        assert set(files) == {("101", "9001"), ("102", "9002"), ("103", "9003"), ("104",)}
        notebook = nbformat.reads(files["101", "9001"].decode(), 4)
        nbformat.validate(notebook)
        (cell,) = notebook.cells
        assert 'id="task-4"' in cell.source
        assert "Costs &#36;1" in cell.source and "<script" not in cell.source and "\n" not in cell.source
        assert (
            zipfile.ZipFile(io.BytesIO(files["102", "9002"])).read("feedback.html").startswith(b"<!doctype")
        )
        assert files["103", "9003"].startswith(b"Feedback for three") and b"<div" not in files["103", "9003"]
        assert "no notebook or zip. Attach their pages in SpeedGrader: four_104" in said

    def test_it_goes_to_the_last_file_even_if_that_is_the_same_notebook(self, book, download, work):
        download({"one_101_9001_tiny.ipynb": work})
        assert "1 as before" in download({"one_101_9007_tiny.zip": zipped({"tiny.ipynb": work})})[0]
        cli("export", book.folder)
        assert list(feedback(book)) == ["one_101_9007_feedback.zip"]

    def test_a_browser_upload_carries_the_ids_that_are_known(self, book, download, work):
        cli("roster", book.folder, sheet(book, CANVAS))
        download({"twostudent_102_9002_tiny.ipynb": work})
        hand_in(book, Identity("501", ids={"sid": "501"}), filename="a_102_9002_tiny.ipynb", mark=2)
        hand_in(book, Identity("502", ids={"sid": "502"}))
        assert "handed in no file there. Attach their pages in SpeedGrader: 501." in cli(
            "export", book.folder
        )
        assert list(map(canvas_ids, feedback(book))) == [["101"], ["102", "9002"]]

    def test_the_remedy_for_an_anonymous_download_works(self, book, download, work):
        download({"LATE_anon_aB3x9_9001_tiny.ipynb": work})
        cli("export", book.folder)
        assert list(feedback(book)) == ["anon_aB3x9_9001_feedback.ipynb"]
        with pytest.raises(AutograderError, match="was anonymous.*download the submissions again") as error:
            cli("export", book.folder, sheet(book, CANVAS))
        assert "roster" not in str(error.value)
        assert "1 as before" in download({"twostudent_LATE_102_9001_tiny.ipynb": work})[0]
        cli("export", book.folder, sheet(book, CANVAS))
        assert [row["tiny (12)"] for row in read_rows(book.folder / "upload-canvas.csv")[1:]] == ["", "12.00"]


def test_an_lms_sheet_saved_as_a_workbook_is_filled_alike(book, download, work):
    download({"onestudent_101_9001_tiny.ipynb": work})
    cli("export", book.folder, sheet(book, CANVAS))
    from_csv = (book.folder / "upload-canvas.csv").read_bytes()
    typed = {"12.00": (12, "0.00"), "101": 101, "501": 501.0, "": None}
    rows = [[typed.get(cell, cell) for cell in row] for row in csv.reader(io.StringIO(CANVAS))]
    cli("export", book.folder, save_workbook(book.folder.parent / "a.xlsx", Grades=[["Term 1"], *rows]))
    assert (book.folder / "upload-canvas.csv").read_bytes() == from_csv


def test_a_sheet_that_lost_its_maximum_is_not_filled_in_silence(book, download, work):
    download({"onestudent_101_9001_tiny.ipynb": work})
    said = cli("export", book.folder, sheet(book, CANVAS.replace("Points Possible,,,,12.00\n", "")))
    assert "out of 12 points, as the sheet gives no maximum: onestudent_101" in said


def test_workbooks_in_the_browser(book, download, work, tmp_path):
    download({"onestudent_101_9001_tiny.ipynb": work})
    staff = Person.of(new_site(book), "staff", "ta-1")
    file = (
        "class.xlsx",
        save_workbook(tmp_path / "a.xlsx", Grades=csv.reader(io.StringIO(CANVAS))).read_bytes(),
    )
    staff.post("/staff/people/roster", files={"roster": file})
    assert [student.name for student in book.students.all()] == ["Two, Student", "One, Student"]
    export = zipfile.ZipFile(io.BytesIO(staff.post("/staff/publish/export", files={"sheet": file}).content))
    assert b"101,501,A,12.00" in export.read("upload-canvas.csv")


class TestALaterFile:
    @pytest.fixture
    def wrong(self, course):
        handout = student_notebook(course, course.assignment("tiny"))
        plain = nbformat.writes(handout)
        handout.cells.insert(0, nbformat.v4.new_code_cell("!unzip -n tiny.zip\n%cd tiny"))
        return {
            "handout": {"one.ipynb": plain},
            "in colab": {"one.ipynb": nbformat.writes(handout)},
            "zip": {"one.zip": zipped({"tiny/START-HERE.md": "Hello", "tiny/tiny.ipynb": plain})},
            "other": {"one.ipynb": bare_notebook("print(1)")},
        }

    @pytest.mark.parametrize("kind", ["handout", "in colab", "zip", "other"])
    def test_it_does_not_displace_work(self, book, download, work, wrong, kind):
        download({"one.ipynb": work})
        for _ in range(2):
            _, said = download(wrong[kind])
            assert "attempt 1 still counts" in said
            assert ("does not look like" if kind == "other" else "handout") in said
        assert "1 as before" in download({"one.ipynb": work})[0]
        assert (book.attempts.counted("one").number, len(book.attempts.of("one"))) == (1, 2)

    def test_it_is_taken_when_there_is_no_work_to_lose(self, book, download, work, wrong):
        for number, files in enumerate([wrong["other"], wrong["handout"], {"one.ipynb": work}], 1):
            assert not download(files)[1:] and book.attempts.counted("one").number == number

    def test_the_order_of_the_downloads_does_not_matter(self, book, download, work, wrong):
        download({"one_101_9005_tiny.ipynb": wrong["handout"]["one.ipynb"]})
        download({"one_101_9001_tiny.ipynb": work})
        assert book.attempts.counted("one_101").number == 2

    def test_its_time_does_not_make_the_work_late(self, book, download, work, wrong):
        first, later = (datetime(2027, 3, day, tzinfo=UTC) for day in (1, 5))
        for moment, data in [(first, work), (later, wrong["handout"]["one.ipynb"])]:
            listing = f"s1:\n  :submitters: [{{':sid': one}}]\n  :created_at: {moment}\n"
            download({"submission_metadata.yml": listing, "s1/a.ipynb": data})
        set_times(book, [(Identity("one"), later)], who="ta-1")
        assert book.attempts.counted("one").submitted_at == first
