"""The TA's commands for what a person decides: marks, reviews, overrides and extensions."""

from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli._staff import (
    Folder,
    FolderOrTerm,
    StudentName,
    Who,
    Why,
    Zone,
    changing,
    opened,
    opened_term,
    signature,
)
from autograder.model.counting import counted
from autograder.model.errors import AutograderError
from autograder.model.files import writing_to
from autograder.report.printing import say, table

if TYPE_CHECKING:
    from autograder.gradebook.book import Gradebook

commands = typer.Typer()
marks = typer.Typer(no_args_is_help=True, help="Mark written answers, in a spreadsheet or one at a time.")

_PANEL = "TAs: marking"
WholeGroup = Annotated[bool, typer.Option("--group", help="For every member of their group.")]
commands.add_typer(marks, name="marks", rich_help_panel=_PANEL)


@marks.command("export")
def export_marks(
    folder: Folder,
    sheet: Annotated[
        Path, typer.Argument(metavar="SHEET", help="The .csv or .xlsx to write. It must not exist yet.")
    ],
    task: Annotated[str | None, typer.Option(help="Only this task.")] = None,
) -> None:
    """Write a sheet with a row for each written answer."""
    from autograder.workflows.marks_sheet import marks_csv, marks_workbook

    with opened(folder, to_read=True) as book:
        data = (marks_workbook if sheet.suffix.lower() == ".xlsx" else marks_csv)(book, task)
    if sheet.exists():
        raise AutograderError(f"{sheet} exists and may hold marks. Give another name, or delete it.")
    with writing_to(sheet), sheet.open("xb") as file:
        file.write(data)
    print(f"Wrote {sheet}. Fill in `score` and `comment`, then: autograder marks import {folder} {sheet}")


@marks.command("import")
def import_marks(
    folder: Folder,
    sheet: Annotated[Path, typer.Argument(metavar="SHEET", help="The filled sheet.")],
    who: Who = None,
) -> None:
    """Read a sheet's scores and comments back. If any row has a fault, nothing is saved."""
    from autograder.workflows import marks_sheet

    with changing(folder) as book:
        saved = marks_sheet.import_marks(book, sheet, who=signature(who))
    print(f"Saved {counted(saved, 'mark')}.")


@marks.command("set")
def set_mark(
    folder: Folder,
    student: StudentName,
    task: Annotated[str, typer.Argument(help="The task's id.")],
    score: Annotated[float | None, typer.Argument(help="Leave it out to change only the comment.")] = None,
    comment: Annotated[str | None, typer.Option(help="For the student's feedback.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace another person's mark.")] = False,
    why: Why = "",
    who: Who = None,
) -> None:
    """Mark one written answer, or comment on any task."""
    from autograder.workflows import marking

    with changing(folder) as book:
        changed = marking.set_mark(
            book, student, task, score, comment, replace=replace, who=signature(who), why=why
        )
        (change,) = book.history(limit=1)
    say(change.what if changed else "The mark is as it was.")


@commands.command(rich_help_panel=_PANEL)
def review(
    folder: Folder,
    finding: Annotated[
        str | None, typer.Argument(metavar="[FINDING]", help="As listed, such as no_leakage:3.")
    ] = None,
    students: Annotated[
        list[str] | None,
        typer.Argument(metavar="[STUDENT]...", help="Default: all for whom it awaits a review."),
    ] = None,
    upheld: Annotated[bool | None, typer.Option("--uphold/--dismiss", help="The decision.")] = None,
    failed_too: Annotated[
        bool, typer.Option("--all", help="Take in failed and decided findings too.")
    ] = False,
    why: Annotated[str, typer.Option(help="The reason. The student reads it too.")] = "",
    who: Who = None,
) -> None:
    """List the findings that await a person, or uphold or dismiss one."""
    from autograder.report import terminal
    from autograder.workflows.marking import decide_named

    if finding is None and upheld is None:
        with opened(folder, to_read=True) as book:
            terminal.show_findings((grade for grade in book.grades() if not grade.shared), failed_too)
        return
    if finding is None or upheld is None:
        raise AutograderError("To decide, name the finding and give --uphold or --dismiss.")
    with changing(folder) as book:
        decided = decide_named(
            book, finding, students or [], failed_too=failed_too, upheld=upheld, who=signature(who), why=why
        )
    say(*(f"{'Upheld' if upheld else 'Dismissed'} {key} for {student}." for student, key in decided))


@commands.command(rich_help_panel=_PANEL)
def override(
    folder: Folder,
    student: StudentName,
    task: Annotated[str, typer.Argument(help="A task's id, or `total`.")],
    why: Why,
    score: Annotated[float | None, typer.Argument(help="The points that count.")] = None,
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Go back to the grader's score.")] = False,
    whole_group: WholeGroup = False,
    who: Who = None,
) -> None:
    """Set a score by hand. No regrade changes it."""
    from autograder.gradebook.rulings import TOTAL
    from autograder.workflows import marking

    if withdraw == (score is not None):
        raise AutograderError("Give either a score or --withdraw.")
    with changing(folder) as book:
        subject = TOTAL if task.casefold() == "total" else task
        members = _meant(book, student, whole_group)
        marking.override(book, members, subject, score, who=signature(who), why=why)
        (change,) = book.history(limit=1)
        others = _others(book, members)
    say(change.what, *others)


def _meant(book: "Gradebook", student: str, whole_group: bool) -> list[str]:
    chosen = book.students.named(student).id
    return book.groups.members(chosen) if whole_group else [chosen]


def _others(book: "Gradebook", changed: list[str]) -> list[str]:
    others = [member for member in book.groups.members(changed[0]) if member not in changed]
    if not others or book.students.get(changed[0]).is_group:
        return []
    return [f"This is not for {', '.join(others)}, of the same group. --group takes them in."]


@commands.command(rich_help_panel=_PANEL)
def extend(
    folder: Folder,
    student: StudentName,
    why: Why,
    until: Annotated[
        str | None, typer.Option(help="The new deadline, such as '2027-03-03 23:59 -05:00'.")
    ] = None,
    days: Annotated[
        float | None, typer.Option(min=0, max=3650, help="Days after the class's deadline.")
    ] = None,
    waive: Annotated[bool, typer.Option("--waive", help="No deadline at all.")] = False,
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Back to the class's deadline.")] = False,
    whole_group: WholeGroup = False,
    timezone: Zone = None,
    who: Who = None,
) -> None:
    """Give one student more time."""
    from autograder.intake.times import parse_time, time_zone
    from autograder.workflows import marking
    from autograder.workflows.grading.opening import follow_course

    if sum([until is not None, days is not None, waive, withdraw]) != 1:
        raise AutograderError("Give one of --until, --days, --waive and --withdraw.")
    moment = parse_time(until, time_zone(timezone)) if until is not None else None
    with changing(folder) as book:
        follow_course(book)
        later = moment if days is None else timedelta(days=days)
        for member in (members := _meant(book, student, whole_group)):
            marking.extend(book, member, later, waive=waive, who=signature(who), why=why)
        (change,) = book.history(limit=1)
        others = _others(book, members)
    say(change.what, *others)


@commands.command(rich_help_panel=_PANEL)
def attempt(
    folder: Folder,
    student: StudentName,
    number: Annotated[int, typer.Argument(help="As `autograder status DIR STUDENT` lists it.")],
    why: Why,
    give_back: Annotated[
        bool, typer.Option("--give-back", help="Instead, let it not count towards the limit on attempts.")
    ] = False,
    who: Who = None,
) -> None:
    """Make another of a student's attempts the one that counts, or give one back."""
    from autograder.report import terminal

    with changing(folder) as book:
        chosen = book.students.named(student).id
        change = book.attempts.give_back if give_back else book.attempts.choose
        change(chosen, number, who=signature(who), why=why)
    with opened(folder) as book:
        terminal.show_student(book, book.grade(chosen))


@commands.command(rich_help_panel=_PANEL)
def history(
    folder: FolderOrTerm,
    student: Annotated[str | None, typer.Argument(metavar="[STUDENT]", help="Default: everyone.")] = None,
) -> None:
    """Show every change, with who made it, when and why. For a term: the changes to its people and links."""
    with opened_term(folder, to_read=True, follow=False) as term:
        changes = term.database.history(term.people.named(student).id if student else None)
    rows = (
        [f"{c.at:%Y-%m-%d %H:%M}", c.who, c.student or "", c.what + (f" ({c.why})" if c.why else "")]
        for c in reversed(changes)
    )
    table(["When (UTC)", "Who", "Student", "What (why)"], rows)
