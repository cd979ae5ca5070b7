"""The real command, the real sandbox and a real browser."""

import hashlib

from playwright.sync_api import expect

from autograder.gradebook.access import link_address
from autograder.model.results import Result
from autograder.workflows.publication import publish
from tests.support.browser import IN_A_BROWSER, hand_over, press_and_wait, upload
from tests.support.classroom import REVIEW, hand_in, new_book, scored, submission
from tests.support.web import new_site, serving

pytestmark = IN_A_BROWSER


def add_student(staff, name="Student One"):
    """Returns their link."""
    staff.get_by_role("link", name="People").click()
    hand_over(staff, "A roster", "class.csv", f"id,name\nstudent-01,{name}\n".encode())
    staff.get_by_role("button", name="Add to the roster").click()
    staff.get_by_role("button", name="Make a link").click()
    return staff.get_by_label("The new link").input_value()


def test_a_student_goes_from_upload_to_feedback(course, book, open_page):
    notebook = submission(course, ("fit(X_train, y_train)", "fit(X, y)"), answer=r"It errs by $\frac{1}{2}$.")
    with serving(book.folder) as server:
        staff = open_page(server.staff_link)
        student = open_page(add_student(staff), viewport={"width": 390, "height": 800})
        staff.get_by_role("link", name="Class").click()
        assert "/link/" not in student.url
        with student.expect_download() as download:
            student.get_by_role("link", name="Download the assignment").click()
        assert download.value.suggested_filename == "tiny.zip"

        upload(student, "tiny.ipynb", notebook)
        expect(student.locator("#receipt")).to_contain_text(hashlib.sha256(notebook).hexdigest())
        # Neither page is loaded again by hand.
        expect(student.locator("#outcome")).to_contain_text("Features and targets have as many rows")
        expect(student.locator(".findings li").first).to_contain_text("No leakage")
        expect(student.locator("body")).not_to_contain_text("The slopes fit the rows")
        assert student.evaluate("document.documentElement.scrollWidth") == 390
        staff.get_by_role("link", name="1 to mark in task 4").click()

        expect(staff.locator(".written mfrac")).to_be_visible()
        expect(staff.locator(".numbers")).to_contain_text("error")
        staff.get_by_label("Comment for the student").fill("Say why rows are held out.")
        press_and_wait(staff, "Escape", "1", "Enter")
        staff.get_by_role("link", name="Publish").click()
        staff.get_by_role("button", name="Publish feedback").click()
        expect(staff.get_by_role("status")).to_contain_text("Published")

        student.get_by_role("link", name="Student One").click()
        student.get_by_role("link", name="Read your feedback").click()
        expect(student.locator(".total")).to_have_text("9 / 12")
        expect(student.locator("#task-2")).to_contain_text("The slopes fit the rows")
        expect(student.locator("#task-4")).to_contain_text("Say why rows are held out.")
        student.locator(".findings").get_by_role("link", name="cell").first.click()
        expect(student.locator(".cell:target .source")).to_be_in_viewport()
        expect(student.locator(".cell:target")).to_contain_text("fit(X, y)")
    assert Result.model_validate_json((book.folder / "student-01/result.json").read_bytes()).score == 9


def test_two_tas_mark_by_keyboard_and_review(tmp_path, open_page):
    with new_book(tmp_path) as book:
        for number in (1, 2, 3):
            hand_in(book, f"student-0{number}", scored(f"Answer of number {number}.", [REVIEW]))
        secret = new_site(book).access.issue("staff", "ta-2", who="test")
        with serving(book.folder) as server:
            ta, other = open_page(server.staff_link), open_page(link_address(server.url, secret))
            ta.get_by_role("link", name="3 to mark in task 4").click()
            press_and_wait(ta, "Enter")
            expect(ta.get_by_role("alert")).to_contain_text("Tick a rubric item")
            for key in ("1", "2", "r", "c"):
                ta.keyboard.press(key)
            expect(ta.locator("#sum")).to_have_text("2")
            ta.keyboard.type("Clear, 10 out of 10.")
            press_and_wait(ta, "Control+Enter")

            expect(ta.locator("h1")).to_have_text("student-02")
            other.goto(ta.url)
            press_and_wait(other, "0", "Enter")
            press_and_wait(ta, "1", "Shift+Digit1", "Enter")
            expect(ta.get_by_role("alert")).to_contain_text("ta-2 gave 0 of 2")
            press_and_wait(ta, "Enter")
            assert book.marks.get("student-02", "4").comment == "Clear, 10 out of 10."

            press_and_wait(ta, "k")
            press_and_wait(ta, "j")
            press_and_wait(ta, "h")
            expect(ta.locator(".written")).to_contain_text("Answer of number 3.")
            expect(ta.locator("body")).not_to_contain_text("student-0")
            ta.get_by_text("Edit the rubric").click()
            ta.get_by_label("Points for: Quotes the test error").fill("0.5")
            press_and_wait(ta, "Enter")
            press_and_wait(ta, "2", "Enter")
            expect(ta.get_by_role("status")).to_contain_text("all marked")

            ta.get_by_role("link", name="Review").click()
            for ticked, button, said in [
                ("student-02", "Uphold", "Upheld 1"),
                ("All 2", "Dismiss", "Dismissed 2"),
            ]:
                ta.get_by_label(ticked).check()
                ta.get_by_label("Reason").fill("I read the cell.")
                ta.get_by_role("button", name=button).click()
                expect(ta.get_by_role("status")).to_contain_text(said)

            ta.get_by_role("link", name="Class").click()
            ta.get_by_role("link", name="Total").click()
            expect(ta.locator(".scores tbody td:nth-child(2)")).to_have_text(["8.5", "11", "11.5"])
            ta.get_by_label("Find a student").fill("03")
            expect(ta.locator(".scores tbody tr:visible")).to_have_count(1)
            ta.get_by_role("link", name="History").click()
            expect(ta.locator(".history li", has_text="Marked task 4")).to_have_count(4)


def test_students_markup_runs_on_no_page_even_without_the_policy(course, book, open_page):
    markup = "<img src=x onerror=window.ran=1><script>window.ran=1</script><svg onload=window.ran=1></svg>"
    svg = "<svg xmlns='http://www.w3.org/2000/svg' onload='top.ran=1'><script>top.ran=1</script></svg>"
    code = (
        f"from IPython.display import HTML, SVG, Latex, Markdown\nm = {markup!r}\n"
        f"display(HTML(m), Markdown(m), Latex(m), SVG({svg!r}))\nprint(m)\nraise ValueError(m)\nerror ="
    )
    notebook = submission(course, ("error =", code), answer=f"{markup} $\\text{{{markup}}}$")
    with serving(book.folder) as server:
        staff = open_page(server.staff_link, bypass_csp=True)
        student = open_page(add_student(staff, markup), bypass_csp=True)
        upload(student, "<img src=x onerror=window.ran=1>.ipynb", notebook)
        expect(student.locator("#outcome")).to_contain_text(markup)
        publish(book, who="test")
        staff_pages = ["", "/student?id=student-01", "/mark/4/1", "/people", "/history"]
        for page, address in [
            *((staff, f"{server.url}/staff{path}") for path in staff_pages),
            *((student, f"{server.url}/me{path}") for path in ("", "/attempts/1", "/feedback")),
            (student, (book.folder / "student-01/feedback.html").as_uri()),
        ]:
            page.goto(address)
            assert "onerror=window.ran=1" in page.locator("body").inner_text(), address
            assert page.evaluate("window.ran") is None, address
            assert page.locator("[onerror], [onload], body script").count() == 0, address
    assert open_page((book.folder / "student-01/feedback.html").as_uri()).locator(".plot").count() == 1
