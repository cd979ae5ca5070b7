"""Pages follow the course, the uploads and publication, and give the right figures."""

import io
import zipfile
from datetime import UTC, datetime, timedelta

import nbformat
import pytest
from playwright.sync_api import expect

from autograder.authoring.solution import student_notebook
from autograder.gradebook.attempts import GradedAttempt
from autograder.intake.identity import Identity
from autograder.model.results import CheckResult
from autograder.report.outputs import write_outputs
from autograder.workflows.publication import publish
from tests.support.browser import IN_A_BROWSER, hand_over, press, upload
from tests.support.classroom import cli, hand_in, scored, submission, zipped
from tests.support.course import CHECKS, CONFIG, SOLUTION, make_course
from tests.support.web import eventually

pytestmark = IN_A_BROWSER
SUBMISSION = "/staff/student?id=student-01"


def configure(course, *lines):
    make_course(course.root, config=CONFIG + "".join(f"    {line}\n" for line in lines))


def hours_ago(hours):
    return (datetime.now(UTC) - timedelta(hours=hours)).isoformat()


def handout_of(course):
    return nbformat.writes(student_notebook(course, course.assignment("tiny"))).encode()


@pytest.fixture
def two_graded(book):
    """With no review open, so that a mark makes a total final."""
    hand_in(book, "student-01")
    hand_in(book, "student-02")


@pytest.fixture
def grading(site):
    site.grader.start()
    yield site.grader
    site.grader.stop()


def test_a_handout_or_another_assignment_is_refused_and_uses_no_attempt(tmp_path, course, book, visit):
    configure(course, "limits: {attempts: 3}")
    reworded = SOLUTION.replace("How good is", "Do you trust")
    earlier = make_course(
        tmp_path / "earlier", solution=reworded.replace('table[["a", "b"]]', "table.iloc[:, :2]")
    )
    other = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("# Task 1\ntrees = 100")])
    other.metadata["autograder"] = {"assignment": "forests"}
    page = visit("/me")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the assignment").click()
    for name, content, reason in [
        ("tiny.ipynb", handout_of(course), "no work in it"),
        ("tiny.zip", download.value.path().read_bytes(), "no work in it"),
        ("earlier.ipynb", handout_of(earlier), "no work in it"),
        ("forests.ipynb", nbformat.writes(other).encode(), "the notebook of forests"),
    ]:
        upload(page, name, content)
        expect(page.get_by_role("alert")).to_contain_text(f"{name}: This is")
        expect(page.get_by_role("alert")).to_contain_text(reason)
        expect(page.locator("#hand-in")).to_contain_text("2 of 3 left")
    assert book.grade("student-01").total == 10


def test_the_server_follows_the_course_and_shows_a_fault_and_a_regrade(course, book, site, visit, grading):
    for student in ("student-01", "student-02"):
        book.attempts.add(student, "tiny.ipynb", submission(course, ("0.25", "0.5")))
    eventually(lambda: not book.attempts.pending())
    before, page = book.grade("student-02").total, visit("/staff")

    make_course(course.root, checks="def broken(:")
    expect(page.get_by_role("alert")).to_contain_text("solutions/tiny/checks.py cannot be loaded")
    expect(page.locator("body")).not_to_contain_text(str(course.root))

    make_course(course.root, checks=CHECKS.replace("== (30, 10)", "in [(30, 10), (20, 20)]"))
    expect(page.locator("main")).to_contain_text("changed after 2 submissions")
    with book.grading_lock():
        press(page, "Regrade")
        expect(page.locator("main")).to_contain_text("Regrading: 0 of 2 done")
    expect(page.locator("progress")).to_have_count(0)
    assert book.grade("student-02").total == before + 4


def test_a_handout_taken_while_the_course_was_broken_is_undone(course, book, visit, grading):
    good, handout = submission(course), handout_of(course)
    (course.root / "grading_config.yml").write_text("course: [")
    page = visit("/me")
    for content in (good, handout):
        page.goto("/me")
        upload(page, "tiny.ipynb", content)
        expect(page.locator("#receipt")).to_contain_text("This attempt counts")
    make_course(course.root)
    expect(page.locator("#receipt")).to_contain_text("Another attempt counts")
    eventually(lambda: not book.attempts.pending())
    assert (book.grade("student-01").total, book.attempts.of("student-01")[-1].given_back) == (10, True)


def test_a_new_deadline_or_limit_applies_at_once_even_with_broken_checks(course, visit):
    page = visit("/me")
    configure(course, f"deadline: {{due: {hours_ago(1)}}}")
    upload(page, "tiny.ipynb", submission(course))
    expect(page.get_by_role("alert")).to_contain_text("Uploads have closed")
    make_course(course.root, config=CONFIG + "    limits: {attempts: 1}\n", checks="def broken(:")
    page.goto("/me")
    expect(page.locator("main")).to_contain_text("You have used all your attempts")

    staff = visit(SUBMISSION)
    staff.locator("summary", has_text="Attempt 1").click()
    staff.get_by_label("Reason").first.fill("Wrong file")
    press(staff, "Give the attempt back")
    page.reload()
    expect(page.locator("#hand-in")).to_contain_text("1 of 1 left")


def test_an_item_reworded_and_repriced_in_the_config_is_followed_and_flagged(course, book, visit):
    book.marks.set("student-01", "4", items=[1, 2], revision=0, who="ta-2")
    config = CONFIG.replace("Quotes the test error, points: 1", "Names the error, points: 3")
    make_course(course.root, config=config.replace("        points: 2\n", "        points: 4\n"))
    page = visit("/staff/mark/4/1")
    expect(page.locator(".item")).to_have_count(2)
    expect(page.locator("#mark .total")).to_have_text("4 / 4")
    expect(page.locator("main")).to_contain_text("Look again: the rubric of task 4 changed")


def test_published_feedback_appears_by_itself_and_outlasts_a_new_upload(course, book, visit):
    book.marks.set("student-01", "4", items=[1], comment="First comment", revision=0, who="ta-1")
    book.students.extend("student-01", None, waive=True, who="ta-1", why="A second chance")
    page = visit("/me/attempts/1")
    expect(page.locator("main")).to_contain_text("This is not your score")
    publish(book, who="ta-1")
    expect(page.locator(".total")).to_have_text("11 / 12")
    expect(page.locator("main")).not_to_contain_text("This is not your score")

    page.goto("/me")
    upload(page, "tiny.ipynb", submission(course))
    expect(page.locator("h1")).to_have_text("Attempt 2")
    book.attempts.record(
        book.attempts.counted("student-01"), GradedAttempt(scored("New.", fit=1)), score_key=""
    )
    book.marks.set("student-01", "4", items=[1, 2], comment="Second comment", revision=1, who="ta-1")
    page.get_by_role("link", name="Read your feedback").click()
    expect(page.locator(".total")).to_have_text("11 / 12")
    expect(page.locator("#task-4")).to_contain_text("First comment")
    publish(book, who="ta-1")
    page.reload()
    expect(page.locator(".total")).to_have_text("9 / 12")


def test_withdrawing_reopens_uploads_only_for_those_who_saw_nothing(visit):
    staff = visit("/staff/publish")
    press(staff, "Publish feedback")
    reader = visit("/me/feedback")
    press(staff, "Withdraw")
    reader.goto("/me")
    expect(reader.locator("main")).to_contain_text("uploads have closed")
    expect(reader.locator(".total")).to_have_count(0)
    expect(visit("/me", "student-02").get_by_role("button", name="Hand in as")).to_be_visible()


def test_every_failed_check_is_counted_and_a_pass_rate_leads_to_its_students(book, visit):
    for student, failed in [("student-01", range(9)), ("student-02", [8])]:
        result = scored()
        result.tasks[0].checks = [CheckResult(title=f"Check {n}", passed=n not in failed) for n in range(9)]
        hand_in(book, student, result)
    page = visit("/staff")
    expect(page.locator("#mistakes b")).to_have_text(["2", *"1" * 8])
    page.locator("#pass-rates").get_by_role("link", name="Check 3").click()
    expect(page.locator(".scores tbody th")).to_have_text(["student-01"])


def test_an_extension_must_extend_and_it_and_an_override_can_be_withdrawn(course, book, visit):
    configure(course, "deadline: {due: 2100-03-01T12:00:00Z}")
    book.rulings.override("student-01", "1", 2, who="ta-2", why="Unclear")
    page = visit(SUBMISSION)
    press(page, "Withdraw")
    assert book.grade("student-01").overrides == {}

    page.get_by_text("Extension", exact=True).click()
    page.get_by_label("Until").fill("2100-02-28T12:00")
    page.locator("form", has_text="Save the extension").get_by_label("Reason").fill("Ill")
    press(page, "Save the extension")
    expect(page.get_by_role("alert")).to_contain_text("must end after the deadline, 01 Mar 2100, 12:00 UTC")
    page.get_by_role("link", name="Go back").click()
    page.get_by_label("Until").fill("2100-03-03T12:00")
    press(page, "Save the extension")
    assert book.students.get("student-01").extended_to.day == 3
    press(page, "Withdraw")
    assert book.students.get("student-01").extended_to is None


def test_the_receipt_has_the_lateness_and_the_checksum_of_package(tmp_path, course, book, visit):
    configure(course, f"deadline: {{due: {hours_ago(30)}, penalty_per_day: 0.25}}")
    cli("release", "--course", course.root)
    work = course.root / "assignments/tiny/tiny.ipynb"
    work.write_bytes(submission(course))
    checksum = cli("package", work).split()[-1]
    page = visit("/me")
    upload(page, "tiny-submission.zip", work.with_name("tiny-submission.zip").read_bytes())
    expect(page.locator("#receipt")).to_contain_text("2 days late This costs 6 points")
    expect(page.locator(".checksum").first).to_have_text(checksum)

    book.attempts.record(
        book.attempts.counted("student-01"), GradedAttempt(scored()), book.setting("score_key")
    )
    book.marks.set("student-01", "4", items=[1], revision=0, who="ta-1")
    write_outputs(book)
    page.goto((book.folder / "student-01/feedback.html").as_uri())
    expect(page.locator(".total")).to_have_text("5 / 12 11 − 6 for lateness")
    expect(page.locator("#task-4 .checks .number")).to_have_text(["1 / 1", "0 / 1"])


def test_the_export_names_an_upload_by_its_canvas_id_and_its_errors_name_no_option(course, book, visit):
    book.students.add_to_roster([Identity("s3", "Student Three", ids={"sid": "s3"})], who="test")
    student = visit("/me", "s3")
    upload(student, "work.zip", zipped({"tiny.ipynb": submission(course)}))
    expect(student.locator("#receipt")).to_be_visible()
    book.attempts.record(book.attempts.counted("s3"), GradedAttempt(scored()), score_key="")
    sheet = b"Student,ID,SIS User ID,Section,Lab (7)\nPoints Possible,,,,12\nStudent Three,503,s3,A,\n"

    page = visit("/staff/publish")
    for column in ("", "Lab"):
        page.goto("/staff/publish")
        hand_over(page, "Canvas gradebook", "Grades of May.csv", sheet)
        page.get_by_label("Totals that are not final").select_option("include")
        page.get_by_label("Its column").fill(column)
        if not column:
            press(page, "Download the export")
            expect(page.get_by_role("alert")).to_contain_text("of Grades of May.csv is tiny? Name it. It has")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the export").click()
    export = zipfile.ZipFile(download.value.path())
    assert (
        "studentthree_503_feedback.html"
        in zipfile.ZipFile(io.BytesIO(export.read("feedback.zip"))).namelist()
    )
    assert b"Canvas will skip" in export.read("READ-ME-FIRST.txt")


def luminance(colour):
    shares = [int(part) / 255 for part in colour.removeprefix("rgb(").removesuffix(")").split(",")]
    linear = [share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4 for share in shares]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_timelines_badges_have_contrast(course, book, visit, grading, scheme):
    book.attempts.add("student-01", "tiny.ipynb", submission(course, ("fit(X_train, y_train)", "fit(X, y)")))
    eventually(lambda: not book.attempts.pending())
    page = visit(SUBMISSION, color_scheme=scheme)
    pairs = page.locator(".timeline :is(.touch, .touch small, .badge)").evaluate_all(
        "all => all.map(e => "
        "[getComputedStyle(e).color, getComputedStyle(e.closest('span')).backgroundColor])"
    )
    assert len(pairs) >= 4
    for pair in pairs:
        darker, lighter = sorted(map(luminance, pair))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, pair
