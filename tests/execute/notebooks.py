"""Builds small notebooks and reads their evidence."""

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.course.config import Assignment, Limits
from autograder.execute import Job
from autograder.model.questions import TaskQuestions

FIT = "from sklearn.linear_model import Ridge\nmodel = Ridge().fit([[1.0], [2.0], [4.0]], [1, 2, 3])"


def code(source, **settings):
    return new_code_cell(source, metadata={"autograder": settings} if settings else {})


def markdown(source, **settings):
    return new_markdown_cell(source, metadata={"autograder": settings} if settings else {})


def notebook(*cells):
    return new_notebook(cells=[code(cell) if isinstance(cell, str) else cell for cell in cells])


def assignment(**last_task):
    tasks = [{"id": n, "title": title, "points": 1} for n, title in enumerate(["Split", "Fit", "Test"], 1)]
    tasks[-1].update(last_task)
    return Assignment(id="lab", title="Lab", tasks=tasks)


def job(*cells, names=(), asks=(), limits=None, **settings):
    """Every task is asked the same questions."""
    asked = TaskQuestions(names=list(names), asks={ask.key: ask for ask in asks})
    settings = {"assignment": assignment(), "questions": dict.fromkeys("123", asked)} | settings
    return Job(notebook(*cells), limits=Limits(**limits or {}), **settings)


def statuses(evidence):
    return [cell.status for cell in evidence.log.cells if cell.kind == "code"]


def printed(evidence, position=-1):
    outputs = evidence.log.cells[position].outputs
    return "".join(output.data for output in outputs if output.kind == "text").strip()


def events(evidence, kind):
    return [event for event in evidence.log.events if event.kind == kind]


def snapshots(evidence):
    return [(event.task, event.values) for event in events(evidence, "snapshot")]
