"""What publishing lets a student see."""

from autograder.gradebook.book import Gradebook
from autograder.gradebook.grade import StudentGrade
from autograder.model.results import CheckResult, Result, TaskResult


def publish(book: Gradebook, *, who: str) -> None:
    """Covers the attempts received so far. A later one would otherwise show its score as soon as it ran."""
    with book.transaction():
        book.set("web_published_through", book.rows("SELECT coalesce(max(id), 0) FROM attempts")[0][0])
        book.publish(who=who)


def is_published(book: Gradebook, attempt: int | None) -> bool:
    return book.published and (attempt or 0) <= int(book.setting("web_published_through", attempt or 0))


def with_rubric(book: Gradebook, grade: StudentGrade, result: Result) -> Result:
    """The result, with each written task's rubric listed as its checks."""
    tasks = [
        task.model_copy(update={"checks": [*task.checks, *_rubric_lines(book, grade, task)]})
        for task in result.tasks
    ]
    return result.model_copy(update={"tasks": tasks})


def _rubric_lines(book: Gradebook, grade: StudentGrade, task: TaskResult) -> list[CheckResult]:
    mark = grade.marks.get(task.id)
    if mark is None or not mark.items or task.id in grade.overrides:
        return []
    # What a marker added for one student, or a deduction, is listed only where it applies.
    lines = [
        (item.text, item.points if item.id in mark.items else 0, max(item.points, 0))
        for item in book.rubric.items(task.id)
        if item.id in mark.items or (item.configured_points is not None and item.points > 0)
    ]
    if mark.adjustment:
        lines.append(("The marker's adjustment", mark.adjustment, 0))
    return [
        CheckResult(title=title, passed=score >= most, score=score, max_score=most)
        for title, score, most in lines
    ]
