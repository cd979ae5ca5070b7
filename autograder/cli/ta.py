"""The TA's commands for a class as a whole."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli import CourseOption
from autograder.cli._staff import Folder, Who, Zone, changing, opened, signature, storage_faults
from autograder.execute.cluster import NOTEBOOKS_AT_ONCE
from autograder.model.errors import AutograderError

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
    assignment: Annotated[
        str, typer.Argument(metavar="ID", help="The assignment's id, or an Otter autograder zip.")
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
        bool, typer.Option("--audit", help="With an Otter zip: add advice on the method. No score changes.")
    ] = False,
    cell_seconds: Annotated[
        float | None,
        typer.Option(min=1, max=86400, help="With an Otter zip: the time for a cell or a test file."),
    ] = None,
    course: CourseOption = None,
    who: Who = None,
) -> None:
    """Grade the submissions in PATH. Run it again for new or changed ones, or to resume."""
    from autograder.cli._progress import progress_bar
    from autograder.gradebook.book import Setup
    from autograder.intake.times import time_zone
    from autograder.integrations.lms import read_roster, read_times
    from autograder.report import terminal
    from autograder.report.outputs import FEEDBACK, SCORES
    from autograder.workflows.grading.opening import find_assignment
    from autograder.workflows.grading.session import ClassFiles, grade_class

    source, assignment = find_assignment(assignment, course)
    if source.is_dir() and (audit or cell_seconds):
        raise AutograderError(
            "--audit and --cell-seconds are for an Otter zip. "
            "A course sets its `invariants` and `limits` in grading_config.yml."
        )
    setup = Setup(
        source=source,
        sandbox=sandbox,
        reuse=reuse,
        audit=audit,
        cell_seconds=cell_seconds,
        scheduler=scheduler,
    )
    workers = workers or (NOTEBOOKS_AT_ONCE if scheduler else None)
    files = ClassFiles(
        path, read_roster(roster) if roster else (), read_times(times, time_zone(timezone)) if times else ()
    )
    with storage_faults(), progress_bar() as watcher:
        summary = grade_class(setup, assignment, files, out, workers, signature(who), watcher)
    with opened(out) as book:
        terminal.say(*summary.notes, "")
        if summary.before:
            terminal.show_moves(summary.before, terminal.scores_now(book))
        terminal.show_class(book)
    terminal.say(f"Scores: {out / SCORES}", f"Feedback: {out / 'STUDENT' / FEEDBACK}")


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
        Path | None, typer.Option(help="The course's folder or Otter zip, if it has moved.")
    ] = None,
    who: Who = None,
) -> None:
    """Score again from stored evidence, after a change to points or checks, and show whose score moved."""
    from autograder.cli._progress import progress_bar
    from autograder.report import terminal
    from autograder.workflows.grading.session import regrade_class

    with opened(folder) as book:
        given = {"source": course, "sandbox": sandbox}
        setup = book.setup.model_copy(update={name: value for name, value in given.items() if value})
        setup.reuse, setup.scheduler = reuse, scheduler
        workers = workers or (NOTEBOOKS_AT_ONCE if scheduler else None)
        with progress_bar() as watcher:
            summary = regrade_class(
                book, setup, students or [], workers, watcher, rerun=rerun, accept=accept, who=signature(who)
            )
        terminal.say(*summary.notes, "")
        terminal.show_moves(summary.before, terminal.scores_now(book))
        terminal.show_second_looks(book)


@commands.command(rich_help_panel=_PANEL)
def status(
    folder: Folder,
    student: Annotated[
        str | None, typer.Argument(metavar="[STUDENT]", help="Show one student in full.")
    ] = None,
) -> None:
    """Show the scores, who is missing, and what awaits a person."""
    from autograder.report import terminal
    from autograder.report.outputs import write_outputs

    with opened(folder, to_read=True) as book:
        write_outputs(book)
        if student:
            terminal.show_student(book, book.grade(book.students.named(student).id))
        else:
            terminal.show_class(book)
            terminal.say(*book.attempts.damage())


@commands.command(rich_help_panel=_PANEL)
def roster(
    folder: Folder,
    sheet: Annotated[
        Path, typer.Argument(metavar="SHEET", help="Names with ids or addresses, or an LMS's sheet.")
    ],
    assignment: Annotated[
        str | None, typer.Option(metavar="ID", help="Start this assignment's gradebook, if DIR has none.")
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
    from autograder.gradebook.book import Gradebook, Setup
    from autograder.gradebook.totals import some
    from autograder.integrations.lms import read_roster
    from autograder.report import terminal
    from autograder.workflows.grading.opening import find_assignment, read_assignment

    people = read_roster(sheet)
    if assignment:
        source, assignment = find_assignment(assignment, course)
        setup = Setup(source=source)
        Gradebook.create(folder, read_assignment(setup, assignment), setup).close()
    with changing(folder) as book:
        book.students.add_to_roster(people, who=signature(who))
        unlisted = {s.id: f"{s.name} ({s.id})" if s.name else s.id for s in book.students.not_listed(people)}
    if unlisted and remove_unlisted:
        terminal.say(f"Not in {sheet.name}:", *(f"  {name}" for name in unlisted.values()))
        if not yes:
            typer.confirm("Remove them from the roster? They keep their work and marks.", abort=True)
        with changing(folder) as book:
            book.students.remove_from_roster(list(unlisted), who=signature(who))
    with opened(folder) as book:
        terminal.show_class(book)
    if unlisted and not remove_unlisted:
        kept = some(list(unlisted.values()))
        terminal.say(f"Not in {sheet.name}, and kept on the roster: {kept}. --remove-unlisted removes them.")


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
    from autograder.report import terminal
    from autograder.workflows.grading.session import date_attempts

    moments = read_times(sheet, time_zone(timezone))
    with changing(folder) as book:
        notes = date_attempts(book, moments, signature(who))
        dated = [bool(s.attempt.submitted_at) for s in book.grades() if s.attempt]
    terminal.say(*notes, f"{sum(dated)} of {len(dated)} submissions have a time.")


@commands.command(rich_help_panel=_PANEL)
def export(
    folder: Folder,
    sheet: Annotated[
        Path | None,
        typer.Argument(metavar="[SHEET]", help="Your Canvas gradebook or Moodle worksheet, to fill in."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The folder to write to. Default: DIR.")] = None,
    column: Annotated[str | None, typer.Option(help="The sheet's column for the grade.")] = None,
    skip_unfinished: Annotated[
        bool, typer.Option("--skip-unfinished", help="Leave out the totals that are not final.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Export such totals as they stand.")] = False,
    who: Who = None,
) -> None:
    """Write the totals with late penalties, the LMS's sheet filled in, and the feedback zip."""
    from autograder.gradebook.totals import Unfinished
    from autograder.report import terminal
    from autograder.report.outputs import write_outputs
    from autograder.workflows.export import export_class
    from autograder.workflows.grading.opening import follow_course

    if force and skip_unfinished:
        raise AutograderError("Give --force or --skip-unfinished, not both.")
    unfinished: Unfinished = "include" if force else "skip" if skip_unfinished else "refuse"
    with opened(folder, to_read=True) as book:
        if book.read_only and out is None:
            raise AutograderError(f"{folder} is read-only. Give --out a folder to write to.")
        follow_course(book)
        write_outputs(book)
        done = export_class(
            book, out or folder, sheet, column=column, unfinished=unfinished, who=signature(who)
        )
    terminal.say(*done.notes, *(f"Wrote {path}" for path in done.files))
