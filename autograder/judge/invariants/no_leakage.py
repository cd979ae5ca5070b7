"""Held-out rows take no part in a fit that feeds a scored or selected model."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise

from autograder.analysis.lineage import FILLING, PCA, SCALING
from autograder.analysis.steps import Fit, FittedStep, Prediction, leaking_steps
from autograder.analysis.tracing.noise import lies_near
from autograder.analysis.tracing.rows import Rows
from autograder.judge.engine import Fault, report
from autograder.judge.holdouts.declared import DeclaredSplit
from autograder.judge.holdouts.inferred import HoldOuts
from autograder.judge.holdouts.overlap import overlaps
from autograder.judge.holdouts.searches import searches_over_test_rows
from autograder.judge.holdouts.training_scores import only_score
from autograder.judge.probe.findings import probe_faults, probe_pass, probed
from autograder.judge.recorded_run import RecordedRun
from autograder.model.counting import counted
from autograder.model.results import Finding

ID = "no_leakage"
TEST_ADVICE = "Split first. Fit every step, scaling included, on the training rows alone."
FOLD_ADVICE = "Put the step in a Pipeline with the model, so that each fold fits it on its own training rows."
REFIT_ADVICE = "Fit the step on the training rows alone, and only `transform` the held-out rows with it."
SCORE_ADVICE = "Hold out some rows with train_test_split, or use cross-validation, and report that score."
COPY_ADVICE = "Split first, and oversample only the rows that a model trains on: in each fold, that fold's."
MODEL = "model"
UNSUPERVISED = (
    *("StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler", "QuantileTransformer"),
    *("PowerTransformer", "SimpleImputer", "KNNImputer", "IterativeImputer", "PCA", "TruncatedSVD"),
    *("KernelPCA", "CountVectorizer", "TfidfTransformer"),
)
"""They ignore the labels, which a pipeline passes to every step."""
SEEN_SHARE = 0.25
"""Of the held-out rows: a step that saw this many more of them than the model did has leaked."""


def check(run: RecordedRun) -> list[Finding]:
    scorings = _without_later_use(run)
    leaks = [*(_of_test_rows(run, run.split, scorings) if run.split else ()), *_of_scored_rows(run, scorings)]
    leaks.sort(key=lambda leak: leak.at.order)
    if run.inferred:
        leaks += _without_a_fair_score(run.inferred)
    else:
        leaks += [*_copies(run, scorings), *_added_rows(run, scorings), *_untraced(run)]
    if found := report(run, ID, [*leaks, *probe_faults(run)]) or probe_pass(run, ID):
        return found
    if not scorings:
        return [Finding(id=ID, status="not_run", message="No model was scored on this data set.")]
    return [
        Finding(id=ID, status="pass", message="No held-out row took part in a fit that fed a scored model.")
    ]


def saw_test_rows(run: RecordedRun) -> bool:
    """Whether the record shows a leak of the declared test rows."""
    scorings = _without_later_use(run)
    leaks = [*_of_test_rows(run, run.split, scorings), *_copies(run, scorings)] if run.split else []
    return bool(run.assignment.invariants.no_leakage and report(run, ID, leaks))


def _without_later_use(run: RecordedRun) -> list[Prediction]:
    """Once the test is over, a refit on everything may be tried on a few known rows. That scores nothing."""
    scorings = run.scorings_for(run.assignment.invariants.no_leakage)
    on_test = (p for p in scorings if run.split and not run.is_baseline(p.fit) and run.test_rows_in(p.rows))
    opened = next((prediction.order for prediction in on_test), math.inf)
    kept = (
        p
        for p in scorings
        if not (p.fit and p.fit.order > opened) or p.scored or p.held_out or run.test_rows_in(p.rows)
    )
    return sorted(kept, key=lambda prediction: run.is_baseline(prediction.fit))


def _of_test_rows(run: RecordedRun, split: DeclaredSplit, scorings: list[Prediction]) -> Iterator[Fault]:
    """Declared test rows are barred from every scored model, whichever rows it is scored on."""
    saw = cache(lambda step: split.test_rows_in(step.rows) > 0)
    leaks: dict[Fit | None, dict[tuple[int, str], FittedStep]] = {None: {}}
    for fit in run.flow.fits:
        own = {(step.cell, _topic(step)): step for step in reversed(leaking_steps([[fit]], saw))}
        leaks[fit] = leaks.get(run.flow.by_id.get(fit.search or "")) or own | leaks[fit.before]
    fed: dict[FittedStep, Prediction] = {}
    for prediction in scorings:
        for step in (*leaks[prediction.fit].values(), *leaking_steps(prediction.inputs, saw)):
            fed.setdefault(step, prediction)
    for step, prediction in fed.items():
        if not (isinstance(step, Fit) and run.flow.by_id.get(step.search or "") in fed):
            yield _leak(step, prediction, split.test, split.test_rows_in(step.rows), of_test_rows=True)


def _of_scored_rows(run: RecordedRun, scorings: list[Prediction]) -> Iterator[Fault]:
    """Steps that saw the rows on which the model after them was scored."""
    inferred, told = run.inferred, set()
    on_tests = {p for test in inferred.tests for p in test.predictions} if inferred else set()
    validation = _on_own_validation_rows(run, scorings)
    for prediction in sorted(scorings, key=lambda prediction: prediction not in on_tests):
        held = inferred.scored_by.get(prediction) if inferred else None
        fit, rows = prediction.fit, held.rows if held else prediction.rows
        if not (fit and fit.seen and rows) or (inferred and not held):
            continue
        selection = inferred.selections.behind(fit) if inferred else []
        lineage = [*fit.inputs, *prediction.inputs, *selection]
        for step in leaking_steps(lineage, partial(_saw, fit.seen, rows)):
            if not step.rows or (step, held) in told:
                continue
            if fit.may_look_back_at(step) if held else not prediction.held_out:
                continue
            if prediction in validation and _reads_no_labels(step) and fit.seen.within(step.rows):
                continue
            told.add((step, held))
            count = len(rows) if rows.within(step.rows) else step.rows.shared_with(rows)
            spared = bool(inferred and held and inferred.has_rows_apart(held, step.rows))
            fault = _leak(step, prediction, rows, count, bool(held and not held.fold and not spared))
            if any(step in group for group in selection):
                fault.message += f" The columns given to {prediction.name} are the ones that it picked."
            fault.message += " Other rows were kept out of it, and can still give a fair test." * spared
            yield replace(fault, certain=not spared)


def _on_own_validation_rows(run: RecordedRun, scorings: list[Prediction]) -> set[Prediction]:
    """One hold-out from the declared training rows is no fold: to scale with those rows is what was asked."""
    if run.split is None or "validation" in run.split.rows:
        return set()
    by_cell: dict[int, dict[Prediction, Rows]] = defaultdict(dict)
    for p in scorings:
        if p.fit and p.fit.seen and p.held_out and not run.test_rows_in(p.rows):
            by_cell[p.cell][p] = p.fit.seen
    return {
        p
        for trained in by_cell.values()
        if all(one is other or one.same_as(other) for one, other in pairwise(trained.values()))
        for p in trained
    }


def _reads_no_labels(step: FittedStep) -> bool:
    if isinstance(step, Fit):
        return step.role == "transformer" and (step.target is None or step.model.is_a(*UNSUPERVISED))
    return step.name in (SCALING, FILLING, PCA)


def _saw(trained: Rows, held_out: Rows, step: FittedStep) -> bool:
    """Rows that the model itself was trained on are an overlap, which is reported as such."""
    if (rows := step.rows) is None or rows is trained:
        return False
    shared = rows.shared_with(held_out)
    if shared - trained.shared_with(held_out) >= SEEN_SHARE * max(len(held_out) - held_out.foreign, 1):
        return True
    # Where rows look alike, only the count can show that these very rows were there.
    enough = len(rows) >= len(trained) + len(held_out) and (rows.distinctive or shared > 0)
    return enough and held_out.within(rows) and 2 * rows.beyond(trained, held_out) >= len(held_out)


def _leak(step: FittedStep, prediction: Prediction, held_out: Rows, count: int, of_test_rows: bool) -> Fault:
    is_lower_bound = count < len(held_out) and held_out.foreign and step.rows and step.rows.foreign
    if not of_test_rows:
        message = (
            f"{describe_step(step)}. They include {'at least' if is_lower_bound else 'the'} "
            f"{counted(count, 'validation row')} that cell {prediction.cell} then scored {prediction.name} "
            "on, so that score has seen its own answers."
        )
    else:
        message = (
            f"{describe_step(step)}, {'at least ' if is_lower_bound else ''}{count:,} of them test rows."
        )
        if _topic(step) != MODEL:
            message += f" That fed the {prediction.name} scored in cell {prediction.cell}."
    refitted = step.rows and step.rows.same_as(held_out) and _topic(step) != MODEL
    advice = REFIT_ADVICE if refitted else TEST_ADVICE if of_test_rows else FOLD_ADVICE
    return Fault(step, message, advice, topic=_topic(step))


def _topic(step: FittedStep) -> str:
    """A cell that fits several models on the wrong rows has made one mistake."""
    return MODEL if isinstance(step, Fit) and step.role != "transformer" else step.name


def describe_step(step: FittedStep) -> str:
    rows = counted(len(step.rows or ()), "row")
    if isinstance(step, Fit):
        return f"Cell {step.cell} fitted {step.name} on {rows}"
    return f"The values in cell {step.cell} come from {step.name}, with the statistics of {rows}"


def _without_a_fair_score(inferred: HoldOuts) -> Iterator[Fault]:
    """With no declared split, the scores themselves show which rows were meant as a test."""
    found = overlaps(inferred)
    for overlap in (overlap for overlap in found if overlap.whole):
        fault = _leak(overlap.fit, overlap.prediction, overlap.rows, len(overlap.rows), not overlap.spared)
        fault.message += " That is sound if no score was taken from them." * (not overlap.scored)
        yield replace(fault, advice=TEST_ADVICE, certain=overlap.scored and not overlap.spared)
    for search in (search for search in searches_over_test_rows(inferred) if search.chose):
        message = f"{search}, and cell {search.tested.cell} then tested the winner on them."
        yield Fault(search.start, message, search.advice)
    if not found and (only := only_score(inferred)):
        at, doubt = only
        message = (
            f"Cell {at.cell} {'scored' if inferred.scorings.is_scored(at) else 'ran'} {at.name} on rows that "
            f"it was trained on, and no score on held-out rows of this data was seen. {doubt}"
        )
        yield Fault(at, message.strip(), SCORE_ADVICE, not doubt)
    # A model written by hand, or with another library, leaves no record. The split before it does.
    for split in (split for split in inferred.flow.splits if split.rows and not inferred.scored):
        for step in leaking_steps(split.inputs, partial(_saw, split.parts[0], split.parts[-1])):
            message = (
                f"{describe_step(step)}, before cell {split.cell} split them. "
                "That is a leak if a model that the audit cannot see was then scored."
            )
            yield Fault(step, message, TEST_ADVICE, certain=False, topic=step.name)


def _copies(run: RecordedRun, scorings: list[Prediction]) -> Iterator[Fault]:
    """Oversampling by copying leaves no fit to follow, but puts one row on both sides."""
    split = run.split
    if split and scorings and split.test.resampled and (count := split.test.shared_with(split.development)):
        copies = counted(count, "test row")
        message = f"Cell {split.at.cell} split oversampled rows, so copies of {copies} trained the model."
        yield Fault(split.at, message, COPY_ADVICE)
        return
    divided = [step.rows for step in run.flow.splits if step.rows]
    sizes = {len(rows) for rows in (*divided, *(split.rows.values() if split else ())) if not rows.resampled}
    for p in scorings:
        if not (p.fit and (seen := p.fit.seen) and p.rows and seen.resampled) or seen.within(p.rows):
            continue
        together = len(seen) + len(p.rows)
        held_out = together in map(len, divided) or (p.rows.resampled and run.scorings.repeated(p) < p.size)
        # A bootstrap is as large as the table that it is drawn from.
        if held_out and together not in sizes and (shared := run.scorings.shared(p)):
            message = (
                f"Cell {p.cell} scored {p.name} on {counted(p.size, 'validation row')}, and it had trained "
                f"on copies of at least {shared:,} of them. The rows were oversampled before the split."
            )
            yield Fault(p, message, COPY_ADVICE, topic="copies")


def _added_rows(run: RecordedRun, scorings: list[Prediction]) -> Iterator[Fault]:
    """Rows made by hand, as by interpolation or noise, may each derive from one across the split."""
    for p in scorings if run.split else ():
        if not (run.split and p.fit and (seen := p.fit.seen) and p.rows and seen.foreign and p.rows.foreign):
            continue
        by_a_sampler = any(step.model.is_a("SamplerMixin") for step in p.fit.steps)
        # Rows that were cleaned beyond tracing do not lengthen the table.
        on_test, others = run.test_rows_in(p.rows) > 0, len(run.split.test) - run.split.test.foreign
        grown = len(seen) + p.size > len(run.flow.table) - (0 if on_test else others)
        held_out = 2 * p.rows.may_be(seen).sum() < p.size - p.rows.foreign
        if grown and held_out and not by_a_sampler and (run.split.test.foreign or not on_test):
            message = (
                f"Cell {p.cell} scored {p.name} on rows that had been added to the data set before a split. "
                "That is a leak if they were made from the data set's own rows."
            )
            yield Fault(run.split.at if run.split.test.foreign else p, message, COPY_ADVICE, False, "added")


def _untraced(run: RecordedRun) -> Iterator[Fault]:
    if probed(run):  # It has tried out what the record leaves open.
        return
    for p in run.flow.predictions:
        if p.fit is None and p.rows and p.method != "forward":
            yield Fault(p, f"Cell {p.cell} used a {p.name} whose training the grader did not see.", "", False)
    untraced = [fit for fit in run.flow.fits if fit.role == "model" and not fit.rows and fit.predictions]
    for fit in {(fit.table, fit.task): fit for fit in untraced}.values():
        if _seems_ours(run, fit):
            rows = f"{counted(fit.size, 'row')} that seem to come from the data set"
            message = f"Cell {fit.cell} fitted {fit.name} on {rows}, but cannot be traced to it."
            yield Fault(fit, message, certain=False, topic="untraced")


def _seems_ours(run: RecordedRun, fit: Fit) -> bool:
    """Whether its rows seem to come from the data set, and not just from its training rows with noise."""
    if run.data is None or run.flow.tracer is None or fit.X is None or not fit.reads_features:
        return False
    sizes = {len(run.data.frame), *map(len, run.split.rows.values() if run.split else ())}
    target = None if run.data.target is None else run.data.origin.column(run.data.target)
    labelled = target and fit.size in sizes and fit.y is not None and target.locate(fit.y.ravel()).min() >= 0
    if not (labelled or run.flow.tracer.resembles(fit.X)):
        return False
    return not (run.split and lies_near(fit.X, run.flow.table, run.split.development))
