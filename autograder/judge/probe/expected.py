"""Where a run's test predictions should be, and whether its record explains them."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

import pandas as pd

from autograder.analysis.probe.comparison import are_equal
from autograder.analysis.probe.explained import Columns, Explainer
from autograder.analysis.probe.verdict import Watched
from autograder.judge.holdouts.printed import was_printed
from autograder.judge.probe.held_out import HeldOut, Place, file_of


@dataclass
class Expected:
    """Empty where there is no solution, as in a student's own check."""

    predictions: set[Place] = field(default_factory=set)
    scores: dict[Place, int] | None = None
    """How many scores of recorded test predictions each checked value holds."""
    columns: set[Columns] = field(default_factory=set)
    """What the solution's models were given."""

    @classmethod
    def from_record(cls, solution: HeldOut) -> "Expected":
        explainer = _explainer(solution, set())
        fits = {fit.table: fit for fit in solution.run.flow.fits if fit.role == "model" and fit.rows}
        return cls(
            {place for place, watched in solution.vectors().items() if solution.is_output(watched.values)},
            {place: count for place, count in solution.scores_in().items() if count},
            {columns for fit in fits.values() if (columns := explainer.columns(fit))},
        )

    def named(self, held: HeldOut) -> dict[Place, Watched]:
        """The checked values that hold this run's test predictions."""
        found = held.vectors({place for place in self.predictions if not file_of(place)})
        for file in sorted(set(filter(None, map(file_of, self.predictions)))):
            found |= held.written_in(file)  # Each student's file has its own columns.
        assignment = held.run.assignment
        partitions, rule = assignment.partitions, assignment.invariants.test_once
        first = rule.opens if rule else partitions.task if partitions else assignment.task_ids[0]
        tasks = assignment.task_ids[assignment.task_ids.index(first) :]
        for name in (*held.data.declared.predictions, *(partitions.predictions if partitions else ())):
            # The first, since a later task may use the name for something else.
            found |= dict(list(held.vectors([(task, name) for task in tasks]).items())[:1])
        return found if self.scores is not None else found | _labels_shown_as_predictions(held)

    def is_explained(self, held: HeldOut) -> bool:
        """Whether the record alone can show that the test rows were held out."""
        explainer = _explainer(held, self.columns)
        if not (held.outputs and all(map(explainer.explains, held.predictions))):
            return False
        if named := self.named(held):
            return all(held.is_output(watched.values) for watched in named.values())
        if self.scores is None:
            cells = range(min(p.cell for p in held.predictions), len(held.run.evidence.log.cells) + 1)
            return (
                any(p.scored for p in held.predictions)
                or any(held.is_output(watched.values) for watched in held.vectors().values())
                or was_printed(held.scores, held.run.evidence, cells)
            )
        # A sound model elsewhere in the notebook explains nothing: the checked scores must be its own.
        found = held.scores_in(self.scores)
        return bool(found) and all(count >= self.scores[place] for place, count in found.items())


def _labels_shown_as_predictions(held: HeldOut) -> dict[Place, Watched]:
    """With no solution to say so, a panel does: what is drawn against the test labels must not be them."""
    partitions, figures = held.run.assignment.partitions, held.run.assignment.invariants.figure_panels
    labels = partitions.variables.get("test", [])[1:] if partitions else []
    places = [
        (panel.task, other)
        for panel in (figures.panels if figures else ())
        for shown in panel.shows
        for one, other in ((shown.values, shown.against), (shown.against, shown.values))
        if other and one in labels
    ]
    return {at: w for at, w in held.vectors(places).items() if are_equal(w.values[:, 0], held.truth)}


def _explainer(held: HeldOut, given: Collection[Columns]) -> Explainer:
    frame, declared = held.data.frame, held.data.declared
    others = {declared.target, declared.time, *declared.where}
    features = {at: str(name) for at, name in enumerate(frame.columns) if name not in others}
    numeric = {at for at in features if pd.api.types.is_numeric_dtype(frame.iloc[:, at])}

    def named_in(source: str) -> set[int]:
        return {at for at, name in features.items() if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", source)}

    def is_given(columns: Columns) -> bool:
        if held.data.target in columns:
            return False
        return columns in given or numeric <= columns or any(columns == named_in(s) for s in held.run.handout)

    return Explainer(held.run.flow, [held.split.rows["train"], held.split.development], is_given)
