"""The roster, and everyone's links."""

from fastapi import APIRouter, Response

from autograder.gradebook.access import Role, link_address, staff_name
from autograder.integrations.lms import read_roster
from autograder.model.counting import counted
from autograder.model.errors import AutograderError
from autograder.web.request import PageRequest, SignedIn, download

router = APIRouter(prefix="/staff/people")


@router.get("")
def people(request: SignedIn) -> Response:
    return _people_page(request)


def _people_page(request: PageRequest, made: tuple[str, str] | None = None) -> Response:
    access = request.site.access
    return request.page(
        "people.html",
        staff=access.links("staff"),
        students=request.book.students.all(),
        links=access.links("student"),
        unlinked=len(access.unlinked_students()),
        made=made,
    )


def _person(request: PageRequest, role: Role) -> str:
    typed = request.text("person")
    return staff_name(typed) if role == "staff" else request.book.students.get(typed).id


@router.post("/{role}/link")
def make_link(role: Role, request: SignedIn) -> Response:
    person = _person(request, role)
    own = (role, person) == ("staff", request.who)
    if role == "staff" and not request.text("replace") and person in request.site.access.links(role):
        raise AutograderError(
            f"There is already a {person}. Use another name, or press New link in their row."
        )
    secret = request.site.access.issue(role, person, who=request.who, sign_out=not own)
    return _people_page(request, (person, link_address(request.site_url, secret)))


@router.post("/{role}/revoke")
def revoke_link(role: Role, request: SignedIn) -> Response:
    person = _person(request, role)
    request.site.access.revoke(role, person, who=request.who)
    return request.done("/staff/people", f"Revoked the link of {person}, and signed them out.")


@router.post("/links.csv")
def student_links(request: SignedIn) -> Response:
    access = request.site.access
    with request.book.transaction():
        students = access.unlinked_students()
        if request.text("replace"):
            students += [link.person for link in access.links("student").values() if not link.revoked]
        if not students:
            raise AutograderError("Every student has had a link. A link is shown only when it is made.")
        sheet = access.student_sheet(sorted(students), request.site_url, who=request.who)
    return download(f"{request.book.assignment.id}-links.csv", sheet)


@router.post("/roster")
def add_to_roster(request: SignedIn) -> Response:
    with request.saved_sheet("roster") as path:
        if path is None:
            raise AutograderError("Choose a CSV or .xlsx file first.")
        roster = read_roster(path)
    added = request.book.students.add_to_roster(roster, who=request.who)
    return request.done("/staff/people", f"Read {counted(len(roster), 'student')}, and added {added}.")
