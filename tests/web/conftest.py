from contextlib import closing

import pytest

from autograder.gradebook.access import link_address
from autograder.gradebook.book import Gradebook, Setup
from tests.support.browser import PATIENCE, chromium
from tests.support.classroom import REVIEW, hand_in, scored
from tests.support.course import make_course
from tests.support.web import Person, SharedServer, new_site
from tests.web.sample_term import make_term


@pytest.fixture
def course(tmp_path):
    return make_course(tmp_path / "course")


@pytest.fixture
def book(tmp_path, course):
    with Gradebook.create(tmp_path / "out", course.assignment("tiny"), Setup(source=course.root)) as book:
        yield book


@pytest.fixture
def two_graded(book):
    hand_in(book, "student-01", scored("First answer.", [REVIEW]))
    hand_in(book, "student-02", scored("Second answer.", [REVIEW], fit=1))


@pytest.fixture
def site(book, two_graded):
    return new_site(book)


@pytest.fixture
def term_site(tmp_path):
    site = make_term(tmp_path / "of-the-term")
    with site.term:
        yield site


@pytest.fixture
def staff(site):
    return Person.of(site, "staff", "ta-1")


@pytest.fixture
def student(site):
    return Person.of(site, "student", "student-01")


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def open_page(browser):
    """Opens an address in a fresh profile. No page may raise an error or break its own policy."""
    contexts, faults = [], []

    def open_page(address, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="module")
def shared_server():
    with closing(SharedServer()) as server:
        yield server


@pytest.fixture
def visit(site, shared_server, open_page):
    """Opens a page of `site` in a browser of its own: as ta-1, other staff, or a student for /me."""
    shared_server.show(site)

    def visit(address, person=None, **options):
        role, usual = ("student", "student-01") if "/me" in address else ("staff", "ta-1")
        secret = site.access.issue(role, person or usual, who="test", sign_out=False)
        page = open_page(link_address(shared_server.url, secret), base_url=shared_server.url, **options)
        page.goto(address)
        return page

    return visit
