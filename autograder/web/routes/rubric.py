"""What a marker changes beside the marks: the rubric, the reusable comments, and whether names show."""

from fastapi import Response

from autograder.gradebook.database import Conflict
from autograder.gradebook.rubric import Item
from autograder.model.counting import counted
from autograder.model.errors import AutograderError
from autograder.web.request import PageRequest, SignedIn
from autograder.web.routing import PageRouter
from autograder.web.stamps import require_unchanged, stamp

router = PageRouter(prefix="/staff/mark")


@router.post("/names")
def names(request: SignedIn) -> Response:
    request.site.access.hide_names(request.user, bool(request.text("hide")))
    return _back(request)


@router.post("/{task}/rubric")
def change_rubric(task: str, request: SignedIn) -> Response:
    rubric, points, text = request.book.rubric, request.number("points"), request.text("text").strip()
    if points is None:
        raise AutograderError("Give the item's points.")
    if not request.text("item"):
        rubric.add(task, text, points, who=request.who)
        return _back(request, "Added the item.")
    with request.book.transaction():
        item = _item_as_shown(request, task)
        rubric.set_points(item.id, points, who=request.who)
        rubric.rename(item.id, text or item.text, who=request.who)
    return _back(request, "Changed the item for everyone who has it.")


@router.post("/{task}/rubric/remove")
def remove_item(task: str, request: SignedIn) -> Response:
    with request.book.transaction():
        flagged = request.book.rubric.remove(_item_as_shown(request, task).id, who=request.who)
    again = f" Look again at the {counted(flagged, 'mark')} that had it." if flagged else ""
    return _back(request, f"Removed the item.{again}")


@router.post("/{task}/comments/{comment}/remove")
def remove_comment(task: str, comment: int, request: SignedIn) -> Response:
    request.book.comments.remove(task, comment, who=request.who)
    return _back(request, "Removed the reusable comment. Marks that used it keep it.")


def _item_as_shown(request: PageRequest, task: str) -> Item:
    for item in request.book.rubric.items(task):
        if str(item.id) == request.text("item"):
            now = f'It is now "{item.text}", worth {item.points:g}.'
            require_unchanged(request.text("seen"), stamp(item), "That rubric item", now)
            return item
    raise Conflict("That rubric item has been removed.")


def _back(request: PageRequest, flash: str = "") -> Response:
    back = request.text("back")
    return request.done(back if back.startswith("/staff/mark") else "/staff/mark", flash)
