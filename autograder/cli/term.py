"""The commands for people, groups, regrade requests and backups."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli._staff import (
    Folder,
    FolderOrTerm,
    StudentName,
    Who,
    Why,
    changing,
    opened_term,
    signature,
)
from autograder.model.errors import AutograderError
from autograder.report.printing import say

commands = typer.Typer()

_PANEL = "TAs: the term"


@commands.command(rich_help_panel=_PANEL)
def excuse(
    folder: Folder,
    student: StudentName,
    why: Why,
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Let the assignment count again.")] = False,
    who: Who = None,
) -> None:
    """Leave this assignment out of one student's total for the term."""
    with changing(folder) as book:
        chosen = book.students.named(student)
        book.students.excuse(chosen.id, not withdraw, who=signature(who), why=why)
    say(f"{chosen.label} is {'not ' * withdraw}excused.")


@commands.command(rich_help_panel=_PANEL)
def group(
    folder: Folder,
    student: StudentName,
    name: Annotated[str | None, typer.Argument(metavar="[GROUP]", help="The group's name.")] = None,
    alone: Annotated[bool, typer.Option("--alone", help="Take them out of their group.")] = False,
    why: Why = "",
    who: Who = None,
) -> None:
    """Move one student to another group, for this assignment."""
    if alone == bool(name):
        raise AutograderError("Give either a group's name or --alone.")
    with changing(folder) as book:
        before, chosen = book.last_change(), book.students.named(student).id
        book.groups.set(chosen, name or "", who=signature(who), why=why)
        changes, grade = book.history(limit=book.last_change() - before), book.grade(chosen)
    say(*(f"{change.student}: {change.what}." for change in reversed(changes)))
    say(f"The group is {', '.join(grade.group.members)}." if grade.group else f"{chosen} works alone.")
    say(*(f"Not final: {blocker}." for blocker in grade.blockers))


@commands.command(rich_help_panel=_PANEL)
def join(
    folder: Annotated[Path, typer.Argument(metavar="TERM", help="The term's folder.")],
    assignment: Annotated[str, typer.Argument(metavar="ID", help="The assignment's id.")],
    student: Annotated[str, typer.Argument(metavar="STUDENT", help="Their id in that assignment.")],
    person: Annotated[str, typer.Argument(metavar="PERSON", help="Their id, name or address in the term.")],
    who: Who = None,
) -> None:
    """Say whose a submission is that matches nobody on the roster."""
    with opened_term(folder) as term:
        book, chosen = term.book(assignment), term.people.named(person)
        term.join(book, book.students.named(student).id, chosen.id, who=signature(who))
    say(f"{student} in {assignment} is {chosen.label}.")


@commands.command(rich_help_panel=_PANEL)
def requests(
    folder: FolderOrTerm,
    answered_too: Annotated[bool, typer.Option("--all", help="Take in answered requests too.")] = False,
) -> None:
    """List the regrade requests that await an answer."""
    from autograder.report.term_terminal import show_requests

    with opened_term(folder, to_read=True) as term:
        books = term.books.items()
        threads = [
            (name, one) for name, book in books for one in book.requests.all(open_only=not answered_too)
        ]
    show_requests(threads)


@commands.command(rich_help_panel=_PANEL)
def answer(
    folder: Folder,
    request: Annotated[int, typer.Argument(min=1, max=2**31, help="As `autograder requests` lists it.")],
    text: Annotated[str, typer.Argument(help="The student reads it.")],
    keep_open: Annotated[bool, typer.Option("--keep-open", help="Leave it in the queue.")] = False,
    who: Who = None,
) -> None:
    """Answer a regrade request. To move a score, use `marks set`, `review` or `override`."""
    from autograder.report.term_terminal import show_requests
    from autograder.workflows import regrade_requests

    with changing(folder) as book:
        thread = regrade_requests.answer(book, request, text, who=signature(who), close=not keep_open)
        assignment = book.assignment.id
    show_requests([(assignment, thread)])


@commands.command(rich_help_panel=_PANEL)
def backup(
    folder: FolderOrTerm,
    copy: Annotated[Path, typer.Argument(metavar="COPY", help="The folder to make. It must be new.")],
) -> None:
    """Make a consistent copy, even while `serve` or `grade` runs. To restore it, use it as the original."""
    from autograder.workflows.backup import back_up

    with opened_term(folder, to_read=True, follow=False) as term:
        damage = back_up(term, copy)
    say(*damage, f"Copied {folder} to {copy}.")
