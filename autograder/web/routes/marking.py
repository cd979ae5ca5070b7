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
from autograder.web.stamps import require_unchanged, stamp
from autograder.web.visit import Admitted, Visit

router = APIRouter(prefix="/staff/mark")
AttemptId = Annotated[int, Path(ge=0, lt=2**63)]


@dataclass(frozen=True)
class Draft:
    """What the form holds: the saved mark, or what the marker entered if that could not be saved."""

    items: list[str]
    adjustment: str
    comment: str


def _written(visit: Visit, task_id: str) -> Task:
    for task in visit.book.assignment.tasks:
        if task.id == task_id and task.written:
            return task
    raise HTTPException(HTTPStatus.NOT_FOUND, f"There is no written task {task_id}.")


def _pile(visit: Visit, task: str) -> marking.Pile:
    return marking.pile_of(visit.site.roll.grades(), task, visit.visitor.hide_names)


def _address(task: str, grade: StudentGrade) -> str:
    return f"/staff/mark/{task}/{grade.student.counted}"


def _next_address(visit: Visit, task: str, after: str | None) -> str:
    pile = _pile(visit, task)
    following = pile.next_unmarked(after, taken=list(visit.site.presence.others(visit.who, task)))
    return _address(task, following) if following else "/staff/mark"


@router.get("")
def tasks(visit: Admitted) -> Response:
    written = [task for task in visit.book.assignment.tasks if task.written]
    piles = [(task, _pile(visit, task.id)) for task in written]
    return visit.page("marking_tasks.html", piles=piles)


@router.post("/names")
def names(visit: Admitted) -> Response:
    visit.site.access.hide_names(visit.visitor, not visit.visitor.hide_names)
    return _back(visit)


@router.get("/{task}")
def first_unmarked(task: str, visit: Admitted) -> Response:
    return RedirectResponse(_next_address(visit, _written(visit, task).id, None), HTTPStatus.SEE_OTHER)


@router.post("/{task}/rubric")
def change_rubric(task: str, visit: Admitted) -> Response:
    rubric, points = visit.book.rubric, visit.number("points")
    if points is None:
        raise AutograderError("Give the item's points.")
    if not visit.text("item"):
        rubric.add(_written(visit, task).id, visit.text("text").strip(), points, who=visit.who)
        return _back(visit, "Added the item.")
    with visit.book.transaction():
        item = next((item for item in rubric.items(task) if str(item.id) == visit.text("item")), None)
        if item is None:
            raise Conflict("That rubric item is gone. Load the page again.")
        require_unchanged(visit.text("seen"), stamp(item), "That rubric item")
        rubric.set_points(item.id, points, who=visit.who)
    return _back(visit, "Changed the item's points for everyone who has it.")


@router.post("/{task}/comments/{comment}/remove")
def remove_comment(task: str, comment: int, visit: Admitted) -> Response:
    marking.forget_comment(visit.book, task, comment, who=visit.who)
    return _back(visit, "Removed the reusable comment. Marks that used it keep it.")


def _back(visit: Visit, flash: str = "") -> Response:
    back = visit.text("back")
    return visit.done(back if back.startswith("/staff/mark") else "/staff/mark", flash)


@router.get("/{task}/{attempt}")
def answer(task: str, attempt: AttemptId, visit: Admitted) -> Response:
    return _answer_page(visit, _written(visit, task), visit.book.attempts.get(attempt).student)


@router.post("/{task}/{attempt}")
def save_mark(task: str, attempt: AttemptId, visit: Admitted) -> Response:
    declared, student = _written(visit, task), visit.book.attempts.get(attempt).student
    draft = Draft(visit.texts("item"), visit.text("adjustment"), visit.text("comment").strip())
    try:
        _save(visit, task, student, draft)
    except Conflict:
        return _answer_page(visit, declared, student, HTTPStatus.CONFLICT, draft)
    except AutograderError as error:
        return _answer_page(visit, declared, student, HTTPStatus.BAD_REQUEST, draft, str(error))
    following = _next_address(visit, task, student)
    return visit.done(
        following, "Saved." if following != "/staff/mark" else f"Saved. Task {task} is all marked."
    )


def _save(visit: Visit, task: str, student: str, draft: Draft) -> None:
    adjustment = visit.number("adjustment")
    if not draft.items and adjustment is None:
        # Otherwise one Enter too many would give the next student a zero.
        raise AutograderError("Tick a rubric item, or enter the points. For no points, enter 0.")
    known = {str(item.id): item.id for item in visit.book.rubric.items(task)}
    if not known.keys() >= set(draft.items):
        raise AutograderError("A rubric item that you ticked has been removed.")
    with visit.book.transaction():
        mark = visit.book.marks.get(student, task)
        require_unchanged(visit.text("seen"), stamp(mark), "The mark")
        visit.book.marks.set(
            student,
            task,
            items=[known[item] for item in draft.items],
            adjustment=adjustment or 0,
            comment=draft.comment,
            revision=mark.revision if mark else 0,
            answer=visit.text("answer"),
            who=visit.who,
        )
        if visit.text("reuse"):
            marking.save_comment(visit.book, task, draft.comment, who=visit.who)


def _answer_page(
    visit: Visit,
    task: Task,
    student: str,
    code: int = HTTPStatus.OK,
    draft: Draft | None = None,
    fault: str = "",
) -> Response:
    pile = _pile(visit, task.id)
    if (position := pile.position(student)) is None:
        kept = f" Your comment was: {draft.comment}" if draft and draft.comment else ""
        text = f"This student has no graded answer to task {task.id} now. They may have just handed in again."
        raise HTTPException(HTTPStatus.CONFLICT if draft else HTTPStatus.NOT_FOUND, text + kept)
    grade = pile.grades[position]
    mark, evidence = grade.marks.get(task.id), visit.book.attempts.evidence(grade.attempt)
    if draft is None and mark:
        shown = mark.adjustment is not None and (mark.adjustment or not mark.items)
        draft = Draft(list(map(str, mark.items)), f"{mark.adjustment:g}" if shown else "", mark.comment)
    visit.site.presence.enter(visit.who, task.id, student)
    return visit.page(
        "marking.html",
        code,
        task=task,
        grade=grade,
        mark=mark,
        draft=draft or Draft([], "", ""),
        conflict=code == HTTPStatus.CONFLICT,
        fault=fault,
        position=position,
        pile=pile,
        addresses=[
            _address(task.id, pile.grades[(position + step) % len(pile.grades)]) for step in (-1, 0, 1)
        ],
        rival=visit.site.presence.others(visit.who, task.id).get(student),
        items=visit.book.rubric.items(task.id),
        comments=marking.saved_comments(visit.book, task.id),
        cells=evidence.log.cells if evidence else [],
        numbers=marking.own_numbers(evidence) if evidence else {},
    )
