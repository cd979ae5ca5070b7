"""Times uploads to `autograder serve`, from sending the file until the page holds its result."""

import os
import time
from collections.abc import Sequence
from pathlib import Path
from unittest import mock

import httpx

from autograder.gradebook.access import Access
from autograder.gradebook.term import Term
from autograder.intake.identity import Identity
from benchmarks.timing import Workspace
from tests.support.web import Person, serving

POLL_SECONDS = 0.25
"""As often as the receipt asks in a browser."""
CHOOSING_SECONDS = 5
"""Between opening the page and sending the file."""


def time_uploads(workspace: Workspace, notebooks: Sequence[Path]) -> list[float]:
    """The server starts afresh, and each notebook comes from another student."""
    with Term.open(workspace.out) as term:
        students = [f"uploader-{number}" for number in range(len(notebooks))]
        term.books[workspace.lab].students.add_to_roster(list(map(Identity, students)), who="benchmark")
        links = [f"/link/{Access(term).issue('student', student, who='benchmark')}" for student in students]
    with (
        mock.patch.dict(os.environ, workspace.variables),
        serving(workspace.out, "--workers", str(workspace.workers)) as server,
    ):
        seconds = [_upload(server.url, link, path) for link, path in zip(links, notebooks, strict=True)]
    workspace.check(len(notebooks))
    return seconds


def _upload(url: str, link: str, notebook: Path) -> float:
    with httpx.Client(base_url=url, follow_redirects=True, timeout=300, trust_env=False) as client:
        student = Person(client, link)
        time.sleep(CHOOSING_SECONDS)
        started = time.perf_counter()
        page = student.upload(notebook.read_bytes(), notebook.name).raise_for_status()
        state = client.get("/me/progress").json()
        while "Waiting to run" in page.text:
            time.sleep(POLL_SECONDS)
            if (now := client.get("/me/progress").json()) != state:
                state, page = now, client.get(page.url)
        return time.perf_counter() - started
