"""Every route against every role, in a term and for an assignment that is served alone."""

import re

import pytest

from autograder.web import rate_limit
from autograder.web.app import create_app
from autograder.web.site import ASSIGNMENT_PREFIX
from autograder.workflows.publication import publish
from tests.support.web import Person, stranger

NOBODY, STUDENT, INSTRUCTOR = set(), {"student"}, {"instructor"}
STAFF = {"ta", "instructor"}
OF_THE_SITE = {
    "GET /link/{secret}": NOBODY,  # With a wrong secret.
    "GET /": STAFF | STUDENT,
    "GET /static/{name}": STAFF | STUDENT,
    "GET /staff/people": INSTRUCTOR,
    "POST /staff/people/role": INSTRUCTOR,
    "POST /staff/people/{role}/link": INSTRUCTOR,
    "POST /staff/people/{role}/revoke": INSTRUCTOR,
    "POST /staff/people/links.csv": INSTRUCTOR,
    "POST /staff/people/roster": INSTRUCTOR,
    "POST /staff/people/roster/remove": INSTRUCTOR,
}
OF_BOTH = {
    "GET /me": STUDENT,
    "GET /staff": STAFF,
    "GET /staff/progress": STAFF,
    "GET /staff/history": STAFF,
    "GET /staff/download": INSTRUCTOR,
    "POST /staff/section": STAFF,
    "POST /me/sign-out": STUDENT,
    "POST /staff/sign-out": STAFF,
}
OF_THE_TERM = {
    "GET /staff/totals": STAFF,
    "POST /staff/totals/export": INSTRUCTOR,
}
OF_AN_ASSIGNMENT = {
    "GET /me/assignment.zip": STUDENT,
    "POST /me/attempts": STUDENT,
    "GET /me/attempts/{number}": STUDENT,
    "GET /me/attempts/{number}/notebook": STUDENT,
    "GET /me/progress": STUDENT,
    "GET /me/feedback": STUDENT,
    "POST /me/requests": STUDENT,
    "GET /staff/student": STAFF,
    "GET /staff/student/notebook": STAFF,
    "POST /staff/student/override": STAFF,
    "POST /staff/student/override/withdraw": STAFF,
    "GET /staff/mark": STAFF,
    "GET /staff/mark/{task}": STAFF,
    "GET /staff/mark/{task}/{attempt}": STAFF,
    "POST /staff/mark/{task}/{attempt}": STAFF,
    "POST /staff/mark/names": STAFF,
    "POST /staff/mark/{task}/rubric": STAFF,
    "POST /staff/mark/{task}/rubric/remove": STAFF,
    "POST /staff/mark/{task}/comments/{comment}/remove": STAFF,
    "GET /staff/review": STAFF,
    "POST /staff/review": STAFF,
    "GET /staff/similarity": STAFF,
    "GET /staff/similarity/pair": STAFF,
    "GET /staff/requests": STAFF,
    "POST /staff/requests/{thread}": STAFF,
    "POST /staff/regrade": INSTRUCTOR,
    "POST /staff/student/extension": INSTRUCTOR,
    "POST /staff/student/extension/withdraw": INSTRUCTOR,
    "POST /staff/student/count": INSTRUCTOR,
    "POST /staff/student/give-back": INSTRUCTOR,
    "POST /staff/student/excuse": INSTRUCTOR,
    "POST /staff/student/group": INSTRUCTOR,
    "GET /staff/publish": INSTRUCTOR,
    "POST /staff/publish": INSTRUCTOR,
    "POST /staff/publish/withdraw": INSTRUCTOR,
    "GET /staff/publish/scores.csv": INSTRUCTOR,
    "GET /staff/publish/marks.csv": INSTRUCTOR,
    "POST /staff/publish/export": INSTRUCTOR,
}
PARTS = {"task": "4", "role": "student", "name": "site.css", "secret": "wrong"}
QUERY = "?id=student-01&attempt=1"


def table(site):
    if site.term.alone:
        return OF_THE_SITE | OF_BOTH | OF_AN_ASSIGNMENT
    within = OF_BOTH | OF_AN_ASSIGNMENT
    prefixed = {route.replace(" ", f" {ASSIGNMENT_PREFIX}"): roles for route, roles in within.items()}
    return OF_THE_SITE | OF_BOTH | OF_THE_TERM | prefixed


def routes(site, assignment="tiny"):
    parts = PARTS | {"assignment_id": assignment}
    for route, roles in table(site).items():
        method, path = route.split()
        yield method, re.sub(r"{(\w+)}", lambda found: parts.get(found[1], "1"), path) + QUERY, roles


def contents(site):
    stored = []
    for database in (site.term.database, *site.term.books.values()):
        with database.transaction(write=False) as connection:
            stored += connection.iterdump()
    return stored


def signed_in(site, role):
    if role == "student":
        return Person.of(site, "student", "student-02")
    return Person.of(site, "staff", f"one {role}", instructor=role == "instructor")


def try_route(person, method, address):
    return person.get(address) if method == "GET" else person.post(address)


@pytest.fixture(autouse=True)
def many_failures_allowed(monkeypatch):
    monkeypatch.setattr(rate_limit, "FAILURES", 1000)


@pytest.fixture(params=["site", "term_site"], ids=["alone", "term"])
def any_site(request):
    site = request.getfixturevalue(request.param)
    site.grader.refresh()
    return site


def test_the_table_holds_every_route_and_no_other(any_site):
    paths = create_app(any_site).openapi()["paths"]
    assert {f"{method.upper()} {path}" for path in paths for method in paths[path]} == set(table(any_site))


@pytest.mark.parametrize("role", ["student", "ta", "instructor"])
def test_each_role_gets_its_routes_and_changes_nothing_through_the_rest(any_site, role):
    publish(any_site.term.books["tiny"], who="test")
    person = signed_in(any_site, role)
    before = contents(any_site)
    for method, address, roles in routes(any_site):
        if role not in roles:
            response = try_route(person, method, address)
            assert response.status_code == 403, (method, address)
            assert "First answer" not in response.text
    assert contents(any_site) == before

    for method, address, roles in routes(any_site):
        if role in roles:
            response = try_route(person, method, address)
            # An empty form is refused for what it lacks, and never for who sent it.
            expected = {410} if "/download" in address else {200} if method == "GET" else {200, 400, 409}
            assert response.status_code in expected, (method, address)
            assert role != "student" or not re.search("student-01|First answer", response.text), address
            person = signed_in(any_site, role) if "sign-out" in address else person


def test_a_stranger_sees_nothing_on_any_route(any_site):
    token, nobody = signed_in(any_site, "instructor").token, stranger(any_site)
    others = [("GET", "/docs", None), ("GET", "/gradebook.sqlite", None), ("DELETE", "/link/x", None)]
    before = contents(any_site)
    for method, address, _ in [*routes(any_site), *others]:
        response = nobody.request(method, address, data={"token": token})
        assert response.status_code == 403, address
        assert not re.search("A line|Test course|student-01", response.text)
        assert "default-src 'none'" in response.headers["content-security-policy"]
    assert contents(any_site) == before


def test_nothing_changes_by_reading_without_the_token_or_from_another_site(any_site):
    staff, student = signed_in(any_site, "instructor"), signed_in(any_site, "student")
    before, foreign = contents(any_site), {"sec-fetch-site": "same-site"}
    for method, address, roles in routes(any_site):
        person, other = (student, staff) if roles == STUDENT else (staff, student)
        if method == "GET":
            person.get(address)
            continue
        for token in ("é", other.token):
            assert person.post(address, token=token).status_code == 403, address
        assert person.client.post(address, data={"token": person.token}, headers=foreign).status_code == 403
    assert contents(any_site) == before


def test_until_it_opens_an_assignment_is_like_one_that_does_not_exist(term_site):
    student = signed_in(term_site, "student")
    pairs = zip(routes(term_site, "later"), routes(term_site, "no-such"), strict=True)
    for (method, address, _), (_, unknown, _) in pairs:
        if "/later/" in address:
            hidden, absent = (try_route(student, method, one) for one in (address, unknown))
            assert (hidden.status_code, hidden.text) == (absent.status_code, absent.text), address
            assert hidden.status_code in (403, 404)
    for method, address, roles in routes(term_site):
        if method == "GET" and "student" in roles and "static" not in address and ".zip" not in address:
            assert not re.search("/later/|A surprise", student.get(address).text), address
    assert "A surprise" in signed_in(term_site, "ta").read("/a/later/staff")
