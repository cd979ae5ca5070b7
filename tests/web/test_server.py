"""`autograder serve` as a process."""

import hashlib
import random
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from autograder.gradebook.book import Setup
from autograder.intake.identity import Identity
from autograder.model.errors import AutograderError
from tests.support.classroom import cli, read_rows, submission
from tests.support.course import CHECKS, make_course
from tests.support.web import Person, eventually, new_site, serving


def enrol(book, count):
    """Each student's link, by id."""
    students = [f"student-{number:03}" for number in range(count)]
    book.students.add_to_roster(list(map(Identity, students)), who="test")
    access = new_site(book).access
    return {student: f"/link/{access.issue('student', student, who='test')}" for student in students}


def client(server):
    # No certificates are needed on loopback, and loading them for each of 200 clients is slow.
    return httpx.Client(
        base_url=server.url, follow_redirects=True, timeout=120, trust_env=False, verify=False
    )


def all_graded(book):
    return not book.attempts.progress()["pending"]


def test_a_port_in_use_is_named(book):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(AutograderError, match="Try --port"):
        cli("serve", book.folder, "--port", taken.getsockname()[1])


def test_an_upload_with_a_receipt_survives_a_crash_and_no_secret_is_logged(course, book):
    (link,) = enrol(book, 1).values()
    with serving(book.folder) as server:
        assert server.url.startswith("http://127.0.0.1:")
        student = Person(client(server), link)
        with book.grading_lock():
            assert "Receipt" in student.upload(submission(course)).text
            server.process.kill()
            assert link.removeprefix("/link/") not in server.process.stdout.read()
    assert not all_graded(book)

    with serving(book.folder) as restarted:
        eventually(lambda: all_graded(book))
        student.client.base_url = restarted.url
        assert "Features and targets have as many rows" in student.read("/me/attempts/1")
        assert client(restarted).get(server.staff_link.removeprefix(server.url)).status_code == 403
    assert restarted.process.returncode == 0
    assert read_rows(book.folder / "scores.csv")[0]["total"] == "10"


@pytest.mark.slow
def test_stopping_the_server_costs_a_running_notebook_nothing(course, book):
    (student,) = enrol(book, 1)
    book.attempts.add(student, "tiny.ipynb", submission(course))
    book.attempts.add(student, "tiny.ipynb", submission(course, ("error =", "while True: pass\nerror =")))
    with serving(book.folder, "--workers", "2"):
        eventually(lambda: book.attempts.progress()["graded"])
    assert [attempt.status for attempt in book.attempts.of(student)] == ["graded", "pending"]


@pytest.mark.slow
def test_changed_checks_wait_for_a_regrade_and_a_broken_course_loses_no_upload(course, book):
    first, second = enrol(book, 2)
    site = new_site(book)
    worker, queue = site.grader, site.assignments["tiny"].queue
    worker.start()
    try:
        book.attempts.add(first, "tiny.ipynb", submission(course, ("0.25", "0.5")))
        eventually(lambda: all_graded(book))
        before = book.grade(first).total

        lenient = CHECKS.replace("== (30, 10)", "in [(30, 10), (20, 20)]")
        make_course(course.root, checks=lenient)
        book.attempts.add(second, "tiny.ipynb", submission(course))
        eventually(lambda: all_graded(book))
        assert book.grade(first).total == before

        make_course(course.root, checks=CHECKS.replace("(30, 10)", "(1, 1)"))
        book.attempts.add(second, "tiny.ipynb", submission(course, answer="Another answer."))
        eventually(lambda: "solution" in queue.problem)
        assert book.grade(second).status == "pending"

        make_course(course.root, checks=lenient)
        queue.regrade()
        eventually(lambda: all_graded(book) and not book.attempts.outstanding())
        assert (book.grade(first).total, book.grade(second).total) == (before + 4, 10)
    finally:
        worker.stop()


@pytest.mark.slow
def test_a_sandbox_turned_off_for_grade_is_on_for_uploads(tmp_path, course, book):
    (student,) = enrol(book, 1)
    book.configure(book.assignment, Setup(source=course.root, sandbox="none"), score_key="")
    outside = tmp_path / "written-by-the-notebook"
    book.attempts.add(
        student, "tiny.ipynb", submission(course, ("error =", f"open({str(outside)!r}, 'w')\nerror ="))
    )
    with serving(book.folder):
        eventually(lambda: all_graded(book))
    assert book.grade(student).result.tasks[2].error.name == "PermissionError"
    assert not outside.exists()


@pytest.mark.slow
def test_200_students_upload_within_a_minute_and_none_is_lost(course, book):
    """They start within 20 s, half of them at the same instant, while the server grades."""
    links, template, dice = enrol(book, 200), submission(course, answer="WHO"), random.Random(0)
    notebooks = {student: template.replace(b"WHO", student.encode()).ljust(300_000) for student in links}
    delays = {student: dice.choice([dice.uniform(0, 20), 20]) for student in links}

    def hand_in(student):
        time.sleep(delays[student])
        with client(server) as connection:
            return Person(connection, links[student]).upload(notebooks[student]).text

    with serving(book.folder) as server, ThreadPoolExecutor(len(links)) as pool:
        receipts = dict(zip(links, pool.map(hand_in, links), strict=True))
        eventually(lambda: all_graded(book))
    for student, notebook in notebooks.items():
        (attempt,) = book.attempts.of(student)
        assert hashlib.sha256(notebook).hexdigest() in receipts[student]
        assert book.attempts.notebook(attempt) == notebook
        assert book.attempts.result(attempt).tasks[3].answer.text == student
    assert {row["total"] for row in read_rows(book.folder / "scores.csv")} == {"10"}
