"""Runs a whole notebook from the top under the coach, to hold its findings against the grader's."""

import json
import shutil
from dataclasses import dataclass

from autograder.authoring.folder import released_files
from autograder.model.results import Finding
from tests.support.live_notebook import COACH

_FINDINGS = f"""
(lambda coach: print(__import__("json").dumps(
    [finding.model_dump(mode="json") for finding in coach.conclusion(coach.notebook()).findings]
)))({COACH})
"""


@dataclass
class Coached:
    invariants: list[Finding]
    notes: list[str]
    """Every note that a cell showed on the way, less those on the budget."""
    last_notes: list[str]
    """Those still on the screen."""


def write_released_folder(course, name, folder):
    """With its data, which a student's first cell would download."""
    assignment = course.assignment(name)
    for file, content in released_files(course, assignment).items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_bytes(content)
    for file, path in course.data_files(assignment).items():
        shutil.copyfile(path, folder / "data" / file)
    return folder


def run_coached(kernel, folder, path):
    notebook = kernel.notebook(folder)
    notebook.open(path)
    notebook.save()
    notebook.evaluate("%load_ext autograder")
    shown = {}
    for cell in [cell for cell in notebook.document.cells if cell.cell_type == "code"]:
        notebook.run(cell.id, may_fail=True)
        shown |= dict.fromkeys(_on_rules(notebook.notes))
    shown |= dict.fromkeys(last := _on_rules(notebook.wait_for_probe()))
    findings = json.loads(notebook.evaluate(_FINDINGS).splitlines()[-1])
    return Coached(list(map(Finding.model_validate, findings)), list(shown), last)


def _on_rules(notes):
    return [note.strip() for note in "\n".join(notes.values()).split("Coach: ")[1:] if not note[0].isdigit()]


def faults(findings):
    """What is broken or left to a person, points aside: the rule, the task, the cell and the words."""
    findings = [found.without_points or found for found in findings]
    return sorted(
        (found.id, found.status, found.task or "", found.cell or 0, found.message)
        for found in findings
        if found.status in ("fail", "review")
    )
