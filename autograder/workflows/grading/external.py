"""Finds an nbgrader or Otter assignment, and joins it with what a course's config says about it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from glob import glob
from pathlib import Path

from autograder.course.config import Assignment, Limits, Question, Task, Written
from autograder.course.consistency import task_references
from autograder.course.loader import CONFIG_NAME, Course, load_course
from autograder.course.yaml_file import choices
from autograder.integrations.external.source import DEFAULT_CELL_SECONDS, Source, manual_task
from autograder.integrations.nbgrader.config import config_files, course_root
from autograder.integrations.nbgrader.folder import is_source_folder, read_folder
from autograder.integrations.nbgrader.source import NbgraderSource
from autograder.integrations.otter.archive import is_otter_zip, read_otter_zip
from autograder.integrations.otter.manual import ManualQuestions, read_manual_questions
from autograder.integrations.otter.source import OtterSource
from autograder.model.errors import AutograderError, CourseError

_LEAST_NOTEBOOK_SECONDS = 1200


@dataclass(frozen=True)
class ExternalAssignment:
    source: Source
    listed: Assignment
    """Its entry in a course's config, or one that says nothing."""
    course: Course | None = None

    def data_files(self) -> dict[str, Path]:
        return self.course.data_files(self.listed) if self.course else {}

    def limits(self, cell_seconds: float | None) -> tuple[Limits, bool]:
        """Also whether someone chose the time for a cell. Neither tool sets the others, so they are wide."""
        configured = self.listed.limits.model_dump(exclude_unset=True)
        chosen = cell_seconds or configured.get("cell_seconds") or self.source.cell_seconds
        seconds = chosen or DEFAULT_CELL_SECONDS
        wide = {
            "notebook_seconds": max(10 * seconds, _LEAST_NOTEBOOK_SECONDS),
            "memory_mb": 8192,
            "disk_mb": 2048,
        }
        return Limits.model_validate(wide | configured | {"cell_seconds": seconds}), chosen is not None

    def assignment(self, tasks: Sequence[Task], limits: Limits) -> Assignment:
        listed, known = self.listed, [task.id for task in tasks]
        for key, name in [*((("questions",), name) for name in listed.questions), *task_references(listed)]:
            if name not in known:
                raise self._fault(
                    ".".join(map(str, key)), f"there is no task `{name}`. {choices(name, known)}"
                )
        changes = {
            "title": listed.title or self.source.title,
            "tasks": [self._configured(task, listed.questions.get(task.id, Question())) for task in tasks],
            "limits": limits,
        }
        return listed.model_copy(update=changes)

    def _configured(self, task: Task, question: Question) -> Task:
        if question.rubric and not task.written:
            raise self._fault(f"questions.{task.id}.rubric", "is only for a task that a person marks.")
        points = task.points if question.points is None else question.points
        written = task.written and manual_task(task.id, "", points, task.written.guide).written
        if written and question.rubric:
            points = round(sum(item.points for item in question.rubric), 6)
            written = Written(rubric=question.rubric, guide=written.guide)
        title = task.title if question.title is None else question.title
        return Task(id=task.id, title=title, points=points, optional=question.optional, written=written)

    def _fault(self, key: str, message: str) -> CourseError:
        return CourseError(f"{CONFIG_NAME}: assignments[{self.listed.id}].{key}: {message}")


def is_source(path: Path) -> bool:
    return is_otter_zip(path) or is_source_folder(path)


def read_external(place: Path, assignment_id: str | None = None) -> ExternalAssignment | None:
    """`place` is a source, or a course that may list one under this id. None for a native assignment."""
    if is_source(place):
        source = _read_source(place, ManualQuestions())
        if assignment_id not in (None, source.id):
            kind = "zip" if is_otter_zip(place) else "source"
            raise AutograderError(f"{place} is the {kind} of {source.id}, not of {assignment_id}.")
        return ExternalAssignment(source, Assignment(id=source.id, title="", tasks=[], source=place.name))
    listed = (course := load_course(place)).assignment(assignment_id or "")
    if listed.source is None:
        return None
    path = listed_path(course, listed)
    if listed.notebook and not is_otter_zip(path):
        raise CourseError(f"{CONFIG_NAME}: assignments[{listed.id}].notebook: is only for an Otter zip.")
    manual = ManualQuestions()
    if listed.notebook:
        manual = read_manual_questions(course.root / listed.notebook, listed.questions)
    return ExternalAssignment(_read_source(path, manual), listed, course)


def _read_source(path: Path, manual: ManualQuestions) -> Source:
    if is_otter_zip(path):
        return OtterSource(read_otter_zip(path), manual)
    return NbgraderSource(read_folder(path))


def listed_path(course: Course, listed: Assignment) -> Path:
    """`otter assign` puts the time in a zip's name, so a `*` takes the last."""
    pattern = listed.source or ""
    matches = glob(pattern, root_dir=course.root) if "*" in pattern else []  # noqa: PTH207
    return (course.root / max(matches, default=pattern)).resolve()


def listing_of(source: Path, course: Path | None) -> tuple[Path, str] | None:
    """The course that lists a source, and its id there: the one given, or the nearest above it or here."""
    near = (folder for folder in (*source.parents, Path.cwd()) if (folder / CONFIG_NAME).is_file())
    for found in map(load_course, [course] if course else dict.fromkeys(near)):
        for listed in found.config.assignments:
            if listed.source and listed_path(found, listed) == source:
                return found.root, listed.id
    return None


def external_files(place: Path, assignment_id: str) -> list[Path]:
    """The files whose change may change the assignment. Empty for a native one, or one that is at fault."""
    with suppress(AutograderError, OSError):
        others = []
        if not is_source(place):
            listed = (course := load_course(place)).assignment(assignment_id)
            if not listed.source:
                return []
            place = listed_path(course, listed)
            others = [course.root / listed.notebook] if listed.notebook else []
        if place.is_dir():
            own = (path for path in place.rglob("*") if ".ipynb_checkpoints" not in path.parts)
            others += [*sorted(own), *config_files(course_root(place))]
        return [place, *others]
    return []
