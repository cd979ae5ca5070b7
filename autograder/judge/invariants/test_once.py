"""One fitted state predicts the test rows, and not before the task that opens them."""

from collections.abc import Iterator

from autograder.analysis.states import fitted_states, may_be_an_ensemble
from autograder.analysis.steps import Prediction
from autograder.judge.engine import Fault, report
from autograder.judge.holdouts.inferred import HoldOut, HoldOuts
from autograder.judge.holdouts.searches import searches_over_test_rows
from autograder.judge.probe.findings import probe_faults, probe_pass, probed
from autograder.judge.recorded_run import RecordedRun
from autograder.model.counting import counted
from autograder.model.results import Finding

ID = "test_once"
ADVICE = "Compare and tune on validation rows. Then let the one model that you chose predict the test rows."
SEED_ADVICE = "Fits of the same settings can predict differently. Fix the seed, and test only one of them."
BLEND_ADVICE = (
    f"{ADVICE} To combine several, make them one model: a voting or stacking estimator, "
    "or a class of your own with `fit` and `predict`."
)
WATCH_ADVICE = "Watch the training on validation rows, and keep the test rows for the finished model."
ENSEMBLE_DOUBT = "That is sound if they are members of one ensemble, and none was chosen by its score."
INTERVAL_DOUBT = "That is sound if they are the bounds of an interval, and none was chosen by its score."
CHARGED_AS_A_LEAK = "What the test rows did to your predictions counts once, as a leak."
NESTED_ADVICE = "Hold out test rows before the search, or put the search inside an outer cross-validation."


def check(run: RecordedRun) -> list[Finding]:
    rule = run.assignment.invariants.test_once
    if run.inferred:
        return report(run, ID, _choices(run.inferred))
    if rule is None or run.split is None:
        return [Finding(id=ID, status="not_run", message="There are no test rows to watch.")]
    unseen = [p for p in run.flow.predictions if p.fit is None and (p.method != "forward" or p.scored)]
    certain = [p for p in run.scorings_for(rule, unseen) if run.test_rows_in(p.rows) and not p.on_a_grid]
    # As many untraceable rows as the test set has, given to a model of this data set.
    possible = [
        p
        for p in run.flow.predictions
        if p.rows is None and p.size == len(run.split.test) and p.task not in rule.exempt
        if p.fit and p.fit.role == "model" and p.fit.reads_features and p.fit.rows and not p.on_a_grid
    ]
    everything = sorted([*certain, *possible], key=lambda prediction: prediction.order)
    faults = list(_openings(run, rule.opens, certain))
    told = {fault.at.cell for fault in faults}
    doubts = (f for f in _openings(run, rule.opens, everything if possible else []) if f.at.cell not in told)
    if doubt := next(doubts, None):
        message = (
            f"Cell {possible[0].cell} predicted {counted(possible[0].size, 'row')} that cannot be traced. "
            "If they are the test rows, these were opened early or more than once."
        )
        faults.append(Fault(doubt.at, message, ADVICE, certain=False))
    probe, is_only_rule = probed(run), run.assignment.invariants.no_leakage is None
    if is_only_rule or (probe and probe.outcome == "undecided" and not everything):
        faults += probe_faults(run)
    if found := report(run, ID, faults):
        return found
    if probe and not everything:
        return probe_pass(run, ID) or [Finding(id=ID, status="pass", message=CHARGED_AS_A_LEAK)]
    if not everything:
        return [Finding(id=ID, status="not_run", message="No model was seen to predict the test rows.")]
    first = next((p for p in everything if not run.is_baseline(p.fit)), everything[0])
    message = f"The test rows were opened once, by {first.name} in cell {first.cell}."
    return [Finding(id=ID, status="pass", message=message, cell=first.cell, task=first.task)]


def _openings(run: RecordedRun, opens: str, opened: list[Prediction]) -> Iterator[Fault]:
    """Declared test rows allow one model, so any other look is a fault whatever came of it."""
    early, states = run.cells_before(opens), fitted_states(opened)
    models = [p for p in opened if not run.is_baseline(p.fit)]
    # An early look is one mistake: the model that comes in its proper place is not a second.
    frozen = next((p for p in models if (p.cell, p.task) not in early and not p.watched), None)
    first: dict[tuple[int, str], Prediction] = {}
    for p in opened:
        if (p.cell, p.task) in early or p.watched:
            first.setdefault((p.cell, "early" if (p.cell, p.task) in early else "watched"), p)
        elif frozen and not run.is_baseline(p.fit) and states[p] != states[frozen]:
            first.setdefault((p.cell, "second"), p)
    for (cell, kind), p in first.items():
        rows = _test_rows(run, p)
        if kind == "early":
            count = len({states[other] for other in opened if other.cell == cell})
            what = p.name if count == 1 else counted(count, "model")
            yield Fault(p, f"Cell {cell} ran {what} on {rows} before task {opens} opened them.", ADVICE)
        elif kind == "watched":
            yield Fault(p, f"Cell {cell} scored {p.name} on {rows} at every round of its training.", ADVICE)
        elif may_be_an_ensemble(models):
            if probe_pass(run, ID):  # A choice by the test score would have moved the predictions.
                continue
            message = f"Cell {cell} ran several fits of {p.name} on {rows}. {ENSEMBLE_DOUBT}"
            yield Fault(p, message, ADVICE, certain=False)
        elif frozen:
            count, aside = len({states[other] for other in models}), len(models) < len(opened)
            message = (
                f"Cell {cell} ran a second fitted model, {p.name}, on {rows}, after {frozen.name} in "
                f"cell {frozen.cell}. In all, {count:,} models saw them{', beside the baseline' * aside}."
            )
            repeated = (
                p.fit and frozen.fit and p.fit is not frozen.fit and p.fit.training == frozen.fit.training
            )
            if repeated:
                yield Fault(p, message, SEED_ADVICE)
            elif frozen.cell == cell and not any(other.scored for other in models):
                yield Fault(p, message, BLEND_ADVICE)
            else:
                yield Fault(p, message, ADVICE)


def _test_rows(run: RecordedRun, prediction: Prediction) -> str:
    if run.split and (prediction.rows is None or run.split.test.within(prediction.rows)):
        return f"the {counted(len(run.split.test), 'test row')}"
    return f"{run.test_rows_in(prediction.rows):,} or more of the test rows"


def _choices(inferred: HoldOuts) -> Iterator[Fault]:
    """With nothing declared, models may stand side by side. Only a plain choice on the test rows fails."""
    for search in searches_over_test_rows(inferred):
        cell = search.tested.cell
        message = (
            f"The search in cell {search.start.cell} had already scored the test rows of cell {cell}."
            if search.chose
            else f"{search}, and cell {cell} then tested one. That is sound if they did not choose it."
        )
        yield Fault(search.start, message, search.advice, search.chose)
    for test in inferred.tests:
        if fault := next(_looks(inferred, test), None):
            yield fault
    if (fold := inferred.untested_sweep()) and fold.sweep:
        at = fold.first_by(fold.sweep.fits[0])
        message = (
            f"Cell {at.cell} cross-validated {fold.sweep}, and no rows were kept for a final test. "
            "The best of these scores flatters its model."
        )
        yield Fault(at, message, NESTED_ADVICE, certain=False)


def _looks(inferred: HoldOuts, test: HoldOut) -> Iterator[Fault]:
    """The ways in which these rows were used more than once, the gravest first."""
    rows = f"the {counted(len(test.rows), 'held-out row')}"

    def chosen(at: Prediction, did: str, advice: str) -> Fault:
        doubt = inferred.other_test(test, at)
        message = f"Cell {at.cell} {did} {rows}. {doubt or 'No other rows were kept for a test.'}"
        return Fault(at, message, advice, not doubt)

    if sweep := inferred.unvalidated_sweep(test):
        at = test.first_by(sweep.fits[len(sweep.fits) // 2])
        if not at.scored and inferred.flow.is_drawn(at.output) and not inferred.scorings.is_scored(at):
            message = f"Cell {at.cell} drew {sweep} over {rows}. That is sound if it chose none of them."
            yield Fault(at, message, ADVICE, certain=False)
        fits = set(sweep.fits)
        members = [p for p in test.predictions if p.fit in fits]
        if inferred.scorings.may_be_bounds(members):
            yield Fault(at, f"Cell {at.cell} ran {sweep} on {rows}. {INTERVAL_DOUBT}", ADVICE, certain=False)
        if inferred.scorings.may_be_blended(members):
            yield Fault(at, f"Cell {at.cell} ran {sweep} on {rows}. {ENSEMBLE_DOUBT}", ADVICE, certain=False)
        yield chosen(at, f"scored {sweep} on", ADVICE)
    for at in (prediction for prediction in test.predictions if prediction.steers):
        yield chosen(at, f"stopped {at.name} early by its score on", WATCH_ADVICE)
    checkpoint, restored = test.checkpoints()
    if checkpoint and restored:
        yield chosen(checkpoint, f"chose a checkpoint of {checkpoint.name} by its score on", WATCH_ADVICE)
    for at in [checkpoint] if checkpoint else (p for p in test.predictions if p.watched):
        message = (
            f"Cell {at.cell} scored {at.name} on {rows} throughout its training, and they also give "
            "the final score. That is sound only if nothing was chosen from the curve."
        )
        yield Fault(at, message, WATCH_ADVICE, certain=False)
    if seeds := test.seeds:
        at = test.first_by(seeds.fits[1])
        message = (
            f"Cell {at.cell} scored {seeds} on {rows}. "
            "That is sound as a report of the spread, but if the best was picked, its score flatters it."
        )
        yield Fault(at, message, ADVICE, certain=False)
    if len(test.alternatives) > 1:
        first, second, last = (test.first_by(test.alternatives[index]) for index in (0, 1, -1))
        cells = f"Cell {first.cell}" if first.cell == last.cell else f"Cells {first.cell} to {last.cell}"
        message = (
            f"{cells} scored {len(test.alternatives):,} models on {rows}, and kept no others for a test. "
            "That is sound as a report, but if the best was picked, its score flatters it."
        )
        yield Fault(second, message, ADVICE, certain=False)
