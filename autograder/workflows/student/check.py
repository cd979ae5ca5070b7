"""Runs a student's own notebook as the grader will, and judges what needs no solution."""

from autograder.course.checks import questions_for
from autograder.execute import Executor, Job, Runner
from autograder.judge.judge import Judge
from autograder.model.evidence import Evidence
from autograder.model.results import Result
from autograder.workflows.probe.assignment import Prober
from autograder.workflows.student.progress import Work
from autograder.workflows.student_files import run_with_files


def run_check(work: Work) -> tuple[Result, Evidence]:
    with Executor(sandbox="none") as executor:
        judge, evidence = run_and_probe(work, executor)
    return judge(evidence), evidence


def run_and_probe(work: Work, runner: Runner) -> tuple[Judge, Evidence]:
    assignment = work.manifest.assignment
    files = work.manifest.files(work.folder)
    data = {name.removeprefix("data/"): path for name, path in files.items() if name.startswith("data/")}
    judge = Judge(assignment, data, handout=work.manifest.handout_cells)
    job = Job(work.notebook, assignment, questions_for(assignment), files, work.manifest.public_checks)
    job, evidence = run_with_files(runner.run, job, work.file_rules, work.others.files)
    Prober(judge, runner.run, advises=True).probe(job, evidence)
    return judge, evidence
