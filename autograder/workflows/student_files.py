"""Runs a notebook with the student's own files, for the grader and for `check` alike."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from autograder.execute import Job
from autograder.intake.other_files import FileRules
from autograder.model.evidence import Evidence


def run_with_files(
    run: Callable[[Job], Evidence], job: Job, rules: FileRules, files: Mapping[str, bytes]
) -> tuple[Job, Evidence]:
    """The job as it ran, and its evidence. A required file that is missing runs as it was released."""
    given = {name: path for name, path in job.files.items() if name not in rules.required}
    job = replace(job, files=given, student_files={**rules.required, **files})
    evidence = run(job)
    for cell in evidence.log.cells:
        if cell.path in rules.required:
            cell.missing = cell.path not in files
            cell.worked = not cell.missing and rules.is_worked(cell.path, files[cell.path])
    return job, evidence
