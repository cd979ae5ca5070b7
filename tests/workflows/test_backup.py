"""A backup that is made during use restores whole, and only unused evidence is ever deleted."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from autograder.gradebook.book import Gradebook
from autograder.gradebook.term import Term
from autograder.gradebook.upkeep import delete_unused_evidence, keeping_evidence
from autograder.model.errors import AutograderError
from autograder.workflows.term import add_roster, start_term
from tests.gradebook.test_stored_formats import TOTALS, totals, unpacked
from tests.support.classroom import cli, hand_in, read_rows, submission
from tests.support.course import make_course
from tests.support.term import DUE, ONE, add_book, lab, worth
from tests.support.web import Person, eventually, serving
from tests.web.test_server import all_graded, client


@pytest.fixture
def folder(tmp_path):
    return unpacked("version-1-served.zip", tmp_path / "term" / "tiny")


def test_a_term_is_copied_during_uploads_and_restored(folder, tmp_path):
    original, stop, begun = folder.parent, threading.Event(), threading.Event()
    add_book(original, lab(1))
    with Term.open(original) as term:
        add_roster(term, [ONE], who="ta-1")
        term.database.put("web_links", role="staff", person="ta-1", digest="x", made_at="")

        def upload():
            for number in count():
                hand_in(term.books["lab1"], ONE, worth(number / 1000), at=DUE)
                term.refresh()
                begun.set()
                if stop.wait(0.005):
                    return

        uploads = threading.Thread(target=upload)
        uploads.start()
        try:
            assert begun.wait(60)
            cli("backup", original, tmp_path / "copy")
        finally:
            stop.set()
            uploads.join()
    shutil.rmtree(original)
    (tmp_path / "copy").rename(original)
    assert totals(folder / "scores.csv") == TOTALS | {"501": ""}
    assert "Good." in (folder / "one/feedback.html").read_text()
    with Term.open(original) as term:
        attempts = term.books["lab1"].attempts
        assert all(
            attempts.notebook(attempt) for attempt in attempts.of(term.student_in(term.books["lab1"], "501"))
        )
        assert attempts.latest_id() and not term.books["tiny"].attempts.damage()
        assert term.database.rows("SELECT 1 FROM web_links WHERE digest = 'x'")
    cli("export", original, "--force")
    assert {row["student"]: row["tiny"] for row in read_rows(original / "totals.csv")} == TOTALS | {"501": ""}


@pytest.mark.slow
def test_a_copy_made_beside_the_server_has_every_receipt_and_is_served_in_its_place(tmp_path):
    course, original = make_course(tmp_path / "course"), tmp_path / "term"
    start_term(original, course)
    with Term.open(original) as term:
        add_roster(term, [ONE], who="ta-1")
    link = "/link/" + cli("links", original, "--student", "501").strip().rpartition("/")[2]
    notebooks = [submission(course, answer=f"Answer number {number}.") for number in range(4)]

    def hand_in_there(server, chosen):
        student = Person(client(server), link)
        assert all("Receipt" in student.upload(notebook, base="/a/tiny").text for notebook in chosen)

    with serving(original) as server, ThreadPoolExecutor() as pool:
        hand_in_there(server, notebooks[:2])
        meanwhile = pool.submit(hand_in_there, server, notebooks[2:])
        cli("backup", original, tmp_path / "copy")
        meanwhile.result()
    shutil.rmtree(original)
    (tmp_path / "copy").rename(original)
    with serving(original) as server, Gradebook.open(original / "tiny") as book:
        assert "Receipt" in Person(client(server), link).read("/a/tiny/me/attempts/2")
        eventually(lambda: all_graded(book))
        assert book.grade("501").total == 10 and not book.attempts.damage()
        assert all(attempt.status == "graded" for attempt in book.attempts.of("501"))


def test_one_assignment_is_copied_and_nothing_is_overwritten(folder, tmp_path):
    cli("backup", folder, tmp_path / "copy")
    assert totals(tmp_path / "copy/scores.csv") == TOTALS
    for place, message in [(tmp_path / "copy", "exists"), (folder / "copy", "inside")]:
        with pytest.raises(AutograderError, match=message):
            cli("backup", folder, place)


def test_damage_in_the_original_is_named(folder, tmp_path):
    shutil.rmtree(folder / ".store/evidence")
    assert "evidence of attempt 1 of 'one' is missing" in cli("backup", folder, tmp_path / "copy")


@pytest.mark.parametrize("lock", [Gradebook.grading_lock, keeping_evidence])
def test_unused_evidence_goes_but_not_beside_a_grader_or_a_backup(folder, lock):
    used = set((folder / ".store/evidence").iterdir())
    (folder / ".store/evidence/unused.zip").write_bytes(b"")
    with Gradebook.open(folder) as book:
        with lock(book):
            assert delete_unused_evidence(book) == 0
        assert delete_unused_evidence(book) == 1
    assert set((folder / ".store/evidence").iterdir()) == used
