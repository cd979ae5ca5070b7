"""`autograder import`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli import CourseOption
from autograder.cli.ta import Sandbox
from autograder.model.errors import AutograderError, ExitCode

commands = typer.Typer()


@commands.command("import", rich_help_panel="Instructors")
def import_(
    path: Annotated[Path, typer.Argument(help="nbgrader's COURSE/source/ID, or an Otter master notebook.")],
    assignment_id: Annotated[
        str | None, typer.Option("--id", help="The new assignment's id. Default: the source's name.")
    ] = None,
    sandbox: Sandbox = None,
    course_folder: CourseOption = None,
) -> None:
    """Make a native assignment of an nbgrader or Otter one. Where there is no course, one is started."""
    from autograder.course.loader import find_config
    from autograder.workflows.importing import import_assignment

    config = find_config(course_folder)
    folder = config.parent if config else course_folder or Path()
    try:
        imported = import_assignment(path, folder, assignment_id, sandbox)
    except OSError as error:
        raise AutograderError(f"{path} cannot be imported into {folder}: {error}") from error
    conversion = imported.conversion
    for file in imported.files:
        print(f"Wrote {file}")
    print()
    for number, section in enumerate(conversion.sections, 1):
        how = ", ".join(test.name for test in section.checked) or f"a marker ({section.name})"
        print(f"Task {number}: {section.points:g} point{'s' * (section.points != 1)}, from {how}")
    print("\nFor you to look at:", *imported.notes, sep="\n  - ")
    if imported.faults:
        print(f"\n{conversion.id} does not pass `autograder verify` yet:", *imported.faults, sep="\n  ")
        raise typer.Exit(ExitCode.FOUND_FAULTS)
    print(f"\n{conversion.id} passes `autograder verify`. Read its notebook, then release it.")
