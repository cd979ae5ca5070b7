"""The second tab, the Back button, the double click and the lost network."""

import pytest
from playwright.sync_api import expect

from autograder.intake.identity import Identity
from tests.support.browser import IN_A_BROWSER, hand_over, press, press_and_wait
from tests.support.classroom import REVIEW, hand_in, scored

pytestmark = IN_A_BROWSER
FIRST, SUBMISSION, COMMENT = "/staff/mark/4/1", "/staff/student?id=student-01", "Comment for the student"


def logged(book, start):
    return sum(change.what.startswith(start) for change in book.history())


def form_with(page, button):
    return page.locator("form", has=page.get_by_role("button", name=button, exact=True))


def half_mark(page):
    page.get_by_role("checkbox", name="Quotes the test error").check()
    page.get_by_label(COMMENT).fill("Half a thought")


def expect_half_mark(page):
    expect(page.get_by_label(COMMENT)).to_have_value("Half a thought")
    expect(page.get_by_role("checkbox", name="Quotes the test error")).to_be_checked()


def add_item(page, text, points, twice=False):
    page.get_by_text("Edit the rubric").click()
    page.get_by_label("A new item").fill(text)
    page.get_by_label("Its points").fill(points)
    press(page, "Add", twice)


@pytest.mark.parametrize("detour", ["invalid before", "invalid after", "rubric", "reload"])
def test_only_showing_the_other_mark_renews_the_stamp(book, visit, detour):
    page = visit(FIRST)
    if detour == "invalid before":
        press_and_wait(page, "Enter")
    half_mark(page)
    press_and_wait(visit(FIRST, "ta-2"), "0", "Enter")
    if detour == "rubric":
        add_item(page, "Too long", "-1")
    elif detour == "reload":
        page.reload()
    elif detour == "invalid after":
        page.get_by_label("Points beside the rubric").fill("lots")
    press_and_wait(page, "Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("ta-2 gave 0 of 2")
    assert book.marks.get("student-01", "4").who == "ta-2"
    page.get_by_label("Points beside the rubric").fill("")
    press_and_wait(page, "Control+Enter")
    assert book.marks.get("student-01", "4").comment == "Half a thought"


def test_a_half_entered_mark_outlasts_a_rubric_edit_and_a_lost_network(book, visit):
    page = visit(FIRST)
    half_mark(page)
    add_item(page, "Too long", "-1")
    expect_half_mark(page)
    expect(page.locator("#mark")).to_contain_text("not saved yet")

    page.context.set_offline(True)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("did not answer")
    expect_half_mark(page)
    page.context.set_offline(False)
    press_and_wait(page, "Control+Enter")
    assert book.marks.get("student-01", "4").comment == "Half a thought"
    expect(page.get_by_label(COMMENT)).to_be_empty()


def test_a_mark_whose_answer_was_lost_on_the_way_is_saved_once(book, visit, shared_server):
    page = visit(FIRST)
    half_mark(page)
    shared_server.lose_next_answer()
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("did not answer")
    assert logged(book, "Marked") == 1
    press_and_wait(page, "Control+Enter")
    expect(page.locator(".flash")).to_have_text("Saved.")
    assert logged(book, "Marked") == 1


def test_unsaved_entries_can_be_discarded(visit):
    page = visit(FIRST)
    half_mark(page)
    page.reload()
    press(page, "Discard them")
    expect(page.get_by_label(COMMENT)).to_be_empty()


@pytest.mark.parametrize("script", [True, False])
def test_back_puts_no_reason_into_another_students_form(book, visit, script):
    hand_in(book, "student-02", scored(findings=[REVIEW.model_copy(update={"message": "Something else."})]))
    page = visit("/staff/review", java_script_enabled=script)
    page.get_by_label("Reason").first.fill("About student one")
    book.rulings.decide("student-01", "no_leakage:2", upheld=False, who="ta-2", why="Fine")
    press(page.locator("main form").first, "Uphold")
    expect(page.get_by_role("alert")).to_contain_text("You had typed: About student one")
    page.go_back()
    expect(page.locator("main form")).to_have_count(1)
    expect(page.get_by_label("Reason")).to_be_empty()
    page.get_by_role("button", name="Uphold").click()
    assert book.grade("student-02").decisions == []


def test_an_override_that_met_another_is_shown_it_and_can_be_sent_again(book, visit):
    page = visit(SUBMISSION)
    page.get_by_text("Override a score").click()
    form_with(page, "Override").get_by_label("Score").fill("3")
    form_with(page, "Override").get_by_label("Reason").fill("Mine")
    book.rulings.override("student-01", "1", 2, who="ta-2", why="Theirs")
    press(page, "Override")
    expect(page.get_by_role("alert")).to_contain_text("ta-2 set task 1 to 2")
    page.get_by_role("link", name="Go back").click()
    expect(form_with(page, "Override").get_by_label("Reason")).to_have_value("Mine")
    press(page, "Override")
    assert book.grade("student-01").overrides["1"].score == 3


def test_a_double_click_decides_overrides_extends_and_adds_once(book, visit):
    page = visit(SUBMISSION)
    page.get_by_label("Reason, which").fill("A leak")
    press(page, "Uphold", twice=True)
    expect(page.get_by_role("status")).to_have_text("Upheld 1 finding.")

    page.get_by_text("Override a score").click()
    form_with(page, "Override").get_by_label("Score").fill("3")
    form_with(page, "Override").get_by_label("Reason").fill("Fair")
    press(page, "Override", twice=True)
    expect(page.get_by_role("status")).to_have_text("Set the score.")

    page.get_by_text("Extension", exact=True).click()
    page.get_by_label("Until").fill("2100-01-01T10:00")
    form_with(page, "Save the extension").get_by_label("Reason").fill("Ill")
    press(page, "Save the extension", twice=True)
    expect(page.get_by_role("status")).to_have_text("Saved the extension.")
    page.reload()

    page.goto(FIRST)
    add_item(page, "Too long", "-1", twice=True)
    expect(page.locator(".flash")).to_have_text("Added the item.")
    assert [logged(book, start) for start in ("Upheld", "Overrode", "Extended")] == [1, 1, 1]
    assert len(book.rubric.items("4")) == 3


def test_links_outlast_a_double_click_and_a_reload(site, book, visit):
    page = visit("/staff/people")
    sheets = []
    for _ in range(2):
        with page.expect_download() as download:
            page.get_by_role("button", name="Download links for 2 students").click()
        sheets.append(download.value.path().read_text("utf-8"))
    page.reload()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the last links again").click()
    assert sheets == [download.value.path().read_text("utf-8")] * 2
    assert all(site.access.sign_in(row.rpartition("/")[2]) for row in sheets[0].splitlines()[1:])

    press(page.get_by_role("row", name="student-01"), "New link")
    link = page.get_by_label("The new link").input_value()
    page.reload()
    expect(page.get_by_label("The new link")).to_have_value(link)
    assert site.access.sign_in(link.rpartition("/")[2])
    assert logged(book, "Made the student link") == 3


def test_replacing_your_own_link_signs_out_your_other_browsers(visit):
    other, page = visit("/staff"), visit("/staff/people")
    press(page.get_by_role("row", name="ta-1"), "New link")
    expect(page.get_by_label("The new link")).to_be_visible()
    assert other.reload().status == 403
    press(page, "Sign out")
    assert page.reload().status == 200
    expect(page.locator("h1")).to_have_text("Signed out")


def test_a_partial_roster_drops_nobody_until_they_are_shown_and_ticked(book, visit):
    book.students.add_to_roster([Identity(f"student-0{n}", f"Name {n}") for n in (3, 4)], who="test")
    student, page = visit("/me", "student-03"), visit("/staff/people")
    hand_over(page, "A roster", "class.csv", b"id,name\nstudent-05,Student Five\n")
    press(page, "Add to the roster")
    expect(page.locator("main")).to_contain_text("leaves out 2 students")
    assert student.reload().status == 200
    page.get_by_label("Name 3").check()
    press(page, "Remove those ticked")
    assert [one.id for one in book.students.all() if one.on_roster] == ["student-04", "student-05"]
    assert student.reload().status == 403


def test_enter_on_an_unchanged_mark_keeps_its_author(book, visit):
    book.marks.set("student-01", "4", items=[1], comment="Say why.", revision=0, who="ta-2")
    page = visit(FIRST)
    press_and_wait(page, "Enter")
    expect(page.locator("h1")).to_have_text("student-02")
    assert (book.marks.get("student-01", "4").who, logged(book, "Marked")) == ("ta-2", 1)


def test_two_tas_who_save_together_get_different_answers(book, visit):
    for number in (3, 4):
        hand_in(book, f"student-0{number}")
    pages = [visit("/staff/mark/4", who) for who in ("ta-1", "ta-2")]
    # Each is told where to go before either has loaded that page.
    addresses = []
    for page in pages:
        form = page.locator("#mark").evaluate("form => Object.fromEntries(new FormData(form))")
        saved = page.request.post(page.url, form={**form, "adjustment": "1"}, max_redirects=0)
        addresses.append(page.request.get(saved.headers["location"], max_redirects=0).headers["location"])
    assert addresses == ["/staff/mark/4/3", "/staff/mark/4/4"]


def test_a_rubric_item_is_bounded_renamed_and_removed(book, visit):
    book.marks.set("student-01", "4", items=[1, 2], revision=0, who="ta-2")
    page = visit(FIRST)
    add_item(page, "Superb", "1000")
    expect(page.get_by_role("alert")).to_contain_text("takes -2 to 2 points")
    page.get_by_role("link", name="Go back").click()
    page.get_by_label("Text of: Quotes the test error").fill("Gives a number")
    press_and_wait(page, "Enter")
    expect(page.get_by_role("checkbox", name="Gives a number")).to_be_checked()
    press(page, "Remove: Gives a number")
    expect(page.locator("main")).to_contain_text('"Gives a number" was removed')
    assert (book.grade("student-01").total, book.grade("student-01").needs_mark("4")) == (11, True)
    page.goto("/staff/history")
    expect(page.locator(".history")).to_contain_text("2 of 2, for Quotes the test error; Says why")
