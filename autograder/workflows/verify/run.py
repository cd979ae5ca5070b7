"""Grades an assignment's trials, several at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from autograder.judge.checking import CheckError
from autograder.model.evidence import Evidence
from autograder.model.results import Result
from autograder.workflows.grading.course_grader import CourseGrader
from autograder.workflows.grading.workers import in_threads, worker_count
from autograder.workflows.verify.outcome import TrialResult
from autograder.workflows.verify.trials import SOLUTION, TrialNotebook


@dataclass(frozen=True)
class TrialVerdict:
    trial: TrialNotebook
    outcome: TrialResult
    faults: list[str]


def run_trials(
    grader: CourseGrader,
    trials: Sequence[TrialNotebook],
    workers: int | None = None,
    on_done: Callable[[], None] = lambda: None,
) -> list[TrialVerdict]:
    """Raises `CourseError` if the solution itself is unsound, as nothing else can then be judged."""

    def run(trial: TrialNotebook) -> TrialVerdict:
        try:
            if trial.name == SOLUTION:
                result, evidence = grader.judge(grader.solution), grader.solution
            else:
                result, evidence = grader.grade(trial.notebook, trial.name, trial.files)
        except CheckError as error:
            cause = f" The error was: {error.__cause__}" if error.__cause__ else ""
            result = Result(status="grader_error", reason=f"{error}{cause}", max_score=0)
            evidence = Evidence()
        outcome = TrialResult(result, [cell for cell in evidence.log.cells if cell.error], grader.checks)
        on_done()
        if result.status != "graded":
            return TrialVerdict(trial, outcome, [f"It was not graded: {result.reason}"])
        return TrialVerdict(trial, outcome, list(trial.faults(outcome)))

    grader.prepare()
    verdicts = {
        trial.name: verdict for trial, verdict in in_threads(run, iter(trials), worker_count(workers))
    }
    return [verdicts[trial.name] for trial in trials]
