"""The partitions share no rows or groups, and account for the data set."""

from itertools import combinations

import numpy as np

from autograder.analysis.tracing.rows import Rows, joined
from autograder.judge.case import Case, DataSet
from autograder.judge.partitions import Parts
from autograder.kernel.recorder.matrix import row_hashes
from autograder.model.counting import counted
from autograder.model.evidence import Array
from autograder.model.results import Finding, Verdict

ID = "split_disjoint"
ADVICE = "Split the whole table once, and use the parts as they come out."
GROUP_ADVICE = "Split by group, for example with GroupShuffleSplit, so that each group falls on one side."


def check(case: Case) -> list[Finding]:
    rule, parts = case.assignment.invariants.split_disjoint, case.declared_parts
    if rule is None or parts is None or case.data is None:
        return [Finding(id=ID, status="not_run", message="The split was not made.")]

    def finding(status: Verdict, message: str, advice: str = "") -> list[Finding]:
        cost = rule.cost if status != "pass" else 0
        return [
            Finding(
                id=ID,
                status=status,
                message=message,
                cell=parts.cell,
                task=parts.task,
                cost=cost,
                advice=advice,
            )
        ]

    if parts.untraced:
        return finding("review", f"The rows of `{parts.untraced[0]}` could not be traced to the data set.")
    names = {"train": "training" if "validation" in parts.rows else "development"}
    for (one, ours), (other, theirs) in combinations(parts.rows.items(), 2):
        both = f"both the {names.get(one, one)} and the {other} rows"
        if shared := ours.shared_with(theirs):
            return finding(
                "fail",
                f"After cell {parts.cell}, {counted(shared, 'row')} of the data set stood among {both}.",
                ADVICE,
            )
        if shared := _shared_groups(ours, theirs, case.data.groups):
            return finding(
                "fail",
                f"After cell {parts.cell}, {counted(shared, 'group')} had rows among {both}.",
                GROUP_ADVICE,
            )
    if rule.complete and (missing := _missing(parts, case.data)):
        if foreign := sum(rows.foreign for rows in parts.rows.values()):
            return finding(
                "review", f"{counted(foreign, 'row')} of the split could not be traced to the data set."
            )
        return finding(
            "fail",
            f"After cell {parts.cell}, the split left out {counted(missing, 'row')} of the data set.",
            ADVICE,
        )
    sizes = " and ".join(f"{len(rows):,} {names.get(part, part)}" for part, rows in parts.rows.items())
    return finding(
        "pass", f"The {sizes} rows share no {'row' if case.data.groups is None else 'row and no group'}."
    )


def _shared_groups(ours: Rows, theirs: Rows, groups: Array | None) -> int:
    if groups is None:
        return 0
    certain = [rows.least(groups)[rows.least(groups) == rows.most(groups)] for rows in (ours, theirs)]
    return len(np.intersect1d(*certain))


def _missing(parts: Parts, data: DataSet) -> int:
    """Dropping repeats of a row, or rows with missing values, is cleaning and leaves nothing out."""
    matrix = data.origin.source[:, : data.origin.source_width]
    needed = np.unique(row_hashes(matrix), return_index=True)[1]
    needed = needed[~np.isnan(matrix[needed]).any(axis=1)]
    together = joined(*parts.rows.values())
    return int(
        np.clip(
            np.bincount(together.classes[needed], minlength=len(together.sizes)) - together.counts, 0, None
        ).sum()
    )
