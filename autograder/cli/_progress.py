"""The progress bar of `grade` and `regrade`, on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from autograder.report.printing import plain

INTERRUPTED = 130


class ProgressBar:
    def __init__(self) -> None:
        console = Console(stderr=True)
        self.bar = Progress(
            *Progress.get_default_columns(),
            MofNCompleteColumn(),
            console=console,
            disable=not console.is_terminal,
            # Redirected streams would hand the console's lock to forked workers.
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._task = self.bar.add_task("Grading", visible=False)

    def notice(self, text: str) -> None:
        # A closed pipe must not stop the grading.
        with suppress(OSError):
            typer.echo(plain(text), err=True)

    def progress(self, done: int, total: int) -> None:
        self.bar.update(self._task, completed=done, total=total, visible=True)
        if not done:
            self.bar.start()


@contextmanager
def progress_bar() -> Iterator[ProgressBar]:
    shown = ProgressBar()
    try:
        try:
            yield shown
        finally:
            if shown.bar.live.is_started:
                shown.bar.stop()
    except KeyboardInterrupt:
        shown.notice("Stopped. What was graded is stored. Run the same command again for the rest.")
        raise typer.Exit(INTERRUPTED) from None
