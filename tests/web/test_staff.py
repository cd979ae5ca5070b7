import html
import io
import re
import zipfile

import pytest

from autograder.intake.identity import Identity
from autograder.model.results import CheckResult, Result
from autograder.web.needs import needs_of
from autograder.web.overview import summarise
from tests.support.classroom import REVIEW, bare_notebook, hand_in, scored
from tests.support.web import Person, fields, words

FIRST, SECOND = "/staff/mark/4/1", "/staff/mark/4/2"
LEAK = REVIEW.model_copy(update={"status": "fail", "message": "Cell 3 fitted the test rows.", "cell": 3})


def listed(staff, query=""):
    return re.findall(r'<tr data-name="\s*(\S+)"', staff.get(f"/staff{query}").text)


def mark(person, address, **entries):
    return person.post(address, **fields(person.get(address).text, address), **entries)


def case_groups(staff, queue="review"):
    forms = staff.get(f"/staff/review?queue={queue}").text.split('action="/staff/review"')[1:]
    return [list(map(html.unescape, re.findall(r'name="case" value="(.*?)"', form))) for form in forms]


def test_the_overview_counts_scores_checks_mistakes_and_what_needs_a_person(book, two_graded):
    for number, passed in [(3, True), (4, False), (5, False), (6, False)]:
        result = scored(findings=[LEAK] if number < 6 else [])
        result.tasks[0].checks = [CheckResult(title="Split", passed=passed)]
        hand_in(book, f"student-0{number}", result, mark=2)
    hand_in(book, "student-07", Result(status="unreadable", max_score=12))
    grades = list(book.grades())
    overview, needs = summarise(book.assignment, grades), needs_of(book, grades)
    assert sorted(overview.totals) == [7, 10, 10, 10, 10, 12]
    assert overview.histogram == [0, 0, 0, 0, 0, 1, 0, 0, 4, 1]
    assert overview.pass_rates == {("1", "Split"): 0.25}
    assert [(mistake.title, count) for mistake, count in overview.mistakes] == [
        ("Leakage", 3),
        ("Failed: Split", 3),
    ]
    assert (needs.unmarked, needs.reviews, needs.statuses["unreadable"]) == ({"4": 2}, 2, 1)


def test_the_table_sorts_by_any_column_and_filters_by_mistake(book, staff):
    hand_in(book, "student-00", Result(status="unreadable", max_score=12))
    hand_in(book, "student-03", scored(findings=[LEAK]))
    assert listed(staff) == ["student-00", "student-01", "student-02", "student-03"]
    assert listed(staff, "?sort=task-2") == ["student-02", "student-03", "student-01", "student-00"]
    assert listed(staff, "?sort=total&descending=1") == [
        "student-01",
        "student-03",
        "student-02",
        "student-00",
    ]
    assert listed(staff, "?only=unreadable") == ["student-00"]
    assert listed(
        staff, re.search(r'(\?only=\w+)#students" title="Leakage', staff.get("/staff").text)[1]
    ) == ["student-03"]


def test_grading_in_progress_shows(book, staff, student):
    before = staff.get("/staff/progress").json()
    student.upload(bare_notebook("# Task 1\n1"))
    assert staff.get("/staff/progress").json() != before
    assert "Grading: 2 of 3 attempts done" in staff.read("/staff")


def test_any_id_and_any_status_has_a_page(book, staff):
    book.students.add_to_roster([Identity("a/../b?c=<i>#d", "Student <b>Odd</b>")], who="test")
    hand_in(book, "student-03", Result(status="wrong_assignment", reason="Another lab.", max_score=12))
    book.attempts.add("student-02", "late.ipynb", b"{}")
    addresses = re.findall(r'href="(/staff/student\?[^"]+)"', staff.get("/staff").text)
    pages = " ".join(staff.read(html.unescape(address)) for address in addresses)
    for expected in ("Student <b>Odd</b>", "Nothing handed in", "Another lab.", "Being graded"):
        assert expected in pages
    assert "This attempt does not count" in staff.read("/staff/student?id=student-02&attempt=1")


@pytest.mark.parametrize(
    "address",
    ["/staff/mark/1", "/staff/mark/4/99", f"/staff/mark/4/{10**30}", "/staff/student", "/staff/student?id=x"],
)
def test_a_wrong_address_gets_a_page_that_says_so(staff, address):
    assert "Nothing to show" in staff.get(address).text


def test_marking_goes_on_to_the_next_answer_and_follows_the_rubric(book, staff):
    assert staff.get("/staff/mark/4").url.path == FIRST
    assert mark(staff, FIRST, item=["1", "2"], adjustment="-0,5").url.path == SECOND
    assert "Task 4 is all marked" in mark(staff, SECOND, item=["1"], comment="Say why.").text
    assert [grade.total for grade in book.grades()] == [11.5, 8]

    form = fields(staff.get(FIRST).text, "/staff/mark/4/rubric")
    assert staff.post("/staff/mark/4/rubric", **form, points="0.5").url.path == FIRST
    assert [grade.total for grade in book.grades()] == [11, 7.5]
    assert staff.post("/staff/mark/4/rubric", **form, points="2").status_code == 409
    assert "went from 1 to 0.5" in staff.read("/staff/history")


@pytest.mark.parametrize("entries", [{}, {"adjustment": "lots"}, {"adjustment": "3"}, {"item": ["77"]}])
def test_a_mark_that_cannot_be_saved_keeps_the_comment(book, staff, entries):
    response = mark(staff, FIRST, comment="A long comment", **entries)
    assert response.status_code == 400
    assert "A long comment</textarea>" in response.text
    assert book.marks.get("student-01", "4") is None


def test_two_tas_are_sent_to_different_answers_and_cannot_overwrite_unseen(site, book, staff):
    other = Person.of(site, "staff", "ta-2")
    form = fields(staff.get("/staff/mark/4").text, FIRST)
    assert other.get("/staff/mark/4").url.path == SECOND
    assert "ta-1 has this answer open" in other.read(FIRST)
    mark(other, FIRST, item=["1"], comment="Theirs")

    clash = staff.post(FIRST, **form, item=["1", "2"], comment="Mine")
    assert clash.status_code == 409
    assert "ta-2 gave 1 of 2" in words(clash.text) and "Mine</textarea>" in clash.text
    assert book.marks.get("student-01", "4").comment == "Theirs"
    staff.post(FIRST, **fields(clash.text, FIRST), item=["1", "2"], comment="Mine")
    assert book.marks.get("student-01", "4").who == "ta-1"


def test_an_answer_that_changed_is_not_marked_unread_and_returns_to_the_pile(book, staff):
    form = fields(staff.get(FIRST).text, FIRST)
    hand_in(book, "student-01", scored("A new answer."))
    clash = staff.post(FIRST, **form, item=["1"])
    assert clash.status_code == 409 and "A new answer." in clash.text
    mark(staff, SECOND, adjustment="0")
    hand_in(book, "student-02", scored("Rewritten."))
    assert "2 to mark in task 4" in staff.read("/staff")


def test_hidden_names_appear_nowhere_in_marking(staff):
    assert "student-01" in staff.get(FIRST).text
    page = staff.post("/staff/mark/names", back=FIRST, hide="yes")
    assert "First answer." in page.text
    form = fields(page.text, FIRST)
    saved, clash = (staff.post(FIRST, **form, item=[item]) for item in "12")
    assert clash.status_code == 409
    assert "student-0" not in page.text + saved.text + clash.text + str(saved.url)
    assert staff.post("/staff/mark/names", back="https://example.org").url.path == "/staff/mark"


def test_a_kept_comment_is_offered_until_it_is_removed(book, staff):
    assert 'data-comment="Say why."' in mark(staff, FIRST, item=["1"], comment="Say why.", reuse="on").text
    assert "data-comment" not in staff.post("/staff/mark/4/comments/1/remove", back=SECOND).text
    assert book.marks.get("student-01", "4").comment == "Say why."


def test_the_same_finding_is_decided_for_all_or_for_one(book, staff):
    hand_in(
        book,
        "student-03",
        scored(findings=[REVIEW.model_copy(update={"message": "Cell 12 fitted unknown rows."})]),
    )
    hand_in(book, "student-04", scored(findings=[REVIEW.model_copy(update={"message": "Something else."})]))
    same, (single,) = case_groups(staff)
    assert len(same) == 3
    assert staff.post("/staff/review", case=same, verdict="Dismissed", why=" ").status_code == 400
    assert (
        "Dismissed 3 findings" in staff.post("/staff/review", case=same, verdict="Dismissed", why="Fine").text
    )
    staff.post("/staff/review", case=single, verdict="Upheld", why="It is a leak")
    assert [grade.total for grade in book.grades()] == [10, 7, 10, 8]
    assert [(c.who, c.why) for c in book.history(limit=4)] == [
        ("ta-1", "It is a leak"),
        *[("ta-1", "Fine")] * 3,
    ]
    assert case_groups(staff) == []


def test_a_decision_made_meanwhile_stops_the_whole_batch(book, staff):
    (cases,) = case_groups(staff)
    book.rulings.decide("student-02", "no_leakage:2", upheld=True, who="ta-2", why="A leak")
    assert staff.post("/staff/review", case=cases, verdict="Dismissed", why="Fine").status_code == 409
    assert [len(grade.decisions) for grade in book.grades()] == [0, 1]


def test_dismissing_a_broken_rule_gives_the_points_back(book, staff):
    hand_in(book, "student-03", scored(findings=[LEAK]))
    (cases,) = case_groups(staff, "fail")
    staff.post("/staff/review", case=cases, verdict="Dismissed", why="Only a plot")
    assert book.grade("student-03").total == 10


def test_staff_override_a_score_and_choose_the_attempt_that_counts(book, staff):
    address = "/staff/student/override?id=student-02"
    form = fields(staff.get("/staff/student?id=student-02").text, address)
    staff.post(address, **form, task="2", score="3", why="A fair reading of the task")
    assert staff.post(address, **form, task="2", score="0", why="Unseen").status_code == 409
    assert book.grade("student-02").total == 9
    hand_in(book, "student-01", scored(fit=0))
    address = "/staff/student/count?id=student-01&attempt=1"
    staff.post(address, **fields(staff.get("/staff/student?id=student-01").text, address), why="Wrong file")
    assert book.grade("student-01").total == 10


def test_the_export_waits_for_final_totals_and_fills_the_lms_sheet(book, staff):
    hand_in(book, Identity("3", "Student Three", ids={"canvas": "3"}), mark=1)
    refusal = staff.post("/staff/publish/export").text
    assert "not final" in refusal and "student-01" in refusal and "--force" not in refusal
    sheet = "Student,ID,Section,A line (7)\nPoints Possible,,,12\nStudent Three,3,A,\n"
    response = staff.post("/staff/publish/export", files={"sheet": ("canvas.csv", sheet)}, unfinished="skip")
    export = zipfile.ZipFile(io.BytesIO(response.content))
    assert b"Student Three,3,A,11.00" in export.read("upload-canvas.csv")
    assert b"Left out as unfinished: student-01, student-02" in export.read("READ-ME-FIRST.txt")
    assert "student-02,,graded,4,1,2,,7" in staff.get("/staff/publish/scores.csv").text
