"""Marking a written task. Addresses name an attempt and not a student, so that names can stay hidden."""

from dataclasses import dataclass
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Response
from fastapi.responses import RedirectResponse

from autograder.course.config import Task
from autograder.gradebook.database import Conflict
from autograder.gradebook.grade import StudentGrade
from autograder.model.errors import AutograderError
from autograder.web import marking
from autograder.web.request import PageRequest, SignedIn
from autograder.web.stamps import require_unchanged, stamp

router = APIRouter(prefix="/staff/mark")
AttemptId = Annotated[int, Path(ge=0, lt=2**63)]


@dataclass(frozen=True)
class MarkForm:
    """What the form holds: the saved mark, or what the marker entered if that could not be saved."""

    items: list[str]
    adjustment: str
    comment: str


def _written(request: PageRequest, task_id: str) -> Task:
    for task in request.book.assignment.tasks:
        if task.id == task_id and task.written:
            return task
    raise HTTPException(HTTPStatus.NOT_FOUND, f"There is no written task {task_id}.")


def _queue(request: PageRequest, task: str) -> marking.AnswerQueue:
    return marking.answer_queue(request.site.cache.grades(), task, request.user.hide_names)


def _address(task: str, grade: StudentGrade) -> str:
    return f"/staff/mark/{task}/{grade.student.counted}"


def _next_address(request: PageRequest, task: str, after: str | None) -> str:
    queue = _queue(request, task)
    following = queue.next_unmarked(after, taken=list(request.site.presence.others(request.who, task)))
    return _address(task, following) if following else "/staff/mark"


@router.get("")
def tasks(request: SignedIn) -> Response:
    written = [task for task in request.book.assignment.tasks if task.written]
    queues = [(task, _queue(request, task.id)) for task in written]
    return request.page("marking_tasks.html", queues=queues)


@router.post("/names")
def names(request: SignedIn) -> Response:
    request.site.access.hide_names(request.user, not request.user.hide_names)
    return _back(request)


@router.get("/{task}")
def first_unmarked(task: str, request: SignedIn) -> Response:
    return RedirectResponse(_next_address(request, _written(request, task).id, None), HTTPStatus.SEE_OTHER)


@router.post("/{task}/rubric")
def change_rubric(task: str, request: SignedIn) -> Response:
    rubric, points = request.book.rubric, request.number("points")
    if points is None:
        raise AutograderError("Give the item's points.")
    if not request.text("item"):
        rubric.add(_written(request, task).id, request.text("text").strip(), points, who=request.who)
        return _back(request, "Added the item.")
    with request.book.transaction():
        item = next((item for item in rubric.items(task) if str(item.id) == request.text("item")), None)
        if item is None:
            raise Conflict("That rubric item is gone. Load the page again.")
        require_unchanged(request.text("seen"), stamp(item), "That rubric item")
        rubric.set_points(item.id, points, who=request.who)
    return _back(request, "Changed the item's points for everyone who has it.")


@router.post("/{task}/comments/{comment}/remove")
def remove_comment(task: str, comment: int, request: SignedIn) -> Response:
    request.book.comments.remove(task, comment, who=request.who)
    return _back(request, "Removed the reusable comment. Marks that used it keep it.")


def _back(request: PageRequest, flash: str = "") -> Response:
    back = request.text("back")
    return request.done(back if back.startswith("/staff/mark") else "/staff/mark", flash)


@router.get("/{task}/{attempt}")
def answer(task: str, attempt: AttemptId, request: SignedIn) -> Response:
    return _answer_page(request, _written(request, task), request.book.attempts.get(attempt).student)


@router.post("/{task}/{attempt}")
def save_mark(task: str, attempt: AttemptId, request: SignedIn) -> Response:
    declared, student = _written(request, task), request.book.attempts.get(attempt).student
    entered = MarkForm(request.texts("item"), request.text("adjustment"), request.text("comment").strip())
    try:
        _save(request, task, student, entered)
    except Conflict:
        return _answer_page(request, declared, student, HTTPStatus.CONFLICT, entered)
    except AutograderError as error:
        return _answer_page(request, declared, student, HTTPStatus.BAD_REQUEST, entered, str(error))
    following = _next_address(request, task, student)
    return request.done(
        following, "Saved." if following != "/staff/mark" else f"Saved. Task {task} is all marked."
    )


def _save(request: PageRequest, task: str, student: str, entered: MarkForm) -> None:
    adjustment = request.number("adjustment")
    if not entered.items and adjustment is None:
        # Otherwise one Enter too many would give the next student a zero.
        raise AutograderError("Tick a rubric item, or enter the points. For no points, enter 0.")
    known = {str(item.id): item.id for item in request.book.rubric.items(task)}
    if not known.keys() >= set(entered.items):
        raise AutograderError("A rubric item that you ticked has been removed.")
    with request.book.transaction():
        mark = request.book.marks.get(student, task)
        require_unchanged(request.text("seen"), stamp(mark), "The mark")
        request.book.marks.set(
            student,
            task,
            items=[known[item] for item in entered.items],
            adjustment=adjustment or 0,
            comment=entered.comment,
            revision=mark.revision if mark else 0,
            answer=request.text("answer"),
            who=request.who,
        )
        if request.text("reuse"):
            request.book.comments.add(task, entered.comment, who=request.who)


def _answer_page(
    request: PageRequest,
    task: Task,
    student: str,
    code: int = HTTPStatus.OK,
    entered: MarkForm | None = None,
    fault: str = "",
) -> Response:
    queue = _queue(request, task.id)
    if (position := queue.position(student)) is None:
        kept = f" Your comment was: {entered.comment}" if entered and entered.comment else ""
        text = f"This student has no graded answer to task {task.id} now. They may have just handed in again."
        raise HTTPException(HTTPStatus.CONFLICT if entered else HTTPStatus.NOT_FOUND, text + kept)
    grade = queue.grades[position]
    mark, evidence = grade.marks.get(task.id), request.book.attempts.evidence(grade.attempt)
    if entered is None and mark:
        shown = mark.adjustment is not None and (mark.adjustment or not mark.items)
        entered = MarkForm(list(map(str, mark.items)), f"{mark.adjustment:g}" if shown else "", mark.comment)
    request.site.presence.enter(request.who, task.id, student)
    return request.page(
        "marking.html",
        code,
        task=task,
        grade=grade,
        mark=mark,
        entered=entered or MarkForm([], "", ""),
        conflict=code == HTTPStatus.CONFLICT,
        fault=fault,
        position=position,
        queue=queue,
        addresses=[
            _address(task.id, queue.grades[(position + step) % len(queue.grades)]) for step in (-1, 0, 1)
        ],
        rival=request.site.presence.others(request.who, task.id).get(student),
        items=request.book.rubric.items(task.id),
        comments=request.book.comments.of(task.id),
        cells=evidence.log.cells if evidence else [],
        numbers=marking.own_numbers(evidence) if evidence else {},
    )
