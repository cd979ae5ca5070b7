"""Arguments and steps that the TA's commands share."""

import getpass
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.model.errors import AutograderError, CourseError

if TYPE_CHECKING:
    from autograder.gradebook.book import Gradebook
    from autograder.gradebook.term import Term

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The folder that `grade` wrote to.")]
FolderOrTerm = Annotated[
    Path, typer.Argument(metavar="DIR", help="The folder that `grade` wrote to, or a term of such folders.")
]
StudentName = Annotated[str, typer.Argument(metavar="STUDENT", help="An id, a name or an email address.")]
Who = Annotated[
    str | None,
    typer.Option("--who", envvar="AUTOGRADER_WHO", help="Your name in the history. Default: your login."),
]
Why = Annotated[str, typer.Option("--why", help="The reason, for the history.")]
Zone = Annotated[
    str | None, typer.Option("--timezone", help="For times without an offset, such as America/New_York.")
]


def signature(who: str | None) -> str:
    try:
        return who or getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "staff"


@contextmanager
def storage_faults() -> Iterator[None]:
    """A full disk or a folder that may not be written is the user's to put right."""
    try:
        yield
    except (AutograderError, BrokenPipeError):
        raise
    except (sqlite3.OperationalError, OSError) as error:
        raise AutograderError(f"{error}. What was stored before is safe: run the command again.") from error


@contextmanager
def opened(folder: Path, *, to_read: bool = False) -> "Iterator[Gradebook]":
    from autograder.gradebook.book import Gradebook
    from autograder.gradebook.term import is_term

    if is_term(folder):
        raise AutograderError(
            f"{folder} is a term. Name one assignment's folder in it, as in {folder / 'ID'}."
        )
    with storage_faults(), Gradebook.open(folder, to_read=to_read) as book:
        yield book


@contextmanager
def opened_term(folder: Path, *, to_read: bool = False, follow: bool = True) -> "Iterator[Term]":
    """A term, or one assignment's folder. With `follow`, as the course's config has it now."""
    from autograder.gradebook.term import Term
    from autograder.workflows.term import follow_term, write_term_outputs

    with storage_faults(), Term.open(folder, to_read=to_read) as term:
        try:
            if follow:
                follow_term(term.enclosing or term)
        except CourseError as error:
            print(f"{error}\nThe term is as the config was when it could last be read.", file=sys.stderr)
        try:
            yield term
        finally:
            write_term_outputs(term.enclosing or term)


@contextmanager
def changing(folder: Path) -> "Iterator[Gradebook]":
    """The change is made whole or not at all, and the scores and the feedback follow it.

    Print only after the block: a failed print inside it would undo the change.
    """
    from autograder.report.outputs import write_outputs
    from autograder.workflows.term import term_in_step

    with opened(folder) as book:
        with term_in_step(book), book.transaction():
            yield book
        write_outputs(book)
