"""A folder of gradebooks: who is who in it, its groups, and its slip days."""

import json
import shutil
from dataclasses import replace

import pytest

from autograder.gradebook.access import Access
from autograder.gradebook.book import Gradebook, Setup
from autograder.gradebook.term import Term
from autograder.intake.identity import Identity
from autograder.integrations.canvas.download import canvas_name
from autograder.integrations.moodle.download import moodle_person
from autograder.model.errors import AutograderError
from autograder.workflows.publication import publish
from autograder.workflows.term import add_roster
from autograder.workflows.term_totals import class_table, shown_total
from tests.gradebook.test_stored_formats import TOTALS, unpacked
from tests.support.classroom import cli, hand_in, read_rows, write_files
from tests.support.term import DUE, NOW, ONE, ROSTER, TWO, add_book, lab, late, new_term, worth

TWINS = [Identity(sid, "Student One", ids={"sid": sid}) for sid in ("501", "502")]


def canvas(name):
    return canvas_name(f"{name}_900_lab.ipynb").person


def moodle(name):
    return moodle_person(f"{name}_assignsubmission_file")


def give(term, name, person, points, days_late=0):
    book = term.books[name]
    student = hand_in(book, person, worth(points), at=late(book, days_late))
    term.refresh()
    return student


def table(term):
    term.refresh()
    return {one.person.id: [entry.points for entry in one.entries.values()] for one in class_table(term, NOW)}


def grouped(*names):
    return [replace(person, group=name) for person, name in zip(ROSTER, names, strict=True)]


@pytest.fixture
def term(tmp_path):
    with new_term(tmp_path / "term", lab(1), lab(2), lab(3)) as term:
        yield term


class TestWhoIsWho:
    @pytest.mark.parametrize("roster", ["before", "after"])
    def test_one_person_across_canvas_moodle_and_a_file(self, term, roster):
        if roster == "before":
            add_roster(term, [ONE, TWO], who="ta-1")
        give(term, "lab1", canvas("onestudent_101"), 1)
        give(term, "lab2", moodle("Student One_7"), 2)
        give(term, "lab3", "501", 3)
        add_roster(term, [ONE, TWO], who="ta-1")
        assert table(term) == {"501": [1, 2, 3], "502": [None] * 3} and not term.notices()
        assert all(len(book.students.all()) == 2 for book in term.books.values())

    def test_with_no_roster_files_of_one_name_are_one_person(self, term):
        for name, points in (("lab1", 1), ("lab3", 3)):
            give(term, name, "student_01", points)
        give(term, "lab2", "student_02", 2)
        assert table(term) == {"student_01": [1, None, 3], "student_02": [None, 2, None]}

    def test_moodle_numbers_and_anonymous_ids_mean_nothing_in_another_assignment(self, term):
        add_roster(term, [ONE, TWO], who="ta-1")
        for name, number in (("lab1", 7), ("lab2", 8)):
            give(term, name, moodle(f"Student One_{number}"), 1)
            give(term, name, moodle(f"Student Two_{15 - number}"), 2)
        give(term, "lab3", moodle("Participant_7"), 3)
        assert table(term) == {"501": [1, 1, None], "502": [2, 2, None], "Participant_7": [None, None, 3]}

    def test_namesakes_with_other_ids_are_two_people(self, term):
        give(term, "lab1", canvas("onestudent_101"), 1)
        give(term, "lab2", canvas("onestudent_102"), 2)
        give(term, "lab3", moodle("Student One_7"), 3)
        assert len(table(term)) == 3

    def test_a_namesakes_work_waits_for_staff_and_is_known_from_then_on(self, term):
        add_roster(term, TWINS, who="ta-1")
        give(term, "lab1", "501", 5)
        stray = give(term, "lab1", canvas("onestudent_102"), 1)
        assert table(term)["502"] == [None] * 3 and stray in term.notices()[0]
        with pytest.raises(AutograderError, match="other work"):
            cli("join", term.folder, "lab1", stray, "501")
        cli("join", term.folder, "lab1", stray, "502")
        give(term, "lab2", canvas("onestudent_102"), 2)
        assert table(term) == {"501": [5, None, None], "502": [1, 2, None]} and not term.notices()

    def test_a_roster_parts_namesakes_who_had_passed_for_one(self, term):
        give(term, "lab1", canvas("onestudent_101"), 1)
        give(term, "lab2", moodle("Student One_7"), 2)
        add_roster(term, [replace(TWINS[0], ids={"sid": "501", "canvas": "101"}), TWINS[1]], who="ta-1")
        assert table(term)["501"] == [1, None, None] and "lab2" in term.notices()[0]

    def test_a_link_and_an_extension_follow_their_owner_onto_the_roster(self, term):
        person = give(term, "lab1", canvas("onestudent_101"), 1)
        book = term.books["lab2"]
        book.students.extend(term.student_in(book, person), None, waive=True, who="ta-1", why="Ill.")
        term.database.put("web_links", role="student", person=person, digest="x", made_at="")
        add_roster(term, [ONE], who="ta-1")
        assert book.students.get(term.student_in(book, "501")).lateness_waived
        assert [row[0] for row in term.database.rows("SELECT person FROM web_links")] == ["501"]

    def test_someone_removed_keeps_their_work_and_is_not_put_back(self, term, tmp_path):
        add_roster(term, ROSTER, who="ta-1")
        give(term, "lab1", TWO, 2)
        sheet = write_files(tmp_path, {"roster.csv": "id\n501\n"}) / "roster.csv"
        cli("roster", term.folder, sheet, "--remove-unlisted", "--yes")
        assert table(term) == {"501": [None] * 3, "502": [2, None, None]}
        assert [student.id for student in term.books["lab2"].students.all()] == ["501"]

    def test_a_folder_graded_anew_has_its_students_matched_anew(self, term):
        add_roster(term, TWINS, who="ta-1")
        term.join(term.books["lab1"], give(term, "lab1", "student_one", 1), "501", who="ta-1")
        shutil.rmtree(term.folder / "lab1")
        add_book(term.folder, lab(1))
        with Term.open(term.folder) as again:
            assert table(again) == {"501": [None] * 3, "502": [None] * 3}


class TestGroups:
    def test_they_hold_in_a_new_assignment_and_never_reach_back(self, term):
        add_roster(term, grouped("a", "a", "b", "b"), who="ta-1")
        give(term, "lab1", ONE, 1)
        notes = add_roster(term, grouped("a", "b", "a", "b"), who="ta-1").notes
        assert notes[0] == "The roster has 2 groups of up to 2." and "lab1 is left as it was" in notes[1]
        add_roster(term, grouped("a", "b", "b", "a"), who="ta-1", assignment="lab3")
        add_book(term.folder, lab(4))
        add_book(term.folder, lab(5, groups=False))
        term.refresh()
        for number in range(2, 6):
            give(term, f"lab{number}", ONE, number)
        assert list(table(term).values())[1:] == [
            [1, None, None, None, None],
            [None, 2, None, 4, None],
            [None, None, 3, None, None],
        ]

    def test_an_assignments_own_sheet_replaces_them_and_names_a_stranger(self, term):
        add_roster(term, grouped("a", "a", "b", "b"), who="ta-1")
        sheet = [*grouped("", "", "a", "a")[2:], Identity("Studnet One", "Studnet One", group="b")]
        assert "spelling: Studnet One" in add_roster(term, sheet, who="ta-1", assignment="lab1").notes[-1]
        give(term, "lab1", ROSTER[2], 1)
        assert [scores[0] for scores in table(term).values()] == [None, None, 1, 1, None]

    def test_work_that_was_done_alone_or_is_published_stays_so(self, term):
        add_roster(term, ROSTER, who="ta-1")
        for name, person, points in [("lab1", ONE, 1), ("lab1", TWO, 2), ("lab2", ONE, 3), ("lab3", ONE, 4)]:
            give(term, name, person, points)
        publish(term.books["lab2"], who="ta-1")
        add_roster(term, grouped("a", "a", "b", "b"), who="ta-1")
        assert table(term)["502"] == [2, None, 4]


class TestSlipDays:
    @pytest.fixture
    def term(self, tmp_path):
        with new_term(tmp_path / "term", lab(3), lab(1), lab(2, max_slip_days=1), slip_days=3) as term:
            add_roster(term, [ONE], who="ta-1")
            for name in term.books:
                give(term, name, ONE, 12, days_late=1.5)
            yield term

    def test_they_go_by_deadline_and_every_file_follows_a_change_elsewhere(self, term):
        assert table(term) == {"501": [6, 12, 9]}
        cli("extend", term.folder / "lab1", "501", "--days", 2, "--why", "Ill.")
        folder = term.folder / "lab3"
        assert read_rows(folder / "scores.csv")[0]["total"] == "12"
        assert json.loads((folder / "501/result.json").read_text())["late_penalty"] == 0
        assert "uses 2 slip days" in (folder / "501/feedback.html").read_text()
        assert table(term) == {"501": [12, 12, 9]}

    def test_excused_work_spends_none(self, term):
        cli("excuse", term.folder / "lab1", "501", "--why", "Ill.")
        assert table(term) == {"501": [12, None, 9]}

    def test_the_student_sees_them_before_any_score(self, term):
        shown = shown_total(term, "501", NOW)
        assert ([entry.slip_days for entry in shown.entries.values()], shown.slip_days_left) == ([0, 2, 1], 0)


class TestTheFolder:
    def test_a_version_1_folder_moves_in_with_its_totals_and_links(self, tmp_path):
        folder = unpacked("version-1-served.zip", tmp_path / "term" / "week-1")
        secrets = json.loads((folder / "links.json").read_text())
        add_book(folder.parent, lab(2))
        cli("export", folder.parent)
        assert {row["student"]: row["tiny"] for row in read_rows(folder.parent / "totals.csv")} == TOTALS
        with Term.open(folder.parent) as term:
            assert Access(term).find(secrets["student"]).person == "one"
            assert shown_total(term, "one", DUE).entries["tiny"].points == 10.75

    def test_two_folders_of_one_assignment_are_never_chosen_between_by_chance(self, term):
        shutil.copytree(term.folder / "lab1", term.folder / "copy")
        assert "copy is left out" in cli("status", term.folder)
        (term.folder / "lab1").rename(term.folder / "original")
        with pytest.raises(AutograderError, match="each hold lab1"):
            cli("status", term.folder)

    def test_otter_zips_that_have_no_name_go_by_their_folders(self, tmp_path):
        for name, points in (("hw1", 3), ("hw 2", 4)):
            with Gradebook.create(
                tmp_path / name, lab(1, id="otter"), Setup(source=tmp_path / "a.zip")
            ) as book:
                hand_in(book, ONE, worth(points), at=DUE)
        cli("export", tmp_path)
        assert read_rows(tmp_path / "totals.csv") == [
            {"student": "501", "hw-2": "4", "hw1": "3", "total": "7"}
        ]

    def test_a_lost_file_is_not_started_anew(self, tmp_path):
        with new_term(tmp_path, lab(1)):
            pass
        (tmp_path / "term.sqlite").unlink()
        with pytest.raises(AutograderError, match="backup"):
            Term.open(tmp_path)

    def test_a_command_for_one_assignment_says_so(self, term):
        with pytest.raises(AutograderError, match="is a term"):
            cli("review", term.folder)

    def test_an_archive_is_read_and_left_as_it_is(self, tmp_path):
        folder = unpacked("version-1-served.zip", tmp_path / "term" / "tiny").parent
        paths = [folder, *folder.rglob("*")]
        for path in paths:
            path.chmod(path.stat().st_mode & ~0o222)
        try:
            cli("export", folder, "--out", tmp_path / "export")
            assert [folder, *folder.rglob("*")] == paths
        finally:
            for path in paths:
                path.chmod(path.stat().st_mode | 0o200)
        assert {row["student"]: row["tiny"] for row in read_rows(tmp_path / "export/totals.csv")} == TOTALS
