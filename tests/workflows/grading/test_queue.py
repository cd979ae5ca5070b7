"""A server keeps a grader open between uploads, for as long as the course is the same."""

import os

import psutil
import pytest

from autograder.gradebook.book import Gradebook, Setup
from autograder.intake.identity import Identity
from autograder.workflows.grading import background
from tests.support.classroom import submission
from tests.support.course import CHECKS, make_course
from tests.support.web import eventually, new_site


def parents():
    processes = psutil.process_iter(["ppid", "cmdline"])
    own = (process for process in processes if process.info["ppid"] == os.getpid())
    return {process.pid for process in own if "execute.linux.parent" in str(process.info["cmdline"])}


@pytest.mark.slow
def test_uploads_share_a_parent_until_the_course_changes_or_nobody_comes(tmp_path, monkeypatch):
    course, others = make_course(tmp_path / "course"), parents()
    with Gradebook.create(tmp_path / "out", course.assignment("tiny"), Setup(source=course.root)) as book:
        book.students.add_to_roster([Identity("student-01")], who="test")
        site = new_site(book)
        queue = site.assignments["tiny"].queue

        def upload(answer):
            book.attempts.add("student-01", "tiny.ipynb", submission(course, ("0.25", "0.5"), answer=answer))
            queue.wake()
            eventually(lambda: not book.attempts.pending())
            return book.grade("student-01").total

        site.grader.start()
        try:
            queue.expect_upload()
            eventually(lambda: queue.is_ready)
            (parent,) = parents() - others
            assert upload("First.") == upload("Second.") == 6
            assert parents() - others == {parent}

            make_course(course.root, checks=CHECKS.replace("== (30, 10)", "in [(30, 10), (20, 20)]"))
            assert upload("Third.") == 10
            assert parent not in parents()

            monkeypatch.setattr(background, "READY_SECONDS", 0)
            eventually(lambda: parents() == others)
        finally:
            site.grader.stop()
