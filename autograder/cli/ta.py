"""The TA's commands for a class as a whole."""

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli import CourseOption
from autograder.cli._staff import (
    Folder,
    FolderOrTerm,
    Who,
    Zone,
    changing,
    opened,
    opened_term,
    signature,
    storage_faults,
)
from autograder.execute.cluster import NOTEBOOKS_AT_ONCE
from autograder.execute.executor import head_start
from autograder.model.errors import AutograderError
from autograder.report.printing import say

if TYPE_CHECKING:
    from autograder.gradebook.term import Term

commands = typer.Typer()

_PANEL = "TAs: the class"
Workers = Annotated[
    int | None, typer.Option(min=1, help="Notebooks to run at once. Default: one for each core.")
]
Sandbox = Annotated[
    str | None,
    typer.Option(
        help="`landlock`, the default on Linux; `container`, the default elsewhere; "
        "or `none` for notebooks that you trust."
    ),
]
Reuse = Annotated[
    bool, typer.Option(help="Hand students the fits that the solution has made. Results are the same.")
]
Scheduler = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS",
        help=f"Run the notebooks on this Dask cluster, {NOTEBOOKS_AT_ONCE} at once by default.",
    ),
]


@commands.command(rich_help_panel=_PANEL)
def grade(
    context: typer.Context,
    assignment: Annotated[
        str,
        typer.Argument(
            metavar="ID", help="The assignment's id, an nbgrader source folder, or an Otter autograder zip."
        ),
    ],
    path: Annotated[Path, typer.Argument(help="A notebook, a folder, or a download from an LMS.")],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder for the gradebook, scores and feedback.")
    ],
    roster: Annotated[
        Path | None, typer.Option(help="A CSV or .xlsx of the class, to join names to ids.")
    ] = None,
    times: Annotated[Path | None, typer.Option(help="A CSV or .xlsx of when each student handed in.")] = None,
    timezone: Zone = None,
    workers: Workers = None,
    sandbox: Sandbox = None,
    reuse: Reuse = True,
    scheduler: Scheduler = None,
    audit: Annotated[
        bool,
        typer.Option("--audit", help="For nbgrader or Otter: add advice on the method. No score changes."),
    ] = False,
    cell_seconds: Annotated[
        float | None,
        typer.Option(min=1, max=86400, help="For nbgrader or Otter: the time for a cell or a test file."),
    ] = None,
    course: CourseOption = None,
    who: Who = None,
) -> None:
    """Grade the submissions in PATH. Run it again for new or changed ones, or to resume."""
    if sandbox in (None, "landlock") and not scheduler:
        context.with_resource(head_start())

    from autograder.cli._progress import progress_bar
    from autograder.gradebook.book import Setup
    from autograder.gradebook.term import has_term_file
    from autograder.intake.times import time_zone
    from autograder.integrations.lms import read_roster, read_times
    from autograder.report import terminal
    from autograder.report.outputs import FEEDBACK, SCORES
    from autograder.workflows.grading.opening import find_assignment, is_external
    from autograder.workflows.grading.session import ClassFiles, grade_class

    source, assignment = find_assignment(assignment, course)
    if has_term_file(out):
        raise AutograderError(f"{out} is a term. Give --out {out / assignment}.")
    if (audit or cell_seconds) and not is_external(source, assignment):
        raise AutograderError(
            "--audit and --cell-seconds are for an nbgrader or Otter assignment. "
            "A course sets its `invariants` and `limits` in grading_config.yml."
        )
    setup = Setup(
        source=source,
        sandbox=sandbox,
        reuse=reuse,
        audit=audit,
        cell_seconds=cell_seconds,
        scheduler=scheduler,
        workers=workers,
    )
    files = ClassFiles(
        path, read_roster(roster) if roster else (), read_times(times, time_zone(timezone)) if times else ()
    )
    with storage_faults(), progress_bar() as on_progress:
        summary = grade_class(setup, assignment, files, out, signature(who), on_progress)
    with opened(out) as book:
        say(*summary.notes, "")
        if summary.before:
            terminal.show_moves(summary.before, terminal.scores_now(book))
        terminal.show_class(book)
    say(f"Scores: {out / SCORES}", f"Feedback: {out / 'STUDENT' / FEEDBACK}")


@commands.command(rich_help_panel=_PANEL)
def regrade(
    folder: Folder,
    students: Annotated[
        list[str] | None, typer.Argument(metavar="[STUDENT]...", help="Default: everyone.")
    ] = None,
    rerun: Annotated[
        bool, typer.Option("--rerun", help="Run the notebooks again, even with no need.")
    ] = False,
    accept: Annotated[
        bool,
        typer.Option("--accept", help="Grade these students' notebooks although they look like another's."),
    ] = False,
    workers: Workers = None,
    sandbox: Sandbox = None,
    reuse: Reuse = True,
    scheduler: Scheduler = None,
    course: Annotated[
        Path | None, typer.Option(help="The course's folder, nbgrader source or Otter zip, if it has moved.")
    ] = None,
    who: Who = None,
) -> None:
    """Score again from stored evidence, after a change to points or checks, and show whose score moved."""
    from autograder.cli._progress import progress_bar
    from autograder.report import terminal
    from autograder.workflows.grading.session import regrade_class
    from autograder.workflows.term import term_in_step

    with opened(folder) as book:
        given = {"source": course, "sandbox": sandbox}
        setup = book.setup.model_copy(update={name: value for name, value in given.items() if value})
        setup.reuse, setup.scheduler, setup.workers = reuse, scheduler, workers
        with term_in_step(book), progress_bar() as on_progress:
            summary = regrade_class(
                book, setup, students or [], on_progress, rerun=rerun, accept=accept, who=signature(who)
            )
        say(*summary.notes, "")
        terminal.show_moves(summary.before, terminal.scores_now(book))
        terminal.show_second_looks(book)


@commands.command(rich_help_panel=_PANEL)
def status(
    folder: FolderOrTerm,
    student: Annotated[
        str | None, typer.Argument(metavar="[STUDENT]", help="Show one student in full.")
    ] = None,
) -> None:
    """Show the scores, who is missing, and what awaits a person."""
    from autograder.report import term_terminal, terminal
    from autograder.report.outputs import write_outputs
    from autograder.workflows.term_totals import person_total

    with opened_term(folder, to_read=True) as term:
        for book in term.books.values():
            write_outputs(book)
        if not student:
            _show_everyone(term)
            say(*(fault for book in term.books.values() for fault in book.attempts.damage()))
        elif term.alone:
            (book,) = term.books.values()
            terminal.show_student(book, book.grade(book.students.named(student).id))
        else:
            term_terminal.show_person(person_total(term, term.people.named(student).id, datetime.now(UTC)))


def _show_everyone(term: "Term") -> None:
    from autograder.report import term_terminal, terminal
    from autograder.workflows.term_totals import class_table

    if term.alone:
        terminal.show_class(*term.books.values())
    else:
        term_terminal.show_term(term, class_table(term, datetime.now(UTC)))


@commands.command(rich_help_panel=_PANEL)
def roster(
    folder: FolderOrTerm,
    sheet: Annotated[
        Path, typer.Argument(metavar="SHEET", help="Names with ids or addresses, or an LMS's sheet.")
    ],
    assignment: Annotated[
        str | None,
        typer.Option(
            metavar="ID",
            help="Start this assignment's gradebook, if DIR has none. In a term, the groups are its own.",
        ),
    ] = None,
    remove_unlisted: Annotated[
        bool,
        typer.Option(
            "--remove-unlisted", help="Show those whom the sheet leaves out, and ask to remove them."
        ),
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Remove them without asking.")] = False,
    course: CourseOption = None,
    who: Who = None,
) -> None:
    """Add people to the class list or update them, and show who is missing."""
    from autograder.gradebook.totals import some
    from autograder.integrations.lms import read_roster
    from autograder.workflows.term import add_roster, start_for_roster

    people, by = read_roster(sheet), signature(who)
    with storage_faults():
        assignment, started = start_for_roster(folder, assignment, course)
    say(*started)
    with opened_term(folder) as term:
        is_for_a_part = term.enclosing or (assignment and not term.alone)
        if remove_unlisted and is_for_a_part:
            raise AutograderError("A term has one roster. Remove people from the whole term, or excuse them.")
        notes = add_roster(term, people, who=by, assignment=assignment).notes
        unlisted = {} if is_for_a_part else {one.id: one.label for one in term.people.not_listed(people)}
        if unlisted and remove_unlisted:
            say(f"Not in {sheet.name}:", *(f"  {name}" for name in unlisted.values()))
            if not yes:
                typer.confirm("Remove them from the roster? They keep their work and marks.", abort=True)
            term.remove_from_roster(list(unlisted), who=by)
        term.refresh()
        _show_everyone(term)
    say(*notes)
    if unlisted and not remove_unlisted:
        kept = some(list(unlisted.values()))
        say(f"Not in {sheet.name}, and kept on the roster: {kept}. --remove-unlisted removes them.")


@commands.command(rich_help_panel=_PANEL)
def times(
    folder: Folder,
    sheet: Annotated[Path, typer.Argument(metavar="SHEET", help="Students, and when each handed in.")],
    timezone: Zone = None,
    who: Who = None,
) -> None:
    """Record when students handed in, for late penalties."""
    from autograder.intake.times import time_zone
    from autograder.integrations.lms import read_times
    from autograder.workflows.grading.receive import set_times

    moments = read_times(sheet, time_zone(timezone))
    with changing(folder) as book:
        notes = set_times(book, moments, who=signature(who))
        dated = [bool(s.attempt.submitted_at) for s in book.grades() if s.attempt]
    say(*notes, f"{sum(dated)} of {len(dated)} submissions have a time.")


@commands.command(rich_help_panel=_PANEL)
def export(
    folder: FolderOrTerm,
    sheet: Annotated[
        Path | None,
        typer.Argument(metavar="[SHEET]", help="Your Canvas gradebook or Moodle worksheet, to fill in."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The folder to write to. Default: DIR.")] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(help="The sheet's column for the grade. For a term: ID=HEADING, once for each."),
    ] = None,
    skip_unfinished: Annotated[
        bool, typer.Option("--skip-unfinished", help="Leave out the totals that are not final.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Export such totals as they stand.")] = False,
    who: Who = None,
) -> None:
    """Write the totals with late penalties, the LMS's sheet filled in, and the feedback zip.

    For a term: every total, and every assignment's column of a Canvas gradebook.
    """
    from autograder.gradebook.totals import Unfinished
    from autograder.workflows.export import export_class
    from autograder.workflows.term import follow_checks
    from autograder.workflows.term_export import export_term

    if force and skip_unfinished:
        raise AutograderError("Give --force or --skip-unfinished, not both.")
    unfinished: Unfinished = "include" if force else "skip" if skip_unfinished else "refuse"
    to, by = out or folder, signature(who)
    with opened_term(folder, to_read=True) as term:
        if term.database.read_only and out is None:
            raise AutograderError(f"{folder} is read-only. Give --out a folder to write to.")
        follow_checks(term)
        if term.alone:
            (book,) = term.books.values()
            heading = column[-1] if column else None
            done = export_class(book, to, sheet, column=heading, unfinished=unfinished, who=by)
        else:
            done = export_term(term, to, sheet, columns=column or (), unfinished=unfinished, who=by)
    say(*done.notes, *(f"Wrote {path}" for path in done.files))
