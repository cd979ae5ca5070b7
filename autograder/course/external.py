"""The keys that go with `source`, which lists an nbgrader or Otter assignment, and those that do not."""

import math
from collections.abc import Iterator

from autograder.course.config import Assignment
from autograder.course.yaml_file import Problem


def source_problems(assignment: Assignment) -> Iterator[Problem]:
    if assignment.source is None:
        if not assignment.tasks:
            yield ("tasks",), "needs at least one task."
        for key in ("notebook", "questions"):
            if getattr(assignment, key):
                yield (key,), "is only for an nbgrader or Otter assignment, which has a `source`."
        return
    if assignment.tasks:
        yield ("tasks",), "come from `source`. Change their points or rubrics under `questions`."
    if assignment.release:
        yield ("release",), "does not go with `source`, which has its own files."
    for name, question in assignment.questions.items():
        total = sum(item.points for item in question.rubric)
        if question.rubric and question.points is not None and not math.isclose(total, question.points):
            yield ("questions", name, "rubric"), f"adds up to {total:g}, not to {question.points:g} points."
        elif question.rubric and total < 0:
            yield ("questions", name, "rubric"), "adds up to less than 0."
