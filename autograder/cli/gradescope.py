"""The command that packs an assignment for Gradescope."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli import CourseOption
from autograder.cli._staff import storage_faults
from autograder.cli.ta import Sandbox
from autograder.integrations.gradescope.visibility import Visibility
from autograder.report.printing import say

commands = typer.Typer()


@commands.command(rich_help_panel="Instructors")
def gradescope(
    assignment: Annotated[str, typer.Argument(metavar="ID", help="The assignment's id.")],
    out: Annotated[
        Path | None, typer.Option(help="The zip to write. Default: dist/ID-gradescope.zip.")
    ] = None,
    minutes: Annotated[int, typer.Option(min=2, max=40, help="The timeout that is set in Gradescope.")] = 10,
    visibility: Annotated[
        Visibility, typer.Option(help="When students see scores and graded checks.")
    ] = Visibility.AFTER_PUBLISHED,
    extra_index: Annotated[
        str | None, typer.Option(metavar="URL", help="A further pip index, such as PyTorch's of CPU builds.")
    ] = None,
    sandbox: Sandbox = None,
    course: CourseOption = None,
) -> None:
    """Build the autograder zip to upload to Gradescope."""
    from autograder.course.loader import load_course
    from autograder.gradebook.book import Setup
    from autograder.model.files import write_whole
    from autograder.workflows.gradescope.bundle import build_bundle, next_steps
    from autograder.workflows.grading.opening import open_course_grader

    found = load_course(course)
    with (
        storage_faults(),
        open_course_grader(Setup(source=found.root, sandbox=sandbox), assignment) as grader,
    ):
        bundle = build_bundle(grader, minutes, visibility, extra_index)
        path = out or found.dist_dir() / f"{assignment}-gradescope.zip"
        write_whole(path, bundle)
    say(
        f"Wrote {path}. It holds the solution, so keep it from students.",
        *next_steps(grader, minutes, extra_index),
    )
