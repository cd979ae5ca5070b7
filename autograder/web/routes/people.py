"""The roster, and everyone's links."""

from fastapi import APIRouter, Response

from autograder.intake.people import read_roster
from autograder.model.counting import counted
from autograder.model.errors import AutograderError
from autograder.web.access import Role, link_address, staff_name
from autograder.web.visit import Admitted, Visit, download

router = APIRouter(prefix="/staff/people")


@router.get("")
def people(visit: Admitted) -> Response:
    return _people_page(visit)


def _people_page(visit: Visit, made: tuple[str, str] | None = None) -> Response:
    access = visit.site.access
    return visit.page(
        "people.html",
        staff=access.links("staff"),
        students=visit.book.students.all(),
        links=access.links("student"),
        unlinked=len(access.unlinked_students()),
        made=made,
    )


def _person(visit: Visit, role: Role) -> str:
    typed = visit.text("person")
    return staff_name(typed) if role == "staff" else visit.book.students.get(typed).id


@router.post("/{role}/link")
def make_link(role: Role, visit: Admitted) -> Response:
    person = _person(visit, role)
    own = (role, person) == ("staff", visit.who)
    if role == "staff" and not visit.text("replace") and person in visit.site.access.links(role):
        raise AutograderError(
            f"There is already a {person}. Use another name, or press New link in their row."
        )
    secret = visit.site.access.issue(role, person, who=visit.who, sign_out=not own)
    return _people_page(visit, (person, link_address(visit.site_url, secret)))


@router.post("/{role}/revoke")
def revoke_link(role: Role, visit: Admitted) -> Response:
    person = _person(visit, role)
    visit.site.access.revoke(role, person, who=visit.who)
    return visit.done("/staff/people", f"Revoked the link of {person}, and signed them out.")


@router.post("/links.csv")
def student_links(visit: Admitted) -> Response:
    access = visit.site.access
    with visit.book.transaction():
        students = access.unlinked_students()
        if visit.text("replace"):
            students += [link.person for link in access.links("student").values() if not link.revoked]
        if not students:
            raise AutograderError("Every student has had a link. A link is shown only when it is made.")
        sheet = access.student_sheet(sorted(students), visit.site_url, who=visit.who)
    return download(f"{visit.book.assignment.id}-links.csv", sheet)


@router.post("/roster")
def set_roster(visit: Admitted) -> Response:
    with visit.saved_sheet("roster") as path:
        if path is None:
            raise AutograderError("Choose a CSV file first.")
        roster = read_roster(path)
    visit.book.students.set_roster(roster, who=visit.who)
    return visit.done("/staff/people", f"The roster has {counted(len(roster), 'student')}.")
