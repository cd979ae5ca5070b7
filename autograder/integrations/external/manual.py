"""The result of a task that a person marks, before they do."""

from collections.abc import Sequence

from autograder.course.config import Assignment, Task
from autograder.integrations.external.handout import as_markdown
from autograder.integrations.external.source import Source
from autograder.judge.answer_notes import image_notes
from autograder.judge.answers import find_answer
from autograder.model.cells import Cell
from autograder.model.results import Answer, TaskResult


def manual_result(task: Task, assignment: Assignment, source: Source, cells: Sequence[Cell]) -> TaskResult:
    own = [cell for cell in cells if cell.task == task.id]
    if text := as_markdown([cell for cell in own if cell.answer]):
        answer: Answer | None = Answer(text=text, notes=image_notes(text))
    else:
        # Where the blank still stands, unknown text under other tasks is a header or a remark.
        is_blank = any(cell.source in source.blanks for cell in own)
        prose = [cell for cell in (own if is_blank else cells) if cell.kind == "markdown"]
        written = [other.id for other in assignment.tasks if other.written]
        answer = find_answer(task, prose, source.handout, [], written) if own else None
    if answer is None and own and task.id in source.always_marked:
        answer = Answer(text="", notes=["This task has no cell for its answer, and none was added below it."])
    return TaskResult(
        id=task.id, score=None if answer and task.points else 0, max_score=task.points, answer=answer
    )
