"""A term's pages in a real browser."""

import pytest
from playwright.sync_api import expect

from autograder.workflows import regrade_requests
from autograder.workflows.publication import publish
from tests.support.browser import IN_A_BROWSER, press, upload
from tests.support.classroom import bare_notebook
from tests.web.sample_term import graded

pytestmark = IN_A_BROWSER
PHONE = {"viewport": {"width": 360, "height": 740}}
FEEDBACK, QUEUE, ANSWER = "/a/tiny/me/feedback", "/a/tiny/staff/requests", "Your answer"


@pytest.fixture
def site(term_site):
    publish(term_site.term.books["tiny"], who="test")
    return term_site


@pytest.fixture
def book(site):
    return site.term.books["tiny"]


def ask(book, student, text):
    return regrade_requests.ask(book, student, "2", text, book.publications.first_with(None))


def test_one_member_hands_in_from_the_home_page_and_the_other_sees_the_receipt(visit):
    one = visit("/me", **PHONE)
    expect(one.locator(".assignments h3")).to_have_text(["A line", "A line in pairs"])
    one.locator("#assignment-pairs").get_by_role("link", name="Hand in").click()
    upload(one, "pairs.ipynb", bare_notebook("# Task 1\nx = 1"))
    expect(one.locator("#receipt")).to_contain_text("On time")

    other = visit("/me", "student-02")
    other.locator("#assignment-pairs").get_by_role("link", name="Receipt of attempt 1").click()
    expect(other.locator("#receipt")).to_contain_text("Student 1, for the group")


def test_a_request_and_its_answer_outlast_a_lost_network_and_a_double_click(book, visit):
    staff, student = visit("/staff"), visit(FEEDBACK)
    student.get_by_text("Ask for a regrade").click()
    student.get_by_label("About").select_option("finding no_leakage:2")
    student.get_by_label("What you think is wrong").fill("Those rows are mine.")
    student.context.set_offline(True)
    student.get_by_role("button", name="Send the request").click()
    expect(student.get_by_role("alert")).to_contain_text("did not answer")
    student.context.set_offline(False)
    student.reload()
    press(student, "Send the request", twice=True)
    expect(student.locator("#requests")).to_contain_text("Waiting for staff")

    staff.get_by_role("link", name="1 regrade request").click()  # The page is not loaded again by hand.
    staff.get_by_label(ANSWER).fill("So they are.")
    press(staff, "Answer", twice=True)
    expect(staff.get_by_role("status")).to_have_text("Sent the answer.")
    student.get_by_role("link", name="All assignments").click()
    student.get_by_role("link", name="Regrade request answered").click()
    expect(student.locator(".message .verbatim")).to_have_text(["Those rows are mine.", "So they are."])
    assert not book.requests.get(1).open


def test_a_typed_answer_stays_with_its_own_request_after_a_conflict(book, visit):
    first, second = ask(book, "student-01", "Mine"), ask(book, "student-02", "And mine")
    page = visit(QUEUE)
    card = page.locator("section", has_text="Student 1")
    card.get_by_label(ANSWER).fill("For the first only")
    regrade_requests.answer(book, first.id, "Settled", who="ta-2")
    press(card, "Answer")
    expect(page.get_by_role("alert")).to_contain_text('ta-2 wrote: "Settled"')
    page.get_by_role("link", name="Go back").click()
    expect(page.locator("section h3")).to_contain_text(["Student 2"])
    expect(page.get_by_label(ANSWER)).to_be_empty()
    assert [len(book.requests.get(one.id).messages) for one in (first, second)] == [2, 1]


def test_a_section_holds_from_page_to_page_and_the_totals_sort_and_lead_to_the_work(visit):
    page = visit("/staff/totals")
    names = page.locator(".scores tbody th")
    page.get_by_role("link", name="Total", exact=True).click()
    expect(names).to_contain_text(["Student 3", "Student 2", "Student 1"])
    page.get_by_label("Section").select_option("B")
    expect(names).to_have_text(["Student 3 student-03", "Student 2 student-02"])
    page.locator("tr", has_text="Student 2").get_by_role("link").first.click()
    expect(page.locator("h1")).to_have_text("Student 2")
    page.get_by_role("link", name="Assignments").click()
    page.get_by_role("link", name="1 to mark in task 4").click()
    expect(page.locator(".written")).to_contain_text("Second answer.")


def test_an_excuse_and_a_change_of_group_are_made_once(site, visit):
    book, page = site.term.books["pairs"], visit("/a/pairs/staff/student?id=student-03")
    for fold, button, entries in [
        ("Group", "Set the group", {"Name": "Owls"}),
        ("Excuse", "Excuse them", {}),
    ]:
        page.locator("summary").get_by_text(fold, exact=True).click()
        form = page.locator("form", has=page.get_by_role("button", name=button))
        for label, text in (entries | {"Reason": "Asked for it"}).items():
            form.get_by_label(label).fill(text)
        press(form, button, twice=True)
    expect(page.locator("#group")).to_contain_text("Owls: Student 1, Student 2, Student 3")
    expect(page.get_by_role("status")).to_have_text("They are excused.")
    assert [change.why for change in book.history("student-03")].count("Asked for it") == 2


def test_no_page_is_wider_than_a_phone_or_runs_a_students_markup(site, book, visit):
    markup = "<img src=x onerror=window.ran=1>" + "w" * 80
    ask(book, "student-01", markup)
    graded(site.term.books["pairs"], "student-01")
    pages = {
        "/me": ["/me", "/a/pairs/me", "/a/pairs/me/attempts/1", FEEDBACK],
        "/staff": [
            *(f"/staff{page}" for page in ("", "/totals", "/people", "/history")),
            *(f"/a/tiny/staff{page}" for page in ("", "/mark", "/mark/4/1", "/review", "/requests")),
            *(f"/a/tiny/staff{page}" for page in ("/publish", "/history", "/student?id=student-01")),
            "/a/pairs/staff/student?id=student-02",
        ],
    }
    for home, addresses in pages.items():
        page = visit(home, bypass_csp=True, **PHONE)
        for address in addresses:
            assert page.goto(address).ok, address
            assert page.evaluate("[document.documentElement.scrollWidth, window.ran]") == [360, None], address
