"""The student's commands."""

import hashlib
from pathlib import Path
from typing import Annotated

import typer

from autograder.model.errors import ExitCode

commands = typer.Typer()

_PANEL = "Students"
NotebookArgument = Annotated[
    Path | None, typer.Argument(help="Your notebook. Default: the only one in this folder.")
]


@commands.command(rich_help_panel=_PANEL)
def check(notebook: NotebookArgument = None) -> None:
    """Run your notebook from the top, and show public checks, rules of method and unanswered tasks."""
    from rich.console import Console

    from autograder.workflows.student.check import run_check
    from autograder.workflows.student.progress import open_work
    from autograder.workflows.student.show import show_check

    work, console = open_work(notebook), Console(markup=False, highlight=False)
    with console.status("Running your notebook from the top"):
        result, evidence = run_check(work)
    if show_check(console, work, result, evidence):
        raise typer.Exit(ExitCode.FOUND_FAULTS)


@commands.command(rich_help_panel=_PANEL)
def package(notebook: NotebookArgument = None) -> None:
    """Make the file to hand in."""
    from autograder.workflows.student.package import write_package
    from autograder.workflows.student.progress import file_notes, open_work, unanswered, unfinished_files

    work = open_work(notebook)
    path = write_package(work)
    for task, gap in unanswered(work).items():
        if not work.manifest.assignment.task(task).optional:
            print(f"Task {task} is unanswered: {gap}.")
    for words in (*unfinished_files(work), *file_notes(work)):
        print(words)
    names = [work.path.name, *work.others.files]
    print(f"Hand in {path}. It holds {', '.join(names)} as you last saved {'them' if names[1:] else 'it'}.")
    print(f"SHA-256 of the notebook: {hashlib.sha256(work.content).hexdigest()}")
