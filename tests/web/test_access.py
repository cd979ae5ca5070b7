import re

import pytest

from autograder.intake.identity import Identity
from autograder.model.errors import AutograderError
from autograder.web.app import ROUTERS, create_app
from tests.support.classroom import bare_notebook, cli
from tests.support.web import Person, new_site, stranger

PARTS = {"task": "4", "attempt": "1", "number": "1", "comment": "1", "role": "student", "name": "site.css"}
ROUTES = [
    (method, route.path.format(secret="wrong", **PARTS) + "?id=student-01&attempt=1")
    for router in ROUTERS
    for route in router.routes
    for method in route.methods
]
CHANGES = [address for method, address in ROUTES if method == "POST"]


def within(*areas):
    return [(method, address) for method, address in ROUTES if re.split("[/?]", address)[1] in areas]


def contents(book):
    with book.transaction(write=False) as connection:
        return list(connection.iterdump())


def try_route(person, method, address):
    return person.get(address) if method == "GET" else person.post(address)


def test_the_list_holds_every_route(site):
    paths = create_app(site).openapi()["paths"]
    assert len(ROUTES) == sum(map(len, paths.values())) > 30


def test_a_stranger_sees_nothing_on_any_route(site, book, staff):
    nobody, before = stranger(site), contents(book)
    for method, address in [*ROUTES, ("GET", "/docs"), ("GET", "/gradebook.sqlite"), ("DELETE", "/link/x")]:
        response = nobody.request(method, address, data={"token": staff.token})
        assert response.status_code == 403, address
        assert book.assignment.title not in response.text
        assert "student-01" not in response.text
        assert "default-src 'none'" in response.headers["content-security-policy"]
    assert contents(book) == before


def test_the_wrong_student_gets_nothing_of_another_on_any_route(site, book, staff):
    staff.post("/staff/publish")
    other = Person.of(site, "student", "student-02")
    before = contents(book)
    for method, address in ROUTES:
        if "sign-out" not in address or address.startswith("/staff"):
            response = try_route(other, method, address)
            assert (response.status_code == 403) == ((method, address) in within("staff", "link")), address
            assert "student-01" not in response.text
            assert "First answer" not in response.text
    assert contents(book) == before


def test_staff_reach_their_routes_and_no_student_route(site):
    for method, address in within("staff", "me", "static", ""):
        status = try_route(Person.of(site, "staff", "ta-1"), method, address).status_code
        # An empty form is refused for what it lacks, and never for who sent it.
        allowed = {403} if address.startswith("/me") else {200} if method == "GET" else {200, 400, 409}
        allowed = {410} if address.startswith("/staff/download") else allowed
        assert status in allowed, address


def test_a_students_session_is_no_use_in_the_staff_cookie(site, student):
    session = student.client.cookies[site.access.cookie_name("student")]
    student.client.cookies.set(site.access.cookie_name("staff"), session)
    assert student.get("/staff").status_code == 403


def test_no_change_passes_without_the_sessions_token_or_from_another_site(book, staff, student):
    before = contents(book)
    for address in CHANGES:
        person, other = (staff, student) if address.startswith("/staff") else (student, staff)
        for token in ("", "é", other.token):
            assert person.post(address, token=token).status_code == 403, address
        foreign = {"sec-fetch-site": "same-site"}
        assert person.client.post(address, data={"token": person.token}, headers=foreign).status_code == 403
    assert contents(book) == before


def test_reading_changes_nothing(book, staff, student):
    before = contents(book)
    for method, address in ROUTES:
        if method == "GET":
            (staff if address.startswith("/staff") else student).get(address)
    assert contents(book) == before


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


def test_a_ta_gets_a_link_of_their_own_which_names_them_in_the_history(site, book, staff):
    page = staff.post("/staff/people/staff/link", person=" TA  Two ").text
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
