"""The review queue."""

from collections import Counter

from fastapi import APIRouter, Response

from autograder.model.counting import counted
from autograder.model.errors import AutograderError
from autograder.web.rendering import student_url
from autograder.web.review import QUEUES, alike, cases_of, decide
from autograder.web.visit import Admitted

router = APIRouter(prefix="/staff/review")


def _known(queue: str) -> str:
    return queue if queue in QUEUES else "review"


@router.get("")
def review_page(visit: Admitted, queue: str = "review") -> Response:
    cases = [case for grade in visit.site.roll.grades() for case in cases_of(grade)]
    return visit.page(
        "review.html",
        queues=QUEUES,
        queue=_known(queue),
        sizes=Counter(case.queue for case in cases),
        groups=alike(case for case in cases if case.queue == _known(queue)),
    )


@router.post("")
def decide_cases(visit: Admitted) -> Response:
    keys, verdict = list(dict.fromkeys(visit.texts("case"))), visit.text("verdict")
    if not keys or verdict not in ("Upheld", "Dismissed"):
        raise AutograderError("Tick at least one student, then press Uphold or Dismiss.")
    decide(visit.book, keys, upheld=verdict == "Upheld", who=visit.who, why=visit.text("why").strip())
    student = visit.text("student")
    back = student_url(student) if student else f"/staff/review?queue={_known(visit.text('queue'))}"
    return visit.done(back, f"{verdict} {counted(len(keys), 'finding')}.")
