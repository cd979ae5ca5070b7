"""The schema of `grading_config.yml`."""

from datetime import datetime
from typing import Any

from pydantic import AwareDatetime, Field, model_validator

from autograder.course.fields import ConfigSection, Names, TaskId
from autograder.course.invariants import Dataset, Invariants, Partitions
from autograder.course.term import TermRules
from autograder.model.results import Result, Status

ANSWER_PLACEHOLDER = "_Type your answer here, replacing this text._"


class DataFile(ConfigSection):
    """A file or folder that notebooks find at `data/NAME`. Give `path`, or for a file `url` with `sha256`."""

    path: str | None = None
    """Where the file or folder lies, relative to the course folder."""
    url: str | None = None
    """Where to download it. `AUTOGRADER_DATA` is searched first."""
    sha256: str | None = Field(default=None, pattern=r"^[0-9a-f]{64}$")
    """Its checksum."""
    credit: str = ""
    """Its authors and licence, released with it."""


class Limits(ConfigSection):
    """What one submission may use."""

    cell_seconds: float = Field(default=45, gt=0)
    """Time for one cell."""
    notebook_seconds: float = Field(default=600, gt=0)
    """Time for all cells together."""
    memory_mb: int = Field(default=4096, ge=256)
    """Memory."""
    disk_mb: int = Field(default=256, ge=1)
    """Files written."""
    record_mb: int | None = Field(default=None, ge=384, le=4000)
    """Size of a run's record, before it is packed. Default: 100 times that of the data, from 384 to 2,048."""
    processes: int = Field(default=64, ge=16)
    """Processes and threads."""
    output_kb: int = Field(default=64, ge=1)
    """Text kept from one cell's output. The rest is cut, at no cost."""
    upload_mb: int = Field(default=50, ge=1)
    """Size of the file handed in."""
    attempts: int | None = Field(default=None, ge=1)
    """Uploads a student may make through `autograder serve`. Default: no limit."""


class Deadline(ConfigSection):
    """When the work is due, and what lateness costs."""

    due: AwareDatetime
    """A date and time with its offset, such as `2027-03-01T23:59:00-05:00`."""
    penalty_per_day: float = Field(default=0, ge=0, le=1)
    """The share of the maximum lost for each day begun after the deadline."""
    grace_minutes: float = Field(default=0, ge=0)
    """Lateness that costs nothing."""
    closes: AwareDatetime | None = None
    """When uploads stop. Default: at the deadline if lateness has no penalty, otherwise never."""


class RubricItem(ConfigSection):
    """One thing that a marker looks for."""

    text: str
    """What earns the points."""
    points: float
    """What it is worth."""


class Written(ConfigSection):
    """A task that a person marks."""

    rubric: list[RubricItem] = Field(min_length=1)
    """The items, whose points add up to the task's."""
    sentences: tuple[int, int] | None = None
    """The least and most sentences asked for."""
    saved_output: bool = False
    """Whether the marker also reads the notebook's saved outputs, for code that the grader cannot run."""
    guide: str = ""
    """Advice or a model answer for the marker, in Markdown. Students never see it."""


class Task(ConfigSection):
    """One scored part of an assignment."""

    id: TaskId
    """The N of its `## Task N` heading."""
    title: str
    """Its name in feedback."""
    points: float = Field(ge=0)
    """Its worth, shared among its graded checks by weight."""
    optional: bool = False
    """An optional task stays outside the maximum, and its points are extra credit."""
    requires: Names = []
    """Packages that an optional task needs. Where one is absent, the task is skipped."""
    written: Written | None = None
    """Set when a person gives the mark."""


class Question(ConfigSection):
    """What the config changes in one task of an nbgrader or Otter assignment."""

    title: str | None = None
    """Its name in feedback."""
    points: float | None = Field(default=None, ge=0)
    """Its worth. Default: the sum of its `rubric`, or else what the source says."""
    optional: bool = False
    """Whether it stays outside the maximum, so that its points are extra credit."""
    rubric: list[RubricItem] = []
    """For a task that a person marks. Default: one item, worth all of its points."""


class Assignment(ConfigSection):
    """One notebook with its solution in `solutions/ID/`, or an nbgrader or Otter assignment."""

    id: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")
    """Its name in commands and folders."""
    title: str
    """Its name in feedback. With `source` it may be left out."""
    tasks: list[Task]
    """The tasks, in the notebook's order. With `source` they are left out."""
    source: str | None = Field(default=None, min_length=1)
    """An [nbgrader](nbgrader.md) source folder or an [Otter](otter.md) zip, from the course folder."""
    notebook: str | None = Field(default=None, min_length=1)
    """With an Otter zip: the master or the released notebook, which holds the manual questions."""
    questions: dict[TaskId, Question] = {}
    """With `source`: changes to its tasks, by their ids."""
    data: Names = []
    """The course's data files that it uses."""
    release: Names = []
    """Other files in `solutions/ID/` to hand out. They lie beside the notebook when it is graded."""
    dataset: Dataset | None = None
    """The table whose rows the invariants follow."""
    partitions: Partitions | None = None
    """The variables that hold the split."""
    baseline: Names = []
    """Estimator classes that spend no budget and may also see the test rows once they are open."""
    invariants: Invariants = Invariants()
    """The rules of method that apply."""
    limits: Limits = Limits()
    """What one submission may use."""
    deadline: Deadline | None = None
    """When it is due."""
    opens: AwareDatetime | None = None
    """When `autograder serve` first shows it to students. Default: as soon as it has a gradebook."""
    groups: bool = True
    """Whether a roster's groups hand in together. Set it to false for individual work."""
    category: str | None = None
    """One of the term's `categories`."""
    weight: float | None = Field(default=None, ge=0)
    """Its part of the term's total or, if its category has a weight, of that category."""
    extra_credit: bool = False
    """Whether it only adds to the term's total, so that leaving it out costs nothing."""
    max_slip_days: int | None = Field(default=None, ge=0)
    """The most of the term's `slip_days` that a student can spend on it. Default: all."""
    regrade_days: float = Field(default=7, ge=0, le=3650)
    """How long after publication a student may ask for a regrade. 0 turns requests off."""

    @model_validator(mode="before")
    @classmethod
    def _source_has_the_rest(cls, given: Any) -> Any:
        has_source = isinstance(given, dict) and given.get("source")
        return {"title": "", "tasks": []} | given if has_source else given

    @property
    def task_ids(self) -> list[str]:
        return [task.id for task in self.tasks]

    @property
    def first_task(self) -> str:
        """The task that pays for work above all tasks: the first that must be done."""
        return next((task for task in self.tasks if not task.optional), self.tasks[0]).id

    @property
    def max_score(self) -> float:
        return round(sum(task.points for task in self.tasks if not task.optional), 6)

    def unscored(self, status: Status, reason: str) -> Result:
        return Result(status=status, reason=reason, max_score=self.max_score)

    def task(self, task_id: str) -> Task:
        return self.tasks[self.task_ids.index(task_id)]

    def is_open(self, now: datetime) -> bool:
        return self.opens is None or self.opens <= now


class Config(ConfigSection):
    """The whole file."""

    course: str
    """The course's name."""
    data: dict[str, DataFile] = {}
    """The data files, by the name that notebooks use."""
    assignments: list[Assignment] = Field(min_length=1)
    """The assignments."""
    term: TermRules = TermRules()
    """How the assignments add up."""
