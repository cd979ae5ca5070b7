"""What `check` and `package` print."""

from collections.abc import Iterator

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from autograder.course.config import Task
from autograder.model.cells import Cell
from autograder.model.counting import counted
from autograder.model.evidence import Evidence
from autograder.model.results import Finding, Result
from autograder.report.printing import plain
from autograder.report.wording import VERDICTS, rule
from autograder.workflows.student.progress import Work, file_notes, unanswered, unfinished_files

_STYLES = {"pass": "green", "fail": "bold red", "review": "yellow", "not_run": "dim"}
Remark = tuple[str, str]
"""A key of `_STYLES`, and the words."""


def show_check(console: Console, work: Work, result: Result, evidence: Evidence) -> int:
    """Returns how many things need putting right."""
    cells, gaps = evidence.log.cells, unanswered(work)
    sections = {"Files": [("fail", words) for words in unfinished_files(work)]}
    sections["Set-up"] = list(_errors([cell for cell in cells if cell.task is None]))
    for task in work.manifest.assignment.tasks:
        title = f"Task {task.id}: {task.title}{' (optional)' * task.optional}"
        sections[title] = list(_task_remarks(task, result, cells, gaps.get(task.id)))
    sections["Method"] = [_finding(finding) for finding in result.invariants]
    sections["Notes"] = [("not_run", note) for note in [*file_notes(work), *result.notes]]
    for title, remarks in sections.items():
        if remarks:
            console.print(Text(title, "bold"))
        for status, words in remarks:
            console.print(Padding(Text(plain(words), _STYLES[status]), (0, 0, 0, 2), expand=False))
    faults = sum(status == "fail" for remarks in sections.values() for status, _ in remarks)
    console.print(
        Text(f"\n{counted(faults, 'thing')} to put right." if faults else "\nNothing to put right here.")
    )
    console.print("This is not your score: the graded checks remain, and run after you hand in.")
    return faults


def _task_remarks(task: Task, result: Result, cells: list[Cell], gap: str | None) -> Iterator[Remark]:
    own = [cell for cell in cells if cell.task == task.id]
    if gap and task.optional:
        yield "not_run", f"Unanswered: {gap}. That costs nothing."
        return
    if gap:
        yield "fail", f"Unanswered: {gap}."
        if gap == "not started":
            return
    remarks = list(_errors(own))
    for check in (check for found in result.tasks if found.id == task.id for check in found.public_checks):
        words = f"Passed: {check.title}" if check.passed else f"Failed: {check.title}. {check.message}"
        remarks.append(("pass" if check.passed else "fail", words))
    yield from remarks
    if not remarks and not gap:
        yield "pass", "Answered. A person will mark it." if task.written else "Ran. It has no public checks."


def _errors(cells: list[Cell]) -> Iterator[Remark]:
    for cell in cells:
        if error := cell.error:
            yield (
                "fail",
                f"Cell {cell.number} stopped with {error.name}: {error.message:.500} {error.hint}".strip(),
            )


def _finding(finding: Finding) -> Remark:
    words = f"{VERDICTS[finding.status]}: {rule(finding.id).title}."
    if finding.status in ("fail", "review"):
        words += f" {finding.message} {finding.advice}"
    return finding.status, words.strip()
