"""Marking a written task. Addresses name an attempt and not a student, so that names can stay hidden."""

from collections import Counter
from dataclasses import dataclass, replace
from http import HTTPStatus
from typing import Annotated

from fastapi import HTTPException, Path, Query, Response
from fastapi.responses import RedirectResponse

from autograder.course.config import Task
from autograder.gradebook.database import Conflict
from autograder.gradebook.grade import StudentGrade
from autograder.model.errors import AutograderError
from autograder.web import marking
from autograder.web.records import group_members
from autograder.web.request import PageRequest, SignedIn
from autograder.web.routing import PageRouter
from autograder.web.stamps import require_unchanged, stamp

router = PageRouter(prefix="/staff/mark")
AttemptId = Annotated[int, Path(ge=0, lt=2**63)]


@dataclass(frozen=True)
class MarkForm:
    """What the form holds: the saved mark, or what the marker entered if that could not be saved."""

    items: list[str]
    adjustment: str
    comment: str
    seen: str
    """The stamp of the mark that the marker was last shown."""
    answer: str
    """The key of the answer that they were last shown."""


def _written(request: PageRequest, task_id: str) -> Task:
    for task in request.book.assignment.tasks:
        if task.id == task_id and task.written:
            return task
    raise HTTPException(HTTPStatus.NOT_FOUND, f"There is no written task {task_id}.")


def _queue(request: PageRequest, task: str) -> marking.AnswerQueue:
    return marking.answer_queue(request.grades(), task, request.user.hide_names)


def _address(task: str, grade: StudentGrade) -> str:
    return f"/staff/mark/{task}/{grade.student.counted}"


@router.get("")
def tasks(request: SignedIn) -> Response:
    written = [task for task in request.book.assignment.tasks if task.written]
    queues = [(task, _queue(request, task.id)) for task in written]
    return request.page("marking_tasks.html", queues=queues)


@router.get("/{task}")
def next_unmarked(
    task: str, request: SignedIn, after: Annotated[int | None, Query(ge=0, lt=2**63)] = None
) -> Response:
    last = None if after is None else request.book.attempts.get(after).student
    following = request.served.presence.take_next(
        request.who, _queue(request, _written(request, task).id), last
    )
    address = _address(task, following) if following else "/staff/mark"
    return RedirectResponse(request.base + address, HTTPStatus.SEE_OTHER)


@router.get("/{task}/{attempt}")
def answer(task: str, attempt: AttemptId, request: SignedIn) -> Response:
    return _answer_page(request, _written(request, task), request.book.attempts.get(attempt).student)


@router.post("/{task}/{attempt}")
def save(task: str, attempt: AttemptId, request: SignedIn) -> Response:
    declared, student = _written(request, task), request.book.attempts.get(attempt).student
    entered = MarkForm(
        request.texts("item"),
        request.text("adjustment"),
        request.text("comment").strip(),
        request.text("seen"),
        request.text("answer"),
    )
    try:
        changed = _save(request, task, student, entered)
    except Conflict:
        return _answer_page(request, declared, student, HTTPStatus.CONFLICT, entered)
    except AutograderError as error:
        return _answer_page(request, declared, student, HTTPStatus.BAD_REQUEST, entered, str(error))
    said = "Saved." if changed else "The mark stays as it was."
    where = f" in section {request.section}" if request.section else ""
    finished = "" if _queue(request, task).unmarked else f" Task {task} is all marked{where}."
    return request.done(f"/staff/mark/{task}?after={attempt}", said + finished)


def _save(request: PageRequest, task: str, student: str, entered: MarkForm) -> bool:
    book = request.book
    with book.transaction():
        require_unchanged(entered.seen, stamp(book.marks.get(student, task)), "The mark")
        adjustment = request.number("adjustment")
        if not entered.items and adjustment is None:
            # Otherwise one Enter too many would give the next student a zero.
            raise AutograderError("Tick a rubric item, or enter the points. For no points, enter 0.")
        if request.text("reuse"):
            book.comments.add(task, entered.comment, who=request.who)
        ids = {str(item.id): item.id for item in book.rubric.items(task)}
        return book.marks.set(
            student,
            task,
            items=[ids.get(item, 0) for item in entered.items],
            adjustment=adjustment or 0,
            comment=entered.comment,
            answer=entered.answer,
            who=request.who,
        )


def _saved_form(grade: StudentGrade, task: str) -> MarkForm:
    mark = grade.marks.get(task)
    empty = MarkForm([], "", "", stamp(mark), grade.answer_keys.get(task, ""))
    if mark is None:
        return empty
    shown = mark.adjustment is not None and (mark.adjustment or not mark.items)
    adjustment = f"{mark.adjustment:.12g}" if shown else ""
    return replace(empty, items=list(map(str, mark.items)), adjustment=adjustment, comment=mark.comment)


def _answer_page(
    request: PageRequest,
    task: Task,
    student: str,
    code: int = HTTPStatus.OK,
    entered: MarkForm | None = None,
    fault: str = "",
) -> Response:
    queue = everyone = marking.answer_queue(
        request.term.grades(request.book), task.id, request.user.hide_names
    )
    if request.section and (own := _queue(request, task.id)).position(student) is not None:
        queue = own
    if (position := queue.position(student)) is None:
        text = f"This student has no graded answer to task {task.id} now. They may have just handed in again."
        raise HTTPException(HTTPStatus.CONFLICT if entered else HTTPStatus.NOT_FOUND, text)
    grade = queue.grades[position]
    mark, evidence = grade.marks.get(task.id), request.book.attempts.evidence(grade.attempt)
    saved = _saved_form(grade, task.id)
    if entered and code == HTTPStatus.CONFLICT:
        # Only the page that shows the other mark renews the stamp.
        entered = replace(entered, seen=saved.seen, answer=saved.answer)
    request.served.presence.enter(request.who, task.id, student)
    return request.page(
        "marking.html",
        code,
        task=task,
        grade=grade,
        members=group_members(request.book, student),
        mark=mark,
        entered=entered or saved,
        conflict=code == HTTPStatus.CONFLICT,
        fault=fault,
        sent_subject=request.text("subject"),
        position=position,
        queue=queue,
        addresses=[
            _address(task.id, queue.grades[(position + step) % len(queue.grades)]) for step in (-1, 0, 1)
        ],
        rival=request.served.presence.others(request.who, task.id).get(student),
        items=request.book.rubric.items(task.id),
        holders=Counter(
            item for one in everyone.grades if task.id in one.marks for item in one.marks[task.id].items
        ),
        comments=request.book.comments.of(task.id),
        cells=evidence.log.cells if evidence else [],
        numbers=marking.own_numbers(evidence) if evidence else {},
    )
