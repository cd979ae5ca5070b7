"""The partitions share no rows or groups, and account for the data set."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from autograder.analysis.tracing.rows import Rows, joined
from autograder.judge.data_set import DataSet
from autograder.judge.engine import Fault, report
from autograder.judge.holdouts.declared import DeclaredSplit
from autograder.judge.holdouts.overlap import TrainingOverlap, overlaps
from autograder.judge.recorded_run import RecordedRun
from autograder.model.counting import counted
from autograder.model.evidence import Array
from autograder.model.results import Finding

ID = "split_disjoint"
ADVICE = "Split the whole table once, before any oversampling or copying, and use the parts as they come out."
GROUP_ADVICE = "Split by group, for example with GroupShuffleSplit, so that each group falls on one side."
FOLD_ADVICE = (
    "Oversample inside an imbalanced-learn Pipeline, so that each fold copies only its training rows."
)
SLIP_SHARE = 0.02
"""A smaller overlap, as where two slices both take their border row, barely moves a score."""


def check(run: RecordedRun) -> list[Finding]:
    rule, split = run.assignment.invariants.split_disjoint, run.declared_split
    if run.inferred:
        return report(run, ID, [_trained_on(found) for found in overlaps(run.inferred) if not found.whole])
    if rule is None or split is None or run.data is None:
        return [Finding(id=ID, status="not_run", message="The split was not made.")]
    if found := report(run, ID, _faults(split, run.data, rule.complete)):
        return found
    sizes = " and ".join(f"{len(rows):,} {split.name_of(part)}" for part, rows in split.rows.items())
    message = f"The {sizes} rows share no {'row' if run.data.groups is None else 'row and no group'}."
    return [Finding(id=ID, status="pass", message=message, cell=split.at.cell or None, task=split.at.task)]


def _faults(split: DeclaredSplit, data: DataSet, complete: bool) -> Iterator[Fault]:
    at, after = split.at, "In the data files" if split.from_files else f"After cell {split.at.cell}"
    if split.untraced:
        yield Fault(at, f"The rows of `{split.untraced[0]}` could not be traced to the data set.", "", False)
        return
    for (one, ours), (other, theirs) in combinations(split.rows.items(), 2):
        both = f"both the {split.name_of(one)} and the {other} rows"
        if shared := ours.shared_with(theirs):
            yield Fault(at, f"{after}, {counted(shared, 'row')} of the data set stood among {both}.", ADVICE)
        elif shared := _shared_groups(ours, theirs, data.groups):
            yield Fault(at, f"{after}, {counted(shared, 'group')} had rows among {both}.", GROUP_ADVICE)
    # Drawing training rows with replacement misses a few.
    if (
        complete
        and not split.from_files
        and not split.rows["train"].resampled
        and (missing := _missing(split, data))
    ):
        if foreign := sum(rows.foreign for rows in split.rows.values()):
            message = f"{counted(foreign, 'row')} of the split could not be traced to the data set."
            yield Fault(at, message, certain=False)
        else:
            yield Fault(at, f"{after}, the split left out {counted(missing, 'row')} of the data set.", ADVICE)


def _trained_on(overlap: TrainingOverlap) -> Fault:
    at, fit, size = overlap.prediction, overlap.fit, len(overlap.rows)
    verb = "scored" if overlap.scored else "ran"
    message = (
        f"Cell {at.cell} {verb} {fit.name} on {counted(size, 'held-out row')}, "
        f"but cell {fit.cell} had trained it on at least {overlap.shared:,} of them."
    ) + " The test rows were kept apart." * overlap.spared
    certain = overlap.scored and not overlap.spared and overlap.shared >= max(2, SLIP_SHARE * size)
    return Fault(at, message, FOLD_ADVICE if overlap.fold else f"{ADVICE} Then fit the model again.", certain)


def _shared_groups(ours: Rows, theirs: Rows, groups: Array | None) -> int:
    if groups is None:
        return 0
    certain = [rows.least(groups)[rows.least(groups) == rows.most(groups)] for rows in (ours, theirs)]
    return len(np.intersect1d(*certain))


def _missing(split: DeclaredSplit, data: DataSet) -> int:
    """Dropping repeats of a row, or rows with missing values, is cleaning and leaves nothing out."""
    together = joined(*split.rows.values())
    wanted = np.bincount(together.classes[data.needed_rows], minlength=len(together.sizes))
    return int(np.clip(wanted - together.counts, 0, None).sum())
