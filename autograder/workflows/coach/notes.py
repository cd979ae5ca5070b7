"""Decides which findings are worth a note under a cell, and words them for a live notebook."""

import re
import sys
from collections.abc import Hashable
from dataclasses import dataclass

from autograder.course.config import Assignment
from autograder.model.counting import counted
from autograder.model.results import Finding
from autograder.report.coach import Note, Tone
from autograder.report.wording import rule
from autograder.workflows.coach.history import CellRun
from autograder.workflows.coach.rules import Budget, Judgement
from autograder.workflows.coach.working_notebook import WorkingNotebook

UNREAD_PLOTTERS = ("altair", "bokeh", "bqplot", "holoviews", "pygal")
"""The grader shows their figures to a person, and the coach cannot see them at all."""
LEFT_OVER = (
    "This rests on values from a cell that has since changed, or that stands further down. "
    "Run the cells again from the top, and the note goes if the notebook is sound."
)
TEST_SEEN = Note(
    "advice",
    "The model changed after it was tested",
    "You had seen its results on the test rows before this change. That costs nothing, but if they guided "
    "the change, the next test score will flatter the model.",
    advice="Compare models on validation rows, and test once, when you have chosen.",
)

_CELL = re.compile(r"\b([Cc])ell(s?) (\d+)(?: to (\d+))?")


@dataclass(frozen=True)
class NotedFinding:
    """A finding that is to be shown, whichever cell it comes to stand under."""

    finding: Finding
    tone: Tone
    doubt: str
    runs: dict[int, CellRun]
    """Those that it names."""

    def note(self, under: str) -> Note:
        words, at = rule(self.finding.id), self.runs.get(self.finding.cell or 0)
        title = words.fault if self.tone == "broken" else f"Careful: {words.fault.lower()}"
        message = with_counts(self.finding.message, self.runs, under)
        if at and at.cell != under and (line := _first_line(at.source)):
            message += f" Cell [{at.count}] begins `{line}`."
        return Note(self.tone, title, message, words.why, self.finding.advice, self.doubt)


def noted_findings(
    judgement: Judgement, notebook: WorkingNotebook, assignment: Assignment | None
) -> dict[Hashable, NotedFinding]:
    """By what stays the same while a mistake does. What a person would have to decide gets no note."""
    failed = [f for f in judgement.findings if f.status == "fail" and _is_due(f, notebook)]
    pending = [] if any(f.id == "no_leakage" for f in failed) else judgement.pending
    found: dict[Hashable, NotedFinding] = {}
    for finding in (*failed, *pending):
        named = {finding.cell, *(int(n) for match in _CELL.findall(finding.message) for n in match[2:] if n)}
        runs = {number: notebook.runs[number] for number in named if number and number in notebook.runs}
        doubt, at = _doubt(finding, runs, notebook, assignment), runs.get(finding.cell or 0)
        tone: Tone = "broken" if finding.status == "fail" and not doubt else "warning"
        found.setdefault(
            (finding.id, finding.task or (at and at.cell)), NotedFinding(finding, tone, doubt, runs)
        )
    return found


def for_status(finding: Finding, notebook: WorkingNotebook) -> Finding:
    message = with_counts(finding.message, notebook.runs)
    if finding.status == "fail" and not _is_due(finding, notebook):
        message = f"Task {finding.task} may have cells yet to run. So far: {message}"
        return finding.model_copy(update={"status": "not_run", "message": message})
    return finding.model_copy(update={"message": message})


def budget_note(budget: Budget) -> Note:
    where = f" in task {budget.task}" if budget.task else ""
    return Note("info", "", f"{budget.spent:,} of {counted(budget.limit, 'configuration')} used{where}.")


def with_counts(message: str, runs: dict[int, CellRun], under: str | None = None) -> str:
    """The judge counts cells from the top. On the screen, each has its execution count beside it."""

    def renamed(match: re.Match[str]) -> str:
        named = [runs.get(int(number)) for number in match.groups()[2:] if number]
        if len(named) == 1 and named[0] and named[0].cell == under and not named[0].replaced_at:
            return "This cell" if match[1] == "C" else "this cell"
        return f"{match[1]}ell{match[2]} " + " to ".join(f"[{run.count if run else ' '}]" for run in named)

    return _CELL.sub(renamed, message)


def _is_due(finding: Finding, notebook: WorkingNotebook) -> bool:
    if finding.id != "figure_panels":
        return True
    return notebook.is_over(finding.task) and sys.modules.keys().isdisjoint(UNREAD_PLOTTERS)


def _doubt(
    finding: Finding, runs: dict[int, CellRun], notebook: WorkingNotebook, assignment: Assignment | None
) -> str:
    """Why what the kernel did may not be what the notebook does when it is graded."""
    involved = notebook.selection.events if finding.id == "search_budget" else runs.values()
    if any(map(notebook.may_be_left_over, involved)):
        return LEFT_OVER
    at = runs.get(finding.cell or 0)
    if assignment and at and notebook.task_is_guessed(at) and _depends_on_task(finding, assignment):
        where = f"part of task {task}" if (task := notebook.task_of(at)) else "set-up"
        return (
            f"The cell is not in the saved notebook, so it was taken for {where}. If it belongs to another "
            "task, start it with a comment such as `# Task 3`, or save, and run it again."
        )
    return ""


def _depends_on_task(finding: Finding, assignment: Assignment) -> bool:
    settings, tasks = getattr(assignment.invariants, finding.id), assignment.task_ids
    if finding.id == "test_once" and finding.task in tasks[: tasks.index(settings.opens)]:
        return True
    return bool(settings.exempt or getattr(settings, "own_limits", None))


def _first_line(source: str) -> str:
    lines = (line.strip() for line in source.replace("`", "").splitlines())
    line = next((line for line in lines if line and not line.startswith(("#", "%", "import ", "from "))), "")
    return line if len(line) <= 60 else f"{line[:59]}…"
