"""The commands for the web pages."""

import sys
from enum import StrEnum
from typing import Annotated
from urllib.parse import urlsplit

import typer

from autograder.cli._staff import FolderOrTerm, Who, opened_term, signature
from autograder.cli.ta import Scheduler, Workers
from autograder.model.errors import AutograderError

commands = typer.Typer()

PORT = 8000
_PANEL = "In the browser"
Url = Annotated[
    str | None,
    typer.Option(help="The address that people reach the pages at, such as https://lab.example.org."),
]


class StaffRole(StrEnum):
    INSTRUCTOR = "instructor"
    TA = "ta"


def _site_url(url: str) -> str:
    try:
        parts = urlsplit(url.rstrip("/"))
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.netloc or any(parts[2:]):
        raise AutograderError(
            "--url takes a scheme and a host with no path, such as https://lab.example.org."
        )
    return parts.geturl()


@commands.command(rich_help_panel=_PANEL)
def serve(
    folder: FolderOrTerm,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = PORT,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    url: Url = None,
    link: Annotated[
        bool, typer.Option(help="Print a staff link. Turn it off where the output goes to a log.")
    ] = True,
    workers: Workers = None,
    sandbox: Annotated[
        str | None, typer.Option(help="As for `grade`. A `none` given to `grade` does not carry over.")
    ] = None,
    scheduler: Scheduler = None,
    who: Who = None,
) -> None:
    """Serve a term or one assignment: staff mark and review, and students hand in and read their feedback."""
    try:
        from autograder.web import server
    except ModuleNotFoundError as error:
        raise AutograderError(
            f"The web pages need {error.name}. In the grader's folder, run: pip install '.[web]'"
        ) from error

    from autograder.workflows.grading.queue import WorkerPool

    pool, url = WorkerPool(sandbox, workers, scheduler), url and _site_url(url)
    with opened_term(folder, follow=False) as term:
        server.serve(term, host, port, url, pool, signature(who) if link else None)


@commands.command(rich_help_panel=_PANEL)
def links(
    folder: FolderOrTerm,
    staff: Annotated[
        str | None, typer.Option(metavar="NAME", help="A link for this member of staff.")
    ] = None,
    student: Annotated[str | None, typer.Option(metavar="ID", help="A link for this student.")] = None,
    role: Annotated[
        StaffRole | None,
        typer.Option(help="With --staff. Default: the role that they have, or else instructor."),
    ] = None,
    revoke: Annotated[bool, typer.Option("--revoke", help="End that person's link instead.")] = False,
    url: Url = None,
    who: Who = None,
) -> None:
    """Make personal links for `serve`. By default, print a CSV with one for each student who has had none."""
    from autograder.gradebook.access import Access, Role, link_address, staff_name

    site_url, by = _site_url(url or f"http://127.0.0.1:{PORT}"), signature(who)
    if staff is not None and student is not None:
        raise AutograderError("Give --staff or --student, not both.")
    if role and staff is None:
        raise AutograderError("--role goes with --staff.")
    with opened_term(folder, follow=False) as term:
        access = Access(term)
        if staff is None and student is None:
            if revoke:
                raise AutograderError("Say whose link to revoke, with --staff or --student.")
            if not (students := access.unlinked_students()):
                raise AutograderError("No student lacks a link. Add a roster, or name one with --student.")
            sys.stdout.buffer.write(access.student_sheet(students, site_url, who=by))
            return
        kind: Role = "staff" if student is None else "student"
        person = staff_name(staff or "") if student is None else term.people.named(student).id
        if revoke:
            access.revoke(kind, person, who=by)
            print("Revoked the link, and signed out everyone who had opened it.")
        else:
            instructor = None if role is None else role is StaffRole.INSTRUCTOR
            print(link_address(site_url, access.issue(kind, person, who=by, instructor=instructor)))
            if staff is not None and role is None and access.links(kind)[person].instructor:
                print(f"{person} is an instructor. For a TA, add --role ta.", file=sys.stderr)
