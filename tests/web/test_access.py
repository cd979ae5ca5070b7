import re

import pytest

from autograder.intake.identity import Identity
from autograder.model.errors import AutograderError
from tests.support.classroom import bare_notebook, cli
from tests.support.web import Person, new_site, stranger


def test_a_students_session_is_no_use_in_the_staff_cookie(site, student):
    session = student.client.cookies[site.access.cookie_name("student")]
    student.client.cookies.set(site.access.cookie_name("staff"), session)
    assert student.get("/staff").status_code == 403


def test_secrets_are_stored_only_as_digests(book, staff, student):
    stored = b"".join(path.read_bytes() for path in book.folder.rglob("*") if path.is_file())
    for person in (staff, student):
        for secret in (person.link.removeprefix("/link/"), person.token, *person.client.cookies.values()):
            assert secret.encode() not in stored


@pytest.mark.parametrize(("url", "secure"), [(None, False), ("https://lab.example.org", True)])
def test_the_cookie_is_out_of_scripts_reach_and_secure_behind_tls(book, url, secure):
    site = new_site(book, url)
    link = f"/link/{site.access.issue('staff', 'ta-1', who='test')}"
    cookie = stranger(site).get(link, follow_redirects=False).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie
    assert ("Secure" in cookie) == secure


@pytest.mark.parametrize("action", ["revoke", "link"])
def test_revoking_or_replacing_a_link_ends_it_and_its_sessions(staff, student, action):
    assert staff.post(f"/staff/people/student/{action}", person="student-01").status_code == 200
    assert student.get("/me").status_code == 403
    assert student.get(student.link).status_code == 403


def test_a_session_ends_on_signing_out_and_with_age(site, book, staff, student):
    kept = dict(student.client.cookies)
    student.post("/me/sign-out")
    assert stranger(site, cookies=kept).get("/me").status_code == 403
    book.rows("UPDATE web_sessions SET ends_at = 0")
    assert staff.get("/staff").status_code == 403


def test_leaving_the_roster_with_no_work_ends_a_link(site, book):
    book.students.add_to_roster([Identity("student-09", "Student Nine")], who="test")
    dropped = Person.of(site, "student", "student-09")
    book.students.remove_from_roster(["student-09"], who="test")
    assert dropped.upload(bare_notebook("1")).status_code == 403


def test_staff_get_a_link_of_their_own_which_names_them_in_the_history(site, book, staff):
    page = staff.post("/staff/people/staff/link", person=" TA  Two ", role="instructor").text
    Person(stranger(site), re.search(r"/link/[\w-]{43}", page)[0]).post("/staff/publish")
    assert book.history(limit=1)[0].who == "TA Two"
    for name in ("TA Two", "Autograder", " "):
        assert staff.post("/staff/people/staff/link", person=name).status_code == 400


def test_links_come_from_the_roster_and_skip_whoever_has_or_lost_one(site, staff, student):
    roster = "id;name;email\nstudent-01;Student One;one@example.org\nstudent-03;=Three;three@example.org\n"
    staff.post("/staff/people/roster", files={"roster": ("class.csv", roster)})
    site.access.issue("student", "student-02", who="test")
    site.access.revoke("student", "student-02", who="test")
    _, row = staff.post("/staff/people/links.csv").text.splitlines()
    assert row.startswith("student-03,'=Three,three@example.org,http://testserver/link/")
    assert "=Three" in Person(stranger(site), row.split(",")[-1]).read("/me")
    replaced = staff.post("/staff/people/links.csv", replace="yes").text.splitlines()
    assert [line.split(",")[0] for line in replaced[1:]] == ["student-01", "student-03"]
    assert student.get("/me").status_code == 403


def test_the_links_command_makes_and_revokes_links(site, book):
    sheet = cli("links", book.folder, "--url", "https://lab.example.org/").splitlines()
    assert sheet[1].startswith("student-01,,,https://lab.example.org/link/")
    secret = cli("links", book.folder, "--staff", "ta-2").strip().rpartition("/")[2]
    assert site.access.sign_in(secret)[0] == "staff"
    cli("links", book.folder, "--staff", "ta-2", "--revoke")
    assert site.access.sign_in(secret) is None
    with pytest.raises(AutograderError, match="no path"):
        cli("links", book.folder, "--url", "https://example.org/lab")
