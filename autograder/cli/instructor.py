"""The instructor's commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli import CourseOption
from autograder.cli.ta import Sandbox, Workers
from autograder.model.errors import AutograderError, CourseError, ExitCode

if TYPE_CHECKING:
    from autograder.course.config import Assignment
    from autograder.course.loader import Course

commands = typer.Typer()

_PANEL = "Instructors"
AssignmentArgument = Annotated[
    str | None, typer.Argument(metavar="[ID]", help="An assignment's id. Default: all of them.")
]


def _chosen(folder: Path | None, assignment_id: str | None) -> "tuple[Course, list[Assignment]]":
    from autograder.course.loader import load_course

    course = load_course(folder)
    if not assignment_id:
        return course, [assignment for assignment in course.config.assignments if not assignment.source]
    if (assignment := course.assignment(assignment_id)).source:
        raise AutograderError(
            f"{assignment_id} is an nbgrader or Otter assignment, which its own tool releases. "
            "`autograder import` makes a native one of it."
        )
    return course, [assignment]


def _shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


@commands.command(rich_help_panel=_PANEL)
def init(
    folder: Annotated[Path, typer.Argument(help="The course's folder.")] = Path(),
    example: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Add an example to the course: from-scratch, classifier, competition or images.",
        ),
    ] = None,
) -> None:
    """Start a course, with one small working assignment, or add an example to a course."""
    from autograder.authoring.scaffold import add_example, create_course

    try:
        files = create_course(folder) if example is None else add_example(folder, example)
    except OSError as error:
        raise AutograderError(f"The course cannot be written to {folder}: {error}") from error
    for path in files:
        print(f"Wrote {path}")
    steps = [f"autograder {command} {example or ''}".strip() for command in ("verify", "release")]
    print("\nNext:", *[f"cd {folder}"] * (folder != Path()), *steps, sep="\n  ")


@commands.command(rich_help_panel=_PANEL)
def release(
    assignment_id: AssignmentArgument = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and exit with 1 if assignments/ is stale.")
    ] = False,
    course_folder: CourseOption = None,
) -> None:
    """Write the students' folder, assignments/ID/, and the zip to hand out, dist/ID.zip."""
    from autograder.authoring.folder import differences, released_files, write_folder
    from autograder.authoring.handout import write_handout

    course, assignments = _chosen(course_folder, assignment_id)
    releases = [(assignment, released_files(course, assignment)) for assignment in assignments]
    stale = False
    for assignment, files in releases:
        folder = _shown(course.release_dir(assignment))
        if check:
            found = differences(course, assignment, files)
            stale |= bool(found)
            print(f"{folder} is {'stale:' if found else 'up to date.'}", *found, sep="\n  ")
            continue
        try:
            aside = write_folder(course, assignment, files)
            handout = write_handout(course, assignment, files)
        except OSError as error:
            raise AutograderError(f"{assignment.id} cannot be written: {error}") from error
        print(f"Released {folder} ({len(files)} files). Hand out {_shown(handout)}")
        if aside:
            print(f"  Files that are no part of the release were moved to {_shown(aside)}")
    if stale:
        print("Run `autograder release`, and commit the result.")
        raise typer.Exit(ExitCode.FOUND_FAULTS)


@commands.command(rich_help_panel=_PANEL)
def verify(
    assignment_id: AssignmentArgument = None,
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Make only this run, such as a mistake or blank-2. May be repeated."
        ),
    ] = None,
    quick: Annotated[
        bool,
        typer.Option("--quick", help="Only the solution, the blank, and the first mistake and alternative."),
    ] = False,
    workers: Workers = None,
    sandbox: Sandbox = None,
    course_folder: CourseOption = None,
) -> None:
    """Show that an assignment grades well: its solution, blanks, listed mistakes and alternatives."""
    from rich.console import Console

    from autograder.workflows.verify.assignment import verify_assignment

    course, assignments = _chosen(course_folder, assignment_id)
    if only and len(assignments) > 1:
        raise AutograderError("--only needs an assignment's id.")
    console, unsound = Console(markup=False, highlight=False), []
    for assignment in assignments:
        console.print(f"\n{assignment.id}: {assignment.title}", style="bold")
        try:
            sound = verify_assignment(
                course, assignment, console, only=only or (), quick=quick, workers=workers, sandbox=sandbox
            )
        except CourseError as error:
            console.print(str(error), style="red", soft_wrap=True)
            sound = False
        if not sound:
            unsound.append(assignment.id)
    if unsound:
        console.print(f"\nNot verified: {', '.join(unsound)}")
        raise typer.Exit(ExitCode.FOUND_FAULTS)
