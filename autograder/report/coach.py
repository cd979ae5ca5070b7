"""The coach's outputs, as HTML that needs no script or stylesheet and as plain text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from autograder.course.config import Assignment
from autograder.model.results import CellActivity, Finding
from autograder.report.environment import make_environment
from autograder.report.wording import VERDICTS, rule

Bundle = dict[str, str]
"""An output's forms by media type."""
Tone = Literal["broken", "warning", "advice", "info"]

_templates = make_environment()


@dataclass(frozen=True)
class Note:
    tone: Tone
    title: str
    message: str
    why: str = ""
    advice: str = ""
    doubt: str = ""


def note_bundle(note: Note) -> Bundle:
    title = note.title and f"{note.title}."
    lines = [f"Coach: {title} {note.message}".replace("  ", " ", 1), note.doubt, note.why]
    return _bundle("note", [*lines, note.advice and f"What to do: {note.advice}"], note)


def status_bundle(
    assignment: Assignment | None,
    findings: Sequence[Finding],
    timeline: Sequence[CellActivity],
    counts: Mapping[int, int],
    remarks: Sequence[str],
) -> Bundle:
    """`counts` gives the execution count of each cell that the timeline numbers."""
    title = f"The rules of “{assignment.title}”, so far" if assignment else "An audit of the method, so far"
    verdicts = (f"{VERDICTS[found.status]}: {rule(found.id).title}. {found.message}" for found in findings)
    lines = [f"Coach: {title}.", *remarks, *verdicts]
    return _bundle("status", lines, title, assignment, findings, timeline, counts, remarks)


def report_bundle(name: str, text: str, remarks: Sequence[str]) -> Bundle:
    title = f"A check of {name}, run from the top"
    return _bundle("report", [f"Coach: {title}.", *remarks, text], title, text, remarks)


def _bundle(macro: str, lines: list[str], *arguments: Any) -> Bundle:
    html = getattr(_templates.get_template("coach.html").module, macro)(*arguments)
    return {"text/html": str(html).strip(), "text/plain": "\n".join(filter(None, lines))}
