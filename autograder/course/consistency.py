"""What the schema cannot see in a config: how its parts refer to each other."""

import math
import re
from collections.abc import Iterator
from pathlib import PureWindowsPath

from autograder.course import term_consistency
from autograder.course.config import Assignment, Config, DataFile, Task
from autograder.course.invariants import Invariants
from autograder.course.yaml_file import Key, Problem, choices

_NEED_PARTITIONS = ("split_disjoint", "no_leakage", "test_once")
_NEED_DATASET = (*_NEED_PARTITIONS, "search_budget", "time_order")


def problems(config: Config) -> Iterator[Problem]:
    for name, file in config.data.items():
        yield from _data_file(("data", name), name, file)
    yield from _repeated_ids("assignments", [assignment.id for assignment in config.assignments])
    for position, assignment in enumerate(config.assignments):
        for key, message in _assignment(assignment, config):
            yield ("assignments", position, *key), message
    yield from term_consistency.problems(config)


def _repeated_ids(key: str, ids: list[str]) -> Iterator[Problem]:
    """Letter case is ignored, since ids become file names."""
    for position, name in enumerate(ids):
        if name.lower() in map(str.lower, ids[:position]):
            yield (key, position, "id"), f"`{name}` stands twice. Each must be unique."


def _inside(key: Key, path: str, folder: str) -> Iterator[Problem]:
    # Windows' rules are the wider ones: both slashes divide, and a drive is an anchor too.
    parsed = PureWindowsPath(path)
    if parsed.anchor or ".." in parsed.parts or not parsed.parts:
        yield key, f"`{path}` must be a relative path inside {folder}, without `..`."


def _data_file(key: Key, name: str, file: DataFile) -> Iterator[Problem]:
    if not re.fullmatch(r"\w[\w .()+-]*", name):
        yield key, "must be a plain file name, such as `houses.csv`. Notebooks find it in `data/`."
    if (file.path is None) == (file.url is None):
        yield key, "needs either `path`, or `url` with `sha256`."
    if file.path is not None:
        yield from _inside((*key, "path"), file.path, "the course folder")
    if file.url is not None and not file.url.startswith(("https://", "http://")):
        yield (*key, "url"), "must start with https:// or http://."
    if file.url is not None and not file.sha256:
        yield (*key, "sha256"), "is required with `url`, so that everyone gets the same file."


def _assignment(assignment: Assignment, config: Config) -> Iterator[Problem]:
    yield from _source(assignment)
    yield from _repeated_ids("tasks", assignment.task_ids)
    for position, task in enumerate(assignment.tasks):
        yield from _task(("tasks", position), task)
    for position, name in enumerate(assignment.data):
        if name not in config.data:
            yield ("data", position), f"`{name}` is not in the course's `data`. {choices(name, config.data)}"
    for position, path in enumerate(assignment.release):
        yield from _inside(("release", position), path, f"solutions/{assignment.id}")
    for key, task_id in task_references(assignment):
        if assignment.tasks and task_id not in assignment.task_ids:
            yield key, f"there is no task `{task_id}`. {choices(task_id, assignment.task_ids)}"
    yield from _rows(assignment)
    yield from _invariants(assignment)
    if (deadline := assignment.deadline) and deadline.closes and deadline.closes < deadline.due:
        yield ("deadline", "closes"), "cannot be before `due`."


def _task(key: Key, task: Task) -> Iterator[Problem]:
    if not task.id.isalnum():  # The schema also admits the names of Otter's questions.
        yield (*key, "id"), "must be letters and digits only, to stand in a `## Task N` heading."
    if not task.points and not task.optional:
        yield (*key, "points"), "must be above 0, unless the task is `optional`."
    if task.requires and not task.optional:
        yield (*key, "requires"), "is only for an `optional` task."
    if written := task.written:
        total = sum(item.points for item in written.rubric)
        if not math.isclose(total, task.points):
            yield (
                (*key, "written", "rubric"),
                f"adds up to {total:g}, but the task has {task.points:g} points.",
            )
        if written.sentences and not 0 < written.sentences[0] <= written.sentences[1]:
            yield (*key, "written", "sentences"), "must be the least and then the most, such as [3, 6]."


def task_references(assignment: Assignment) -> Iterator[tuple[Key, str]]:
    invariants = assignment.invariants
    if assignment.partitions:
        yield ("partitions", "task"), assignment.partitions.task
    for name, rule in invariants:
        for task in rule.exempt if rule else []:
            yield ("invariants", name, "exempt"), task
    if invariants.search_budget:
        for task in invariants.search_budget.own_limits:
            yield ("invariants", "search_budget", "own_limits", task), task
    if invariants.test_once:
        yield ("invariants", "test_once", "opens"), invariants.test_once.opens
    if invariants.figure_panels:
        for position, panel in enumerate(invariants.figure_panels.panels):
            yield ("invariants", "figure_panels", "panels", position, "task"), panel.task


def _rows(assignment: Assignment) -> Iterator[Problem]:
    if dataset := assignment.dataset:
        if (dataset.file is None) == (dataset.variable is None):
            yield ("dataset",), "needs either `file` or `variable`."
        for key, file in (("file", dataset.file), ("test_file", dataset.test_file)):
            if file is not None and file not in assignment.data and not assignment.source:
                allowed = choices(file, assignment.data)
                yield ("dataset", key), f"`{file}` is not in this assignment's `data`. {allowed}"
        if dataset.test_file and not dataset.file:
            yield ("dataset", "test_file"), "needs `file`, which holds the training rows."
        elif dataset.test_file and dataset.test_file == dataset.file and not dataset.file.endswith(".npz"):
            yield ("dataset", "test_file"), "must differ from `file`. Only an .npz file can hold both parts."
        if dataset.predictions and not dataset.test_file:
            yield ("dataset", "predictions"), "is for a `test_file`. Use `partitions.predictions`."
        if dataset.variable and not assignment.partitions:
            yield ("dataset", "variable"), "is read when the split is made, so it needs `partitions`."
    if assignment.partitions:
        for part, names in assignment.partitions.variables.items():
            for name in names:
                if not name.split(".")[0].isidentifier():
                    yield (
                        ("partitions", part),
                        f"`{name}` is not a variable. Write a list: [X_{part}, y_{part}].",
                    )


def _invariants(assignment: Assignment) -> Iterator[Problem]:
    invariants, arrives_split = assignment.invariants, assignment.dataset and assignment.dataset.test_file
    for name in Invariants.model_fields:
        if name not in invariants.model_fields_set:
            continue
        key = ("invariants", name)
        if getattr(invariants, name) is None:
            yield key, "is empty. Write `{}` to turn it on with its defaults, or delete the line."
        if name in _NEED_DATASET and not assignment.dataset:
            yield key, "needs the assignment's `dataset`, the table whose rows it follows."
        if name in _NEED_PARTITIONS and not (assignment.partitions or arrives_split):
            yield (
                key,
                "needs the assignment's `partitions`, the variables that hold the split, "
                "or a `dataset.test_file`.",
            )
    if invariants.test_once and assignment.partitions:
        order, opens, split = assignment.task_ids, invariants.test_once.opens, assignment.partitions.task
        if opens in order and split in order and order.index(opens) < order.index(split):
            yield (
                ("invariants", "test_once", "opens"),
                f"cannot be before task {split}, which makes the split.",
            )


def _source(assignment: Assignment) -> Iterator[Problem]:
    """The keys that go with an nbgrader or Otter assignment's `source`, and those that do not."""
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
