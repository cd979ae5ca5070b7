"""The command that lists submissions that are alike."""

import typer

from autograder.cli._staff import Folder, opened
from autograder.model.counting import counted
from autograder.report.printing import say, table

commands = typer.Typer()


@commands.command(rich_help_panel="TAs: marking")
def similarity(folder: Folder) -> None:
    """List the pairs of submissions that share unusual code or prose. It changes no score."""
    from autograder.workflows.similarity.compare import ClassComparison

    with opened(folder, to_read=True) as book:
        report = ClassComparison(book).report()
    say(f"Compared {counted(report.compared, 'submission')}: {counted(len(report.pairs), 'pair')} to read.")
    if report.pairs:
        rows = [
            [
                *(pair.first.names, pair.second.names),
                f"{counted(pair.code.tokens, 'token')} ({pair.code.share:.0%})",
                f"{counted(pair.prose.tokens, 'word')} ({pair.prose.share:.0%})",
            ]
            for pair in report.pairs
        ]
        table(["First", "Second", "Shared code", "Shared prose"], rows, numbers=range(2, 4))
        say("Being alike does not show who copied, or that anyone did. `serve` shows each pair side by side.")
    say(*report.notes)
