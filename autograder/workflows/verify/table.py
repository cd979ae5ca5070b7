"""Shows the verdicts on an assignment's trials."""

from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from autograder.report.wording import points
from autograder.workflows.verify.run import TrialVerdict

_WANTED = {
    "solution": "all",
    "alternative": "all",
    "blank": "0",
    "task": "0 there",
    "cells": "a loss",
    "mistake": "a loss",
}


def show_verdicts(console: Console, verdicts: Sequence[TrialVerdict], notes: Sequence[str]) -> None:
    table = Table(
        "Run",
        "Wants",
        "Points",
        "Lost in",
        "Caught by",
        "",
        box=None,
        header_style="bold",
        padding=(0, 1, 0, 0),
    )
    table.columns[0].no_wrap = table.columns[1].no_wrap = table.columns[2].no_wrap = True
    table.columns[4].overflow = "fold"
    for verdict in verdicts:
        trial, outcome = verdict.trial, verdict.outcome
        automatic = [task for task in outcome.result.tasks if task.checks and not task.optional]
        earned = sum(task.score or 0 for task in automatic)
        table.add_row(
            trial.name,
            _WANTED[trial.kind],
            f"{points(earned)}/{points(sum(task.max_score for task in automatic))}",
            " ".join(task.id for task in outcome.short),
            "\n".join(outcome.failed) if trial.kind == "mistake" else "",
            Text("FAIL", "bold red") if verdict.faults else Text("ok", "green"),
        )
    console.print(table)
    for verdict in verdicts:
        for fault in verdict.faults:
            console.print(Text.assemble((f"{verdict.trial.name}: ", "bold red"), fault), soft_wrap=True)
    for note in notes:
        console.print(Text.assemble(("Note: ", "yellow"), note), soft_wrap=True)
