"""Times `autograder serve` on a whole term, and kills it just before a deadline: python -m benchmarks.term

The server is the real command, on loopback. A page is timed from its request until its last byte, one at a
time, and a mark is saved before each round of pages. Then students upload in the minute before a deadline,
while the server grades. Half way through them it gets SIGKILL and is started again. A student who gets no
answer tries again each second.

It exits with 1 if a target is missed: each page within 300 ms at the 95th percentile, and for each upload
a receipt that is on time and a stored file with the same bytes.
"""

import argparse
import hashlib
import random
import statistics
import sys
import tempfile
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import httpx

from autograder.gradebook.access import Access
from autograder.gradebook.book import Gradebook
from autograder.gradebook.term import Term
from benchmarks.classes import write_class
from benchmarks.term_data import move_deadline, write_course, write_term
from tests.support.web import Person, Server, eventually, fields, serving

MOST_MILLISECONDS = 300
NOTEBOOK_BYTES = 300_000
"""About the size of one that is saved with its figures."""
LEAD_SECONDS = 15
"""Between moving the deadline and the start of its last minute, for the server to read the course."""
LAST_UPLOAD_SECONDS = 1


class Receipt(NamedTuple):
    page: str
    seconds: float
    tries: int


def signed_in(server: Server, link: str) -> Person:
    client = httpx.Client(
        base_url=server.url, follow_redirects=True, timeout=120, trust_env=False, verify=False
    )
    return Person(client, link)


def time_pages(staff: Person, visitors: dict[str, Person], labs: list[str]) -> dict[str, list[float]]:
    """A round for each visitor. The milliseconds of each load, by page."""
    times: dict[str, list[float]] = defaultdict(list)
    *published, marking, open_lab = (f"/a/{lab}" for lab in labs)
    for number, (student, visitor) in enumerate(visitors.items()):
        past = published[number % len(published)]
        answer = staff.get(f"{marking}/staff/mark/7")
        form = fields(answer.text, answer.url.path) | {"adjustment": "1"}
        started = time.perf_counter()
        staff.post(answer.url.path, **form).raise_for_status()
        times["Staff: save a mark and get the next answer"].append(1000 * (time.perf_counter() - started))
        for page, person, address in [
            ("Staff: what needs a person", staff, "/staff"),
            ("Staff: totals", staff, "/staff/totals"),
            ("Staff: people", staff, "/staff/people"),
            ("Staff: class", staff, f"{past}/staff"),
            ("Staff: a student", staff, f"{past}/staff/student?id={student}"),
            ("Staff: review", staff, f"{past}/staff/review"),
            ("Staff: regrade requests", staff, f"{past}/staff/requests"),
            ("Staff: publish", staff, f"{past}/staff/publish"),
            ("Staff: history", staff, f"{past}/staff/history"),
            ("Student: home", visitor, "/me"),
            ("Student: hand in", visitor, f"{open_lab}/me"),
            ("Student: feedback", visitor, f"{past}/me/feedback"),
        ]:
            started = time.perf_counter()
            person.get(address).raise_for_status()
            times[page].append(1000 * (time.perf_counter() - started))
    return times


def report_pages(times: dict[str, list[float]]) -> bool:
    print("\n| Page | Median | 95th percentile | Slowest |\n|---|---|---|---|")
    worst, everything = 0.0, list(chain(*times.values()))
    for page, loads in (times | {"All": everything}).items():
        high = statistics.quantiles(loads, n=20, method="inclusive")[-1]
        print(f"| {page} | {statistics.median(loads):.0f} ms | {high:.0f} ms | {max(loads):.0f} ms |")
        worst = max(worst, high)
    return _verdict(f"Each page within {MOST_MILLISECONDS} ms", worst <= MOST_MILLISECONDS)


def hand_in(student: Person, lab: str, notebook: bytes, at: datetime, begun: threading.Semaphore) -> Receipt:
    time.sleep(max((at - datetime.now(UTC)).total_seconds(), 0))
    begun.release()
    started = time.perf_counter()
    for tries in range(1, 120):
        with suppress(httpx.TransportError):
            page = student.upload(notebook, f"{lab}.ipynb", f"/a/{lab}").text
            return Receipt(page, time.perf_counter() - started, tries)
        time.sleep(1)
    return Receipt("", time.perf_counter() - started, tries)


def rush(
    server: Server, book: Gradebook, students: dict[str, Person], notebooks: dict[str, bytes], due: datetime
) -> dict[str, Receipt]:
    """The uploads grow denser towards the deadline. It returns once the new server has graded one."""
    dice, begun = random.Random(0), threading.Semaphore(0)
    with ThreadPoolExecutor(len(students)) as pool:
        uploads = {}
        for name, student in students.items():
            at = due - timedelta(seconds=dice.triangular(LAST_UPLOAD_SECONDS, 60, LAST_UPLOAD_SECONDS))
            uploads[name] = pool.submit(hand_in, student, book.assignment.id, notebooks[name], at, begun)
        for _ in range(len(students) // 2):
            begun.acquire()
        server.process.kill()
        server.process.wait()
        killed, graded = time.perf_counter(), book.attempts.progress()["graded"]
        with serving(book.folder.parent, "--port", server.url.rpartition(":")[2]):
            print(f"\nThe server was back {time.perf_counter() - killed:.1f} s after SIGKILL.")
            receipts = {name: upload.result() for name, upload in uploads.items()}
            eventually(lambda: book.attempts.progress()["graded"] > graded)
    return receipts


def report_rush(book: Gradebook, notebooks: dict[str, bytes], receipts: dict[str, Receipt]) -> bool:
    on_time = stored = 0
    for student, notebook in notebooks.items():
        page = receipts[student].page
        on_time += hashlib.sha256(notebook).hexdigest() in page and "On time" in page
        stored += list(map(book.attempts.notebook, book.attempts.of(student))) == [notebook]
    waits = [receipt.seconds for receipt in receipts.values()]
    print(
        f"Of {len(notebooks)} uploads, {on_time} got a receipt on time and {stored} are stored, once each.",
        f"{sum(receipt.tries > 1 for receipt in receipts.values())} had to be sent again.",
        f"A receipt took {statistics.median(waits):.2f} s at the median, and {max(waits):.1f} s at most.",
    )
    return _verdict("All on time and none lost", on_time == stored == len(notebooks))


def _verdict(target: str, met: bool) -> bool:
    print(f"\n{target}: {'met' if met else 'missed'}.", flush=True)
    return met


def measure(scratch: Path, options: argparse.Namespace) -> bool:
    students = [f"student-{number:04}" for number in range(options.students)]
    visitors, uploaders = students[::2][: options.loads], students[: options.uploads]
    course = write_course(scratch / "course", options.labs, datetime.now(UTC) + timedelta(days=1))
    labs = [assignment.id for assignment in course.config.assignments]
    (first,) = write_class(course, labs[0], scratch / "first", 1)
    write_term(scratch / "term", course, students, visitors, first.read_bytes())
    paths = write_class(course, labs[-1], scratch / "last", len(uploaders))
    notebooks = {path.stem: path.read_bytes().ljust(NOTEBOOK_BYTES) for path in paths}

    with Term.open(scratch / "term") as term, serving(term.folder) as server:
        access, book = Access(term), term.book(labs[-1])
        people = {
            student: signed_in(server, f"/link/{access.issue('student', student, who='benchmark')}")
            for student in {*visitors, *uploaders}
        }
        print(f"{len(labs)} assignments, {len(students)} students, {len(visitors)} loads of each page.")
        staff = signed_in(server, server.staff_link)
        quick = report_pages(time_pages(staff, {one: people[one] for one in visitors}, labs))

        due = (datetime.now(UTC) + timedelta(seconds=LEAD_SECONDS + 60)).replace(microsecond=0)
        move_deadline(course.root, due)
        receipts = rush(server, book, {one: people[one] for one in uploaders}, notebooks, due)
        assert book.assignment.deadline and book.assignment.deadline.due == due
        return report_rush(book, notebooks, receipts) and quick


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labs", type=int, default=8, help="at least 3")
    parser.add_argument("--students", type=int, default=500)
    parser.add_argument("--loads", type=int, default=30, help="of each page")
    parser.add_argument("--uploads", type=int, default=200)
    with tempfile.TemporaryDirectory() as scratch:
        met = measure(Path(scratch), parser.parse_args())
    sys.exit(not met)


if __name__ == "__main__":
    main()
