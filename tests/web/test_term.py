"""A whole term under one server."""

import io
import re
import shutil
import zipfile
from datetime import UTC, datetime

import pytest

from autograder.gradebook.book import Gradebook, Setup
from autograder.intake.identity import Identity
from autograder.web import rate_limit
from autograder.web.stamps import students_messages
from autograder.workflows.publication import publish
from tests.support.classroom import REVIEW, bare_notebook, cli, hand_in, scored
from tests.support.web import Person, fields, new_site, stranger, words
from tests.web.sample_term import graded, in_hours, write_course

NOTEBOOK = bare_notebook("# Task 1\nx = 1")
ASK, FEEDBACK = "/a/tiny/me/requests", "/a/tiny/me/feedback"


@pytest.fixture
def site(term_site):
    return term_site


@pytest.fixture
def books(site):
    return site.term.books


@pytest.fixture
def configure(site):
    return lambda **changes: write_course(site.term.folder.with_name("course"), **changes)


@pytest.fixture
def ta(site):
    return Person.of(site, "staff", "ta-2", instructor=False)


def row_of(staff, student):
    return words(
        re.search(rf'<tr data-name="[^"]*{student}">.*?</tr>', staff.get("/staff/totals").text, re.S)[0]
    )


def test_the_home_page_the_table_and_the_export_give_one_total(books, configure, staff, student):
    configure(
        tiny=["groups: false", "weight: 1"],
        pairs=["weight: 3", f"deadline: {{due: {in_hours(-60)}, penalty_per_day: 0.25}}"],
        later=[f"opens: {in_hours(48)}", "weight: 1"],
    )
    student.get("/me")
    graded(books["pairs"], "student-02", at=datetime.now(UTC))
    for who in ("student-01", "student-02"):
        graded(books["tiny"], who)  # Under the checks as the server has now read them.
    for name, who in [("tiny", "student-01"), ("tiny", "student-02"), ("pairs", "student-01")]:
        books[name].marks.set(who, "4", adjustment=2, revision=0, who="ta-1")
    before = student.read("/me")
    assert "Not published yet" in before and "/ 12" not in before and "%" not in before

    for name in ("tiny", "pairs"):
        staff.post(f"/a/{name}/staff/publish")
    # 12 of 12, and three times as much for 9 of 12: three days late, of which two are slip days.
    home = student.read("/me")
    for expected in ("81.25 %", "12 / 12", "9 / 12", "2 slip days spent", "0 slip days left", "Student 2"):
        assert expected in home
    assert "81.25 % 12 9" in row_of(staff, "student-01")
    export = zipfile.ZipFile(io.BytesIO(staff.post("/staff/totals/export").content))
    assert b"student-01,12,9,,81.25" in export.read("totals.csv")


def test_an_assignment_appears_when_it_opens_and_a_new_one_needs_no_restart(configure, student):
    assert student.upload(NOTEBOOK, base="/a/later").status_code == 404
    configure(later=[f"opens: {in_hours(-1)}"], extra=[f"opens: {in_hours(-1)}"])
    assert "A surprise" in student.read("/me")
    for name in ("later", "extra"):
        assert student.upload(NOTEBOOK, base=f"/a/{name}").url.path == f"/a/{name}/me/attempts/1"


def test_one_that_is_served_alone_is_hidden_until_it_opens_too(books):
    site = new_site(books["later"])
    link = f"/link/{site.access.issue('student', 'student-01', who='test')}"
    page = stranger(site).get(link)
    assert page.status_code == 404 and "A surprise" not in page.text


def test_the_staffs_page_gathers_what_needs_a_person_and_follows_the_section(books, ta):
    graded(books["pairs"], "student-02", scored(findings=[REVIEW]))
    page = ta.read("/staff")
    assert "2 to mark in task 4 2 to review" in page and "1 to mark in task 4 1 to review" in page
    assert "Hidden from students" in page

    assert ta.post("/a/tiny/staff/section", section="B", back="/staff/mark").url.path == "/a/tiny/staff/mark"
    assert "Second answer" in ta.read("/a/tiny/staff/mark/4")
    for address in ("/staff/totals", "/a/tiny/staff", "/a/tiny/staff/review"):
        assert "Student 2" in ta.read(address) and "Student 1" not in ta.read(address)
    assert "First answer" in ta.read("/a/tiny/staff/mark/4/1")
    ta.post("/staff/section", section="")
    assert "Student 1" in ta.read("/staff/totals")


def test_a_group_hands_in_once_is_marked_once_and_a_member_is_overridden_alone(site, books, staff, student):
    book, partner = books["pairs"], Person.of(site, "student", "student-02")
    student.upload(NOTEBOOK, base="/a/pairs")
    assert "By Student 1, for the group" in partner.read("/a/pairs/me/attempts/1")
    assert "same file as attempt 1" in partner.upload(NOTEBOOK, base="/a/pairs").text
    assert Person.of(site, "student", "student-03").get("/a/pairs/me/attempts/1").status_code == 404

    graded(book, "student-02")
    address = "/a/pairs/staff/mark/4/2"
    assert "One mark for Student 1, Student 2" in staff.read(address)
    assert "all marked" in staff.send(address, address, adjustment="2").text

    page, action = (f"/a/pairs/staff/student{part}?id=student-02" for part in ("", "/override"))
    staff.send(page, action, task="2", score="3", why="Both", whole_group="on")
    staff.send(page, action, task="1", score="0", why="Did nothing")
    assert [book.grade(f"student-0{n}").total for n in (1, 2)] == [11, 7]

    staff.send(page, page.replace("?", "/group?"), group="", why="They fell out")
    assert [book.grade(f"student-0{n}").total for n in (1, 2)] == [11, 7]
    assert "Group" not in partner.read("/me")


def test_a_form_for_the_group_does_not_overwrite_one_members_override_unseen(books, staff):
    graded(books["pairs"], "student-01")
    page, action = (f"/a/pairs/staff/student{part}?id=student-01" for part in ("", "/override"))
    form = fields(staff.get(page).text, action)
    books["pairs"].rulings.override("student-02", "1", 1, who="ta-2", why="Theirs")
    refused = staff.post(action, **form, task="1", score="3", why="Mine", whole_group="on")
    assert refused.status_code == 409 and "ta-2 set task 1 to 1" in refused.text


def test_excused_work_leaves_the_total_and_the_list_of_those_missing(site, staff):
    page, action = (f"/a/tiny/staff/student{part}?id=student-03" for part in ("", "/excuse"))
    assert "1 not handed in" in staff.read("/a/tiny/staff") and "missing" in row_of(staff, "student-03")
    staff.send(page, action, why="Ill")
    assert "not handed in" not in staff.read("/a/tiny/staff") and "excused" in row_of(staff, "student-03")
    assert "Excused" in Person.of(site, "student", "student-03").read("/me")
    staff.send(page, action, why="A mistake")
    assert "missing" in row_of(staff, "student-03")


def test_a_regrade_request_is_asked_answered_and_kept_in_the_history(site, books, ta, student):
    early = student.post(ASK, about="2", why="Too soon", seen=students_messages([]))
    assert early.status_code == 400 and "once your score is published" in early.text
    assert "ask for a regrade once" in student.read("/a/tiny/me/attempts/1")
    publish(books["tiny"], who="test")
    assert f'"{FEEDBACK}#requests"' in student.get("/a/tiny/me/attempts/1").text
    student.send(FEEDBACK, ASK, about="finding no_leakage:2", why="Those rows <b>are</b> mine.")
    assert "1 regrade request" in ta.read("/staff")
    assert "Those rows <b>are</b> mine." in ta.read("/a/tiny/staff/requests")
    assert "mine" not in Person.of(site, "student", "student-02").read(FEEDBACK)

    action = "/a/tiny/staff/requests/1"
    stale = fields(ta.get("/a/tiny/staff/requests").text, action)
    student.send(FEEDBACK, ASK, why="See cell 4.")
    refused = ta.post(action, **stale, why="No.")
    assert refused.status_code == 409 and "See cell 4." in refused.text
    ta.send("/a/tiny/staff/requests", action, why="You are right.")
    assert "You are right." in student.read(FEEDBACK) and "Regrade request answered" in student.read("/me")
    assert "regrade request" not in ta.read("/staff")
    assert re.search("You are right.*See cell 4.*Those rows", ta.read("/a/tiny/staff/history"))

    books["tiny"].publications.withdraw(who="test")
    assert "You are right." not in student.get(FEEDBACK).text + student.get("/me").text


@pytest.mark.parametrize(
    ("page", "action", "entries"),
    [
        (FEEDBACK, ASK, {"why": "Once more"}),
        ("/a/tiny/staff/requests", "/a/tiny/staff/requests/1", {"why": "No"}),
        ("/a/tiny/staff/student?id=student-01", "/a/tiny/staff/student/excuse?id=student-01", {"why": "Ill"}),
        (
            "/a/pairs/staff/student?id=student-03",
            "/a/pairs/staff/student/group?id=student-03",
            {"group": "Owls", "why": "Alone"},
        ),
        ("/staff/people", "/staff/people/role", {}),
    ],
)
def test_a_form_acts_once_even_across_a_restart(site, books, staff, ta, student, page, action, entries):
    publish(books["tiny"], who="test")
    student.send(FEEDBACK, ASK, about="2", why="Look again")
    person, databases = student if "/me" in page else staff, [site.term.database, *books.values()]
    data = fields(person.get(page).text, action) | entries
    before = [one.last_change() for one in databases]
    first = person.client.post(action, data=data, follow_redirects=False)
    site.grader.refresh()
    after = [one.last_change() for one in databases]
    again = person.client.post(action, data=data, follow_redirects=False)
    assert (first.status_code, again.status_code) == (303, 303)
    site.sessions.clear()
    assert person.client.post(action, data=data).status_code in (200, 409)
    assert before != after == [one.last_change() for one in databases]


def test_a_new_member_of_staff_is_a_ta_and_a_new_role_holds_at_once(site, staff):
    link = re.search(r"/link/[\w-]{43}", staff.post("/staff/people/staff/link", person="ta-3").text)[0]
    ta = Person(stranger(site), link)
    assert ta.get("/staff/people").status_code == 403 and "Publish" not in ta.read("/a/tiny/staff")
    staff.post("/staff/people/role", person="ta-3", role="instructor")
    assert ta.get("/staff/people").status_code == 200
    assert ta.post("/staff/people/role", person="ta-3", role="ta").status_code == 400

    cli("links", site.term.folder, "--staff", "ta-3", "--role", "ta")
    cli("links", site.term.folder, "--staff", "ta-3")
    assert not site.access.links("staff")["ta-3"].instructor


class TestAFolderMovedIntoTheTerm:
    @pytest.fixture
    def links(self, tmp_path, site, configure):
        """Of a student whom the folder knows by another id, and of a member of staff."""
        course = configure(old=[])
        with Gradebook.create(tmp_path / "old", course.assignment("old"), Setup(source=course.root)) as book:
            student = hand_in(book, Identity("one_501", ids={"sid": "student-01"}))
            alone = new_site(book)
            with alone.term:
                people = [("student", student), ("staff", "ta-9")]
                links = [f"/link/{alone.access.issue(*person, who='test')}" for person in people]
        shutil.move(tmp_path / "old", site.term.folder / "old")
        site.grader.refresh()
        return links

    def test_its_links_open_the_whole_term_beside_the_terms_own(self, site, student, links):
        old, staff = (Person(stranger(site), link) for link in links)
        assert old.read("/me") == student.read("/me")
        assert "Receipt" in old.read("/a/old/me/attempts/1")
        assert "ta-9 you Instructor" in staff.read("/staff/people")

    def test_nobody_gets_a_second_link(self, site, links):
        assert site.access.unlinked_students() == ["student-02", "student-03"]

    @pytest.mark.parametrize("action", ["revoke", "issue"])
    def test_revoking_or_replacing_ends_them(self, site, links, action):
        for link, role, person in zip(links, ["student", "staff"], ["student-01", "ta-9"], strict=True):
            holder = Person(stranger(site), link)
            getattr(site.access, action)(role, person, who="test")
            assert (holder.get("/").status_code, holder.get(link).status_code) == (403, 403)


class TestRateLimits:
    @pytest.fixture(autouse=True)
    def low_limits(self, monkeypatch):
        monkeypatch.setattr(rate_limit, "WINDOW_SECONDS", 3600)
        monkeypatch.setattr(rate_limit, "FAILURES", 3)
        monkeypatch.setitem(rate_limit.READS, "student", 4)

    def test_failed_links_are_limited_and_lock_out_nobody_at_the_same_address(self, site):
        answers = [stranger(site).get(f"/link/wrong-{n}") for n in range(5)]
        assert [answer.status_code for answer in answers] == [403, 403, 403, 429, 429]
        assert int(answers[-1].headers["retry-after"]) > 0
        assert "Receipt" in Person.of(site, "student", "student-03").upload(NOTEBOOK, base="/a/pairs").text

    def test_too_many_reads_stop_neither_an_upload_nor_anyone_else(self, site, books, student, monkeypatch):
        assert [student.get("/me").status_code for _ in range(4)] == [200, 200, 200, 429]
        student.upload(NOTEBOOK, base="/a/pairs")
        assert books["pairs"].attempts.counted("student-01")
        assert Person.of(site, "student", "student-02").get("/me").status_code == 200
        monkeypatch.setattr(site.rate_limit, "_window_ends", 0)
        assert student.get("/me").status_code == 200
