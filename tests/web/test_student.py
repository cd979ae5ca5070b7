import hashlib
import io
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from autograder.gradebook.attempts import GradedAttempt
from autograder.gradebook.book import Setup
from autograder.model.results import CheckResult, Result
from autograder.workflows import uploads
from tests.support.classroom import REVIEW, bare_notebook, hand_in, scored, tiny, zipped
from tests.support.course import CONFIG, SOLUTION, make_course
from tests.support.web import fields, words

NOTEBOOK = bare_notebook("# Task 1\nx = 1")
PAGES = ["/me", "/me/attempts/1", "/me/attempts/2", "/me/feedback", "/me/progress"]


def configure(book, line):
    book.configure(tiny(f"{CONFIG}    {line}\n"), book.setup, score_key="")


def hours_ago(hours):
    return (datetime.now(UTC) - timedelta(hours=hours)).isoformat()


def all_pages(student):
    return " ".join(student.get(address).text for address in PAGES)


@pytest.mark.parametrize(
    ("name", "content"), [("a.ipynb", NOTEBOOK), ("a.zip", zipped({"a.ipynb": NOTEBOOK}))]
)
def test_an_upload_gets_a_receipt_and_can_be_fetched_again(book, student, name, content):
    receipt = student.upload(content, name).text
    attempt = book.attempts.counted("student-01")
    assert (attempt.number, attempt.status, attempt.filename) == (2, "pending", name)
    assert hashlib.sha256(content).hexdigest() in receipt
    assert attempt.submitted_at.isoformat() in receipt
    copy = student.get("/me/attempts/2/notebook")
    assert copy.content == content
    assert copy.headers["content-disposition"].endswith(name[1:])
    assert copy.headers["content-type"] == "application/octet-stream"
    assert "Attempt 2 Counts" in student.read("/me") and "Attempt 1" in student.read("/me")


@pytest.mark.parametrize("content", [b"", b"%PDF-1.7", NOTEBOOK[:20], zipped({"notes.txt": "x"})])
def test_a_file_that_is_no_notebook_spends_no_attempt(book, student, content):
    response = student.upload(content, "work.zip" if content.startswith(b"PK") else "work.ipynb")
    assert response.status_code == 400
    assert "Nothing was handed in" in response.text
    assert len(book.attempts.of("student-01")) == 1


def test_a_notebook_and_its_modules_are_handed_in_together(book, student):
    files = [("notebook", ("tiny.ipynb", NOTEBOOK)), ("notebook", ("knn.py", b"k = 3"))]
    assert hashlib.sha256(NOTEBOOK).hexdigest() in student.post("/me/attempts", files=files).text
    assert "same file as attempt 2" in student.post("/me/attempts", files=files[::-1]).text
    stored = zipfile.ZipFile(io.BytesIO(student.get("/me/attempts/2/notebook").content))
    assert (stored.read("tiny.ipynb"), stored.read("knn.py")) == (NOTEBOOK, b"k = 3")


def test_the_same_file_twice_keeps_the_first_receipt(book, student):
    student.upload(NOTEBOOK)
    assert "same file as attempt 2" in student.upload(NOTEBOOK).text
    assert len(book.attempts.of("student-01")) == 2


def test_a_file_name_loses_its_folders_and_stays_text(book, student):
    page = student.upload(NOTEBOOK, "../../<img src=x onerror=f()>\u202e.ipynb").text
    assert book.attempts.counted("student-01").filename == "<img src=x onerror=f()>.ipynb"
    assert "<img" not in page


@pytest.mark.parametrize("excess", [1, 1 << 20])
def test_a_file_past_the_size_limit_is_refused(book, student, excess):
    configure(book, "limits: {upload_mb: 1}")
    response = student.upload(NOTEBOOK.ljust((1 << 20) + excess))
    assert response.status_code == 413
    assert "limit of 1 MB" in response.text
    assert student.upload(NOTEBOOK.ljust(1 << 20)).status_code == 200


def test_a_body_of_unstated_length_is_refused(student):
    assert student.client.post("/me/attempts", content=iter([b"token=x"])).status_code == 411


@pytest.mark.parametrize(("limits", "most"), [("{attempts: 3}", 3), ("{}", 1 + uploads.MOST_WAITING)])
def test_simultaneous_uploads_cannot_pass_the_limit_on_attempts(book, student, limits, most):
    configure(book, f"limits: {limits}")
    with ThreadPoolExecutor(6) as pool:
        statuses = list(
            pool.map(lambda n: student.upload(bare_notebook(f"# Task 1\n{n}")).status_code, range(12))
        )
    assert (statuses.count(200), statuses.count(403)) == (most - 1, 13 - most)
    assert len(book.attempts.of("student-01")) == most


def test_the_deadline_closes_uploads_until_staff_extend_it(book, staff, student):
    configure(book, f"deadline: {{due: {hours_ago(1)}}}")
    assert "Uploads have closed" in student.upload(NOTEBOOK).text
    address = "/staff/student/extension?id=student-01"
    form = fields(staff.get("/staff/student?id=student-01").text, address)
    assert staff.post(address, **form, until=hours_ago(-1)[:16], why="Illness").status_code == 200
    assert student.upload(NOTEBOOK).status_code == 200
    assert "Extended" in student.read("/me")
    assert staff.post(address, **form, why="From a page that is out of date").status_code == 409


def test_an_upload_begun_in_time_counts_unless_it_is_dragged_out(book, two_graded, monkeypatch):
    configure(book, f"deadline: {{due: {hours_ago(1)}}}")
    begun = datetime.fromisoformat(hours_ago(2)).replace(microsecond=0)
    with pytest.raises(uploads.Refused, match="closed"):
        uploads.hand_in(book, "student-01", "a.ipynb", NOTEBOOK, begun, None)
    monkeypatch.setattr(uploads, "TRANSFER", timedelta(hours=3))
    assert uploads.hand_in(book, "student-01", "a.ipynb", NOTEBOOK, begun, None)[0].submitted_at == begun


def test_the_published_score_has_the_late_penalty(book, staff, student):
    configure(book, f"deadline: {{due: {hours_ago(30)}, penalty_per_day: 0.25}}")
    assert "The deadline has passed" in student.read("/me")
    hand_in(book, "student-01", at=datetime.now(UTC), mark=2)
    staff.post("/staff/publish")
    for address in ("/me", "/me/feedback"):
        assert "6 / 12" in student.read(address) and "2 days late" in student.read(address)


def test_scores_graded_checks_and_the_rubric_wait_for_publication(book, staff, student):
    result = scored(findings=[REVIEW], fit=3.21)
    result.tasks[1].checks = [CheckResult(title="GRADED", passed=False, message="HINT", max_score=4)]
    result.tasks[1].public_checks = [CheckResult(title="A public check", passed=True)]
    result.tasks[3].answer.notes = ["FOR THE MARKER"]
    hand_in(book, "student-01", result)
    book.marks.set("student-01", "4", items=[1], comment="COMMENT", revision=0, who="ta-1")
    book.rulings.decide("student-01", "no_leakage:2", upheld=False, who="ta-1", why="REASON")
    held_back = ["GRADED", "HINT", "3.21", "10.21", "COMMENT", "REASON", "Quotes the test error"]

    before = all_pages(student)
    assert "A public check" in before and REVIEW.message in before
    assert [text for text in held_back if text in before] == []
    staff.post("/staff/publish")
    after = all_pages(student)
    assert [text for text in held_back if text not in after] == []
    assert "Says why rows are held out 0 / 1" in words(after)
    assert "FOR THE MARKER" not in before + after
    staff.post("/staff/publish/withdraw")
    assert [text for text in held_back if text in all_pages(student)] == []


def test_publication_closes_uploads_and_does_not_cover_a_later_attempt(book, staff, student):
    staff.post("/staff/publish")
    assert student.upload(NOTEBOOK).status_code == 403
    book.students.extend("student-01", None, waive=True, who="ta-1", why="A second chance")
    student.upload(NOTEBOOK)
    book.attempts.record(book.attempts.counted("student-01"), GradedAttempt(scored(fit=3.21)), score_key="")
    assert "9.21" not in all_pages(student)
    assert "1 submission came in afterwards" in staff.read("/staff/publish")
    staff.post("/staff/publish")
    assert "9.21" in student.read("/me")


def test_a_grader_error_is_no_zero_spends_no_attempt_and_quotes_no_check(book, staff, student):
    configure(book, "limits: {attempts: 2}")
    hand_in(book, "student-01", Result(status="grader_error", reason="SECRET CHECK", max_score=12))
    staff.post("/staff/publish")
    assert "not a zero" in student.read("/me/feedback")
    assert "1 of 2 left" in student.read("/me")
    assert "SECRET CHECK" not in all_pages(student)
    assert "SECRET CHECK" in staff.read("/staff/student?id=student-01")


def test_the_download_is_the_release_and_a_fault_in_it_quotes_no_solution(tmp_path, book, student):
    line = "model = LinearRegression().fit(X_train, y_train)"
    course = make_course(tmp_path / "course", solution=SOLUTION.replace("How good is the line?", line))
    book.configure(book.assignment, Setup(source=course.root), score_key="")
    refused = student.get("/me/assignment.zip")
    assert refused.status_code == 503 and "LinearRegression" not in refused.text

    make_course(course.root)
    handout = zipfile.ZipFile(io.BytesIO(student.get("/me/assignment.zip").content))
    assert line.encode() not in handout.read("tiny/tiny.ipynb")
    assert "tiny/data/line.csv" in handout.namelist()
