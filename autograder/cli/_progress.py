"""The progress bar of `grade` and `regrade`, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from autograder.report.printing import warn

INTERRUPTED = 130


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """Gives a function to tell how many are done, and of how many. The bar shows from its first call."""
    console = Console(stderr=True)
    bar = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        disable=not console.is_terminal,
        # Redirected streams would hand the console's lock to forked workers.
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task = bar.add_task("Grading")

    def show(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total)
        bar.start()

    try:
        try:
            yield show
        finally:
            if bar.live.is_started:
                bar.stop()
    except KeyboardInterrupt:
        warn("Stopped. What was graded is stored. Run the same command again for the rest.")
        raise typer.Exit(INTERRUPTED) from None
