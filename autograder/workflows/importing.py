"""Makes a native assignment of an nbgrader source or an Otter master, and proves it as `verify` does."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.authoring.folder import released_files
from autograder.authoring.scaffold import add_course
from autograder.course.loader import CONFIG_NAME, load_course
from autograder.gradebook.book import Setup
from autograder.integrations.external.source import assignment_id as id_of
from autograder.integrations.importing.conversion import Conversion, ImportedSection, SourceTest
from autograder.integrations.importing.course import WrittenChecks, write_course
from autograder.integrations.importing.outline import make_tasks
from autograder.integrations.nbgrader.conversion import nbgrader_conversion
from autograder.integrations.nbgrader.folder import is_source_folder, read_folder
from autograder.integrations.otter.conversion import otter_conversion
from autograder.integrations.otter.master import is_master, read_cells
from autograder.judge.judge import Judge
from autograder.model.errors import AutograderError, CourseError
from autograder.model.results import CheckResult, Result
from autograder.workflows.grading.course_grader import CourseGrader
from autograder.workflows.grading.opening import course_executor
from autograder.workflows.verify.run import TrialVerdict, run_trials
from autograder.workflows.verify.trials import plan_trials


@dataclass
class Imported:
    conversion: Conversion
    files: list[Path]
    notes: list[str]
    """What needs a person."""
    faults: list[str]
    """Why `verify` fails, if it does."""


def import_assignment(path: Path, folder: Path, assignment_id: str | None, sandbox: str | None) -> Imported:
    """`folder` is the course that it joins, or becomes one. Nothing that exists is overwritten."""
    conversion = _read_conversion(path)
    conversion.id = assignment_id or conversion.id
    _check_id(conversion.id, folder)
    make_tasks(conversion)
    with TemporaryDirectory(prefix="autograder-import-") as scratch:
        root = Path(scratch).resolve()
        written = write_course(conversion, root)
        try:
            written, faults = _settle(conversion, root, written, Setup(source=root, sandbox=sandbox), path)
        except CourseError as error:
            faults = [str(error)]
        files = add_course(folder, root)
    faults = [fault.replace(str(root), str(folder)) for fault in faults]
    return Imported(conversion, files, [*conversion.notes, *_notes(conversion, written)], faults)


def _read_conversion(path: Path) -> Conversion:
    if path.is_file() and path.suffix.lower() == ".ipynb":
        if is_master(notebook := read_cells(path)):
            return otter_conversion(path)
        if any("nbgrader" in cell.metadata for cell in notebook.cells):
            return nbgrader_conversion(read_folder(path.parent, only=path.name))
    elif is_source_folder(path):
        masters = [file for file in sorted(path.glob("*.ipynb")) if is_master(read_cells(file))]
        return otter_conversion(masters[0]) if len(masters) == 1 else nbgrader_conversion(read_folder(path))
    elif not path.exists():
        raise AutograderError(f"There is no file or folder {path}.")
    raise AutograderError(
        f"{path} is neither an assignment's folder under nbgrader's `source`, nor an Otter master notebook. "
        "An Otter zip and a released notebook have no solutions to import."
    )


def _check_id(name: str, folder: Path) -> None:
    """Before the runs, which take a while."""
    if id_of(name) != name:
        raise AutograderError(f"`{name}` cannot be an id. Use letters, digits, `-` and `_`.")
    listed = load_course(folder).config.assignments if (folder / CONFIG_NAME).exists() else []
    if name.lower() in (other.id.lower() for other in listed) or (folder / "solutions" / name).exists():
        raise AutograderError(f"Nothing was written, as the course already has `{name}`. Give another --id.")


def _settle(
    conversion: Conversion, root: Path, written: WrittenChecks, setup: Setup, source: Path
) -> tuple[WrittenChecks, list[str]]:
    """Each round moves a test one step towards a person, so the rounds end."""
    course = load_course(root)
    with course_executor(setup, course, course.assignment(conversion.id), [root, source]) as executor:
        while True:
            course = load_course(root)
            grader = CourseGrader(course, course.assignment(conversion.id), executor, reuse=False)
            if any(cell.error for cell in grader.solution.log.cells):
                grader.prepare()  # It names the cell.
            solved = Judge(grader.assignment, {}, grader.checks, grader.solution)(grader.solution)
            if not _revise_failing(conversion, written, solved):
                trials = plan_trials(course, grader.assignment)
                verdicts = run_trials(grader, trials)
                if not (
                    _revise_failing(conversion, written, verdicts[1].outcome.result)
                    or _revise_idle(conversion, verdicts)
                ):
                    released_files(course, grader.assignment)
                    return written, [f"{v.trial.name}: {fault}" for v in verdicts for fault in v.faults]
            written = write_course(conversion, root)


def _outcomes(
    conversion: Conversion, result: Result
) -> list[tuple[ImportedSection, SourceTest, CheckResult]]:
    return [
        (section, test, check)
        for section, task in zip(conversion.sections, result.tasks, strict=False)
        for test, check in zip(section.checked, task.checks, strict=False)
    ]


def _revise_failing(conversion: Conversion, written: WrittenChecks, result: Result) -> bool:
    """`result` is of a run with all of the answers."""
    failing = [(test, check) for _, test, check in _outcomes(conversion, result) if not check.passed]
    for test, check in failing:
        test.obstacle = f"the solution fails it: {check.message.rstrip('.')}" * test.runs_whole
        test.runs_whole = True
    public = [
        test
        for task in result.tasks
        for test, check in zip(written.public.get(task.id, ()), task.public_checks, strict=False)
        if not check.passed
    ]
    for test in public:
        test.visible = ""
        conversion.notes.append(f"{test.name} has no public check, as the solution fails its visible part.")
    return bool(failing or public)


def _revise_idle(conversion: Conversion, verdicts: list[TrialVerdict]) -> bool:
    """A test that passes while its task is blank is of an earlier task, or of no one's work."""
    passing = {
        verdict.trial.name: [
            t for _, t, check in _outcomes(conversion, verdict.outcome.result) if check.passed
        ]
        for verdict in verdicts
    }
    moves = [
        (position, section, test)
        for position, section in enumerate(conversion.sections)
        for test in section.checked
        if test in passing["blank"] or test in passing[f"blank-{position + 1}"]
    ]
    for position, section, test in moves:
        owners = [
            other
            for number, other in enumerate(conversion.sections[:position], 1)
            if other.checked and test not in passing[f"blank-{number}"]
        ]
        if owners and test not in passing["blank"] and section.points > test.points:
            section.tests.remove(test)
            owners[-1].tests.append(test)
        else:
            test.obstacle = "it passes when its task is left blank"
    return bool(moves)


def _notes(conversion: Conversion, written: WrittenChecks) -> Iterator[str]:
    single = []
    for number, section in enumerate(conversion.sections, 1):
        for test in (test for test in section.tests if test.points and test not in section.checked):
            cause = test.obstacle or "its task is also marked by a person"
            fate = "The task's other checks share" if section.checked else "A marker gives"
            yield (
                f"Task {number}: {test.name} is no graded check, as {cause}. "
                f"{fate} its points ({test.points:g})."
            )
        single += [str(number)] * bool(section.rubric)
    if written.in_sandbox:
        yield (
            f"These hidden tests compare in the student's process: {', '.join(written.in_sandbox)}. "
            "To keep their expected values secret, return the values and compare them in the check."
        )
    if single:
        yield f"The rubric of each of these tasks has one item for all of its points: {', '.join(single)}."
    yield "No rule of method is on, and there is no variants.yml with mistakes for `verify` to try."
