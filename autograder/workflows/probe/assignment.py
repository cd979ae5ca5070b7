"""Probes the notebooks of an assignment, whose data set and split are declared."""

import tempfile
import threading
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from wrapt import synchronized

from autograder.analysis.probe.changes import Change, Changes
from autograder.analysis.probe.comparison import are_equal, rows_moved
from autograder.analysis.probe.verdict import Experiment, ProbeRun, Watched
from autograder.course.dataset import write_changed
from autograder.execute import Job
from autograder.judge.invariants import no_leakage, test_once, time_order
from autograder.judge.judge import Judge
from autograder.judge.probe.expected import Expected
from autograder.judge.probe.held_out import HeldOut, Place, file_of
from autograder.judge.probe.reports import Reports
from autograder.judge.recorded_run import RecordedRun, free_earlier_runs
from autograder.model.digests import digest
from autograder.model.evidence import Evidence
from autograder.model.probe import Probe
from autograder.workflows.probe.prelude import prelude

NO_FILE = (
    "The record does not show how the test predictions were made. The grader can only try that out on a "
    "data set that has a `file` and a `target`."
)
SOLUTION_MOVES = "So do the solution's, so the cause may lie in the code that was handed out."
MOST_TRAINING_ROWS = 5_000
"""For reporting their variables, which take room that the predictions need."""


class Prober:
    """Threads share it."""

    def __init__(
        self,
        judge: Judge,
        run: Callable[[Job], Evidence],
        solution: tuple[Job, Evidence] | None = None,
        *,
        advises: bool = False,
    ) -> None:
        """Where it only `advises`, any variable may show in which task a change begins, as nobody pays."""
        self.judge, self._run, self._solution, self._advises = judge, run, solution, advises
        in_turn = synchronized(threading.RLock())
        self._expected = in_turn(cache(self._from_solution))
        self._calibration = in_turn(cache(self._solution_on_changed_rows))
        settings: Any = {"dataset": True, "partitions": True, "baseline": True, "invariants": _RULES}
        self._key = digest(judge.assignment.model_dump(mode="json", include=settings))

    def probe(self, job: Job, evidence: Evidence) -> None:
        """Adds the result to the evidence of the job's run. It runs nothing if the record is enough."""
        held = unexplained(self.judge, self._expected, evidence)
        result = self._experiment(job, held) if held else Probe(outcome="recorded")
        if result.outcome == "moved" and self._solution and self._solution_moves(evidence):
            result = result.model_copy(
                update={"outcome": "undecided", "message": f"{result.message} {SOLUTION_MOVES}"}
            )
        evidence.log.probe = result.model_copy(update={"key": self._key})

    def suffices(self, evidence: Evidence) -> bool:
        """Whether the evidence can be judged with no further run."""
        if not self.judge.can_read(evidence):
            return False
        if (probe := evidence.log.probe) and (probe.runs or probe.key == self._key):
            return probe.key == self._key
        return unexplained(self.judge, self._expected, evidence) is None

    def _solution_moves(self, evidence: Evidence) -> bool:
        assert self._solution
        solved = self._solution[1]
        return evidence is solved or bool(solved.log.probe and SOLUTION_MOVES in solved.log.probe.message)

    def _experiment(self, job: Job, held: HeldOut) -> Probe:
        if held.data.declared.file is None or held.data.target is None:
            last = held.predictions[-1] if held.predictions else None
            if last is None and not self._expected().named(held):
                return Probe(outcome="recorded")
            task = last.task if last else next(iter(self._expected().named(held)))[0]
            return Probe(outcome="undecided", message=NO_FILE, cell=last.cell if last else None, task=task)
        runs = _Runs(self._run, job, held)
        named, fixed = self._expected().named(held), self._calibration()[1]
        training = len(held.split.rows["train"])
        locates = self._advises and held.size != training <= MOST_TRAINING_ROWS

        def probe_run(reports: Reports, now: HeldOut | None) -> ProbeRun:
            found = reports.probe_run()
            found.same_split = bool(now and now.has_the_split_of(held))
            if now and found.same_split:
                found.predictions = (
                    _recorded(now) | dict(now.vectors(named).items()) | reports.vectors(held.size)
                )
                found.fixed = now.training_tables() | dict(now.checked(fixed).items())
                found.fixed |= reports.vectors(training) if locates else {}
            return found

        first = probe_run(Reports(held.run.evidence), held)
        first.predictions = _recorded(held) | dict(named.items())
        if locates or not named or all(_are_classes(watched, held) for watched in named.values()):
            sizes = held.size, training if locates else held.size
            runs.reported_sizes = min(sizes), max(sizes)
            reports, again = runs(None)
            if again and again.has_the_split_of(held):
                first.predictions |= _unnamed(reports, held, named)
                first.fixed |= reports.vectors(training) if locates else {}
        if not first.predictions and not first.fixed.keys() & fixed:
            return Probe(outcome="recorded", runs=runs.count)
        result = Experiment(held.table, held.truth, first, lambda change: probe_run(*runs(change))).result()
        return result.model_copy(update={"runs": runs.count})

    @cached_property
    def _solved(self) -> HeldOut | None:
        run = self.judge.solution
        return HeldOut(run) if self._solution and run and run.split else None

    def _from_solution(self) -> Expected:
        if (solved := self._solved) is None:
            return Expected()
        expected = Expected.from_record(solved)
        expected.predictions = set(filter(self._follows_the_data, expected.predictions))
        if self._likely_predictions(solved).keys() - expected.predictions:
            expected.predictions |= self._calibration()[0]
        return expected

    def _solution_on_changed_rows(self) -> tuple[set[Place], set[Place]]:
        """Which of its checked values are test predictions, and which owe nothing to the test rows."""
        solved = self._solved
        if not (self._solution and solved and solved.data.declared.file and solved.data.target is not None):
            return set(), set()
        runs, changes = _Runs(self._run, self._solution[0], solved), Changes(solved.table)
        before, likely = solved.checked(), self._likely_predictions(solved)
        predictions, fixed, has_run = set(likely), {at for at in before if not file_of(at)}, False
        # Only a change of labels tells predictions from values that hold the labels.
        for way in (changes.features_and_labels, changes.features, changes.labels, changes.places):
            if (change := way()) and (now := runs(change)[1]) and now.has_the_split_of(solved):
                after, vectors = now.checked(), now.vectors()
                fixed = {at for at in fixed if at in after and are_equal(before[at].values, after[at].values)}
                predictions = {
                    at
                    for at in predictions & vectors.keys()
                    if rows_moved(likely[at].values, vectors[at].values, change, solved.truth) == 0
                }
                with_labels = way != changes.features and (
                    solved.data.stored.can_relabel or way == changes.places
                )
                if has_run := with_labels or not solved.data.has_test_labels:
                    break
        return (predictions, fixed - predictions) if has_run else (set(), set())

    def _likely_predictions(self, solved: HeldOut) -> dict[Place, Watched]:
        vectors = ((at, watched) for at, watched in solved.vectors().items() if self._follows_the_data(at))
        return {at: watched for at, watched in vectors if solved.may_be_predictions(watched.values)}

    def _follows_the_data(self, place: Place) -> bool:
        """An ask's own rows never change, even if they are as many as the test rows, or a copy of them."""
        assert self._solution
        task, path = place
        ask = self._solution[0].questions[task].asks.get(path.partition(".")[0])
        return not (ask and ask.brings_rows)


_RULES = {"no_leakage": {"exempt"}, "test_once": {"exempt", "opens"}, "time_order": {"exempt"}}


class _Runs:
    """Runs a job again, on a changed copy of its data."""

    def __init__(self, run: Callable[[Job], Evidence], job: Job, first: HeldOut) -> None:
        self._run, self._job, self._first = run, job, first
        self.reported_sizes: tuple[int, int] | None = None
        """The least and the most rows of a variable that the runs report."""
        self.count = 0

    def __call__(self, change: Change | None) -> tuple[Reports, HeldOut | None]:
        """None in place of the test rows if they cannot be traced."""
        first, data, sizes = self._first, self._first.data, self.reported_sizes
        free_earlier_runs(first.run.evidence)
        with tempfile.TemporaryDirectory(prefix="autograder-probe-") as folder:
            moves, texts = ((change.rows, change.sources), change.texts) if change else (None, None)
            # Even with no change, so that a difference between the file and its copy cannot pass for a leak.
            copies = write_changed(data.declared, self._job.files, data.lines, moves, Path(folder), texts)
            job = replace(
                self._job,
                files={**self._job.files, **copies},
                prelude=f"{self._job.prelude}\n{prelude(first.run.evidence, first.split.at.cell, sizes)}",
            )
            reports = Reports(self._run(job))
        self.count += 1
        changed = data.changed(change.applied_to(data.frame)) if change else data
        run = RecordedRun(first.run.assignment, reports.evidence, changed, first.run.handout)
        return reports, HeldOut(run) if run.split else None


def unexplained(judge: Judge, expected: Callable[[], Expected], evidence: Evidence) -> HeldOut | None:
    """The run's test rows, if only the probe can show that they were held out."""
    rules = judge.assignment.invariants
    if not (rules.no_leakage or rules.test_once):
        return None
    run = judge.recorded(evidence, keep=True)
    if run.split is None or not _may_have_tested(run, judge.scope.testing):
        return None
    if expected().is_explained(held := HeldOut(run)):
        return None
    # A leak that the record shows would move the predictions too, and be charged twice.
    return None if _shows_a_leak(run) else held


def _may_have_tested(run: RecordedRun, testing: set[str]) -> bool:
    """Unfinished work on recorded models has no prediction to watch."""
    assert run.split
    tasks = run.assignment.task_ids
    splits = -1 if run.split.from_files else tasks.index(run.task_of(run.split.at) or tasks[0])
    later = tasks[splits + 1 :]
    if not any(run.attempted(run.task_holding(task)) for task in {*later, *testing}):
        return False
    has_models = any(fit.role == "model" and fit.rows for fit in run.flow.fits)
    return not (has_models and testing) or any(run.attempted(run.task_holding(task)) for task in testing)


def _shows_a_leak(run: RecordedRun) -> bool:
    rules = run.assignment.invariants
    found = (test_once.check(run) if rules.test_once else []) + (
        time_order.check(run) if rules.time_order else []
    )
    return no_leakage.saw_test_rows(run) or any(finding.status == "fail" for finding in found)


def _unnamed(reports: Reports, held: HeldOut, named: dict[Place, Watched]) -> dict[Hashable, Watched]:
    """Predictions that no check reads: the scores behind class labels, or else whatever was scored."""
    # With no limit on the openings, the best of several sound models may be chosen by its test score.
    accuses = held.run.assignment.invariants.test_once is not None
    if named:
        scored = {}
    elif held.data.has_test_labels:
        scored = {key: replace(w, accuses=accuses) for key, w in reports.scored(held.truth).items()}
    else:  # Nothing shows that these are predictions, so a person decides if they move.
        vectors = reports.vectors(held.size).items()
        scored = {key: replace(w, accuses=False) for key, w in vectors if held.may_be_predictions(w.values)}
    found = dict(scored)
    for labels in (*named.values(), *scored.values()):
        if _are_classes(labels, held):
            found |= {
                k: replace(w, accuses=labels.accuses) for k, w in reports.behind(labels, held.truth).items()
            }
    exempt = held.rule.exempt if held.rule else []
    return {k: w for k, w in found.items() if w.task not in exempt and not held.is_output(w.values)}


def _are_classes(watched: Watched, held: HeldOut) -> bool:
    labels = held.truth if held.data.has_test_labels else held.data.frame.iloc[:, held.data.target].dropna()
    classes = len(np.unique(labels))
    return watched.values.shape[1] == 1 and 1 < len(np.unique(watched.values)) <= classes <= held.size / 2


def _recorded(held: HeldOut) -> dict[Hashable, Watched]:
    return {key: output.watched for key, output in held.outputs.items()}
