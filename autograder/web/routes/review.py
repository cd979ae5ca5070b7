"""The review queue."""

from collections import Counter

from fastapi import Response

from autograder.model.counting import counted
from autograder.model.errors import AutograderError
from autograder.web.rendering import student_url
from autograder.web.request import SignedIn
from autograder.web.review import QUEUES, alike, decide, entries_of
from autograder.web.routing import PageRouter

router = PageRouter(prefix="/staff/review")


def _known(queue: str) -> str:
    return queue if queue in QUEUES else "review"


@router.get("")
def review_page(request: SignedIn, queue: str = "review") -> Response:
    entries = [entry for grade in request.grades() if not grade.shared for entry in entries_of(grade)]
    return request.page(
        "review.html",
        queues=QUEUES,
        queue=_known(queue),
        sizes=Counter(entry.queue for entry in entries),
        groups=alike(entry for entry in entries if entry.queue == _known(queue)),
    )


@router.post("")
def decide_cases(request: SignedIn) -> Response:
    keys, verdict = list(dict.fromkeys(request.texts("case"))), request.text("verdict")
    if not keys or verdict not in ("Upheld", "Dismissed"):
        raise AutograderError("Tick at least one student, then press Uphold or Dismiss.")
    decide(request.book, keys, upheld=verdict == "Upheld", who=request.who, why=request.text("why").strip())
    student = request.text("student")
    back = student_url(student) if student else f"/staff/review?queue={_known(request.text('queue'))}"
    return request.done(back, f"{verdict} {counted(len(keys), 'finding')}.")
