"""The roster, and everyone's links."""

from typing import NamedTuple

from fastapi import Response

from autograder.gradebook.access import Link, Role, link_address, staff_name
from autograder.integrations.lms import read_roster
from autograder.model.counting import counted
from autograder.model.errors import AutograderError
from autograder.web.request import PageRequest, SignedIn
from autograder.web.routing import INSTRUCTORS_ONLY, PageRouter
from autograder.web.sessions import HELD_MINUTES, Download
from autograder.web.stamps import require_unchanged, stamp
from autograder.workflows.term import add_roster

router = PageRouter(prefix="/staff/people", dependencies=INSTRUCTORS_ONLY)


class NewLink(NamedTuple):
    person: str
    address: str


class Unlisted(NamedTuple):
    """Those whom the roster that was just read leaves out."""

    students: list[str]


def _link_stamp(link: Link | None) -> str:
    return stamp(link and f"{link.made_at} {link.revoked}")


def _links_name(request: PageRequest) -> str:
    return f"{request.book.assignment.id if request.term.alone else request.term.folder.name}-links.csv"


@router.get("")
def people(request: SignedIn, made: str = "") -> Response:
    access, session = request.site.access, request.session
    left_out = session.held(Unlisted).get(made, Unlisted([])).students
    return request.page(
        "people.html",
        staff=access.links("staff"),
        students=access.students(),
        links=access.links("student"),
        unlinked=len(access.unlinked_students()),
        made=session.held(NewLink).get(made),
        unlisted=[student for student in map(request.term.people.get, left_out) if student.on_roster],
        sheets=[key for key, file in session.held(Download).items() if file.name == _links_name(request)],
        held_minutes=HELD_MINUTES,
        link_stamp=_link_stamp,
    )


def _person(request: PageRequest, role: Role) -> str:
    typed = request.text("person")
    return staff_name(typed) if role == "staff" else request.term.people.get(typed).id


@router.post("/{role}/link")
def make_link(role: Role, request: SignedIn) -> Response:
    access, person = request.site.access, _person(request, role)
    with request.term.database.transaction():
        link = access.links(role).get(person)
        if seen := request.text("seen"):
            now = "It was made, replaced or revoked in the meantime."
            require_unchanged(seen, _link_stamp(link), f"The link of {person}", now)
        elif link and role == "staff":
            raise AutograderError(
                f"There is already a {person}. Use another name, or press New link in their row."
            )
        instructor = request.text("role") == "instructor" if role == "staff" and not link else None
        secret = access.issue(
            role, person, who=request.who, instructor=instructor, except_session=request.user.session
        )
    made = request.session.hold(NewLink(person, link_address(request.site_url, secret)))
    return request.done(f"/staff/people?made={made}")


@router.post("/role")
def change_role(request: SignedIn) -> Response:
    person, instructor = _person(request, "staff"), request.text("role") == "instructor"
    if person == request.who:
        # This also keeps the last instructor.
        raise AutograderError("Another instructor must change your role.")
    request.site.access.set_instructor(person, instructor, who=request.who)
    return request.done("/staff/people", f"{person} is now {'an instructor' if instructor else 'a TA'}.")


@router.post("/{role}/revoke")
def revoke_link(role: Role, request: SignedIn) -> Response:
    person = _person(request, role)
    request.site.access.revoke(role, person, who=request.who)
    return request.done("/staff/people", f"Revoked the link of {person}, and signed them out.")


@router.post("/links.csv")
def student_links(request: SignedIn) -> Response:
    access = request.site.access
    with request.term.database.transaction():
        students = access.unlinked_students()
        if request.text("replace"):
            students += access.linked_students()
        if not students:
            raise AutograderError("Every student has had a link. A link is shown only when it is made.")
        sheet = access.student_sheet(sorted(students), request.site_url, who=request.who)
    return request.done_with_file(_links_name(request), sheet)


@router.post("/roster")
def add_to_roster(request: SignedIn) -> Response:
    with request.saved_sheet("roster") as path:
        if path is None:
            raise AutograderError("Choose a CSV or .xlsx file first.")
        roster = read_roster(path)
    read = add_roster(request.term, roster, who=request.who, assignment=request.text("assignment") or None)
    made = request.session.hold(Unlisted([one.id for one in request.term.people.not_listed(roster)]))
    said = " ".join([f"Read {counted(len(roster), 'student')}, and added {read.added}.", *read.notes])
    return request.done(f"/staff/people?made={made}", said)


@router.post("/roster/remove")
def remove_from_roster(request: SignedIn) -> Response:
    if not (students := request.texts("student")):
        raise AutograderError("Tick those whom you want to remove.")
    request.term.remove_from_roster(students, who=request.who)
    return request.done("/staff/people", f"Removed {counted(len(students), 'student')} from the roster.")
