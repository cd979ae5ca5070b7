"""Finds the notebooks to audit, and runs them."""

from collections.abc import Iterator
from pathlib import Path

from nbformat import NotebookNode

from autograder.course.config import Limits
from autograder.execute import Job, libraries_used
from autograder.gradebook.book import Setup
from autograder.judge.audit.audit import Audit, audit
from autograder.model.errors import AutograderError
from autograder.model.evidence import Evidence
from autograder.model.notebook import Unreadable, read_notebook
from autograder.workflows.audit.files import files_in, supply
from autograder.workflows.grading.opening import make_executor
from autograder.workflows.grading.workers import in_threads, worker_count
from autograder.workflows.probe.audit import first_run, probe


def find_notebooks(path: Path) -> dict[str, Path]:
    """By their path in the folder, less the suffix."""
    if path.is_file():
        return {path.stem: path}
    if not path.is_dir():
        raise AutograderError(f"{path} does not exist.")
    found = {name[:-6]: file for name, file in files_in(path).items() if name.lower().endswith(".ipynb")}
    if not found:
        raise AutograderError(f"{path} holds no .ipynb file.")
    return found


def audit_notebooks(
    notebooks: dict[str, Path], data: Path | None, limits: Limits, sandbox: str | None, workers: int | None
) -> Iterator[tuple[Audit, Evidence | None]]:
    if data and not data.is_dir():
        raise AutograderError(f"--data names a folder, and {data} is not one.")
    given = files_in(data) if data else {}
    readable = (
        notebook for file in notebooks.values() if not isinstance(notebook := _read(file, limits), str)
    )
    folders = sorted({file.parent for file in notebooks.values()})
    with make_executor(Setup(source=Path(), sandbox=sandbox), libraries_used(readable), folders) as executor:

        def run(name: str) -> tuple[Audit, Evidence | None]:
            notebook = _read(notebooks[name], limits)
            if isinstance(notebook, str):
                return Audit(notebook=name, status="unreadable", complete=False, notes=[notebook]), None
            files, notes = supply(notebook, notebooks[name].parent, given)
            reports = first_run(executor, job := Job(notebook=notebook, files=files, limits=limits))
            evidence = reports.evidence
            evidence.log.notes += notes
            try:
                found = audit(evidence, name)
                # A fault that the record shows would move the predictions too.
                evidence.log.probe = None if found.failed else probe(executor, job, reports)
                return audit(evidence, name) if evidence.log.probe else found, evidence
            except Exception as error:  # one odd notebook must not cost a class its reports
                note = f"The audit itself failed, through no fault of the notebook: {error!r:.200}"
                return Audit(notebook=name, status="grader_error", complete=False, notes=[note]), evidence

        yield from (done for _, done in in_threads(run, iter(notebooks), worker_count(workers)))


def _read(file: Path, limits: Limits) -> NotebookNode | str:
    """The notebook, or why it cannot be read."""
    try:
        if file.stat().st_size > limits.upload_mb << 20:
            return f"The file is larger than {limits.upload_mb} MB."
        return read_notebook(file.read_bytes())
    except (Unreadable, OSError) as error:
        return str(error)
