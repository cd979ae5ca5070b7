"""What each cell did with the data."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

from autograder.analysis.flow import Flow
from autograder.analysis.steps import Fit
from autograder.analysis.tracing.rows import Rows
from autograder.judge.invariants.openings import state_of
from autograder.model.events import FigureEvent
from autograder.model.results import Moment


def timeline(
    flow: Flow, test_rows_in: Callable[[Rows | None], int], first_tries: Iterable[Fit]
) -> list[Moment]:
    moments: dict[tuple[int, str | None], Moment] = {}

    def at(cell: int, task: str | None) -> Moment:
        return moments.get((cell, task)) or moments.setdefault((cell, task), Moment(cell=cell, task=task))

    for split in flow.splits:
        at(split.cell, split.task).splits += 1
    for fit in flow.fits:
        moment = at(fit.cell, fit.task)
        moment.model_fits += fit.role in ("model", "other")
        moment.transformer_fits += fit.role == "transformer"
        moment.test_rows_fitted = max(
            moment.test_rows_fitted, test_rows_in(fit.rows) if fit.reads_features else 0
        )
    for fit in first_tries:
        at(fit.cell, fit.task).new_configurations += 1
    states: dict[tuple[int, str | None], set[Hashable]] = defaultdict(set)
    for prediction in flow.predictions:
        moment = at(prediction.cell, prediction.task)
        moment.predictions += 1
        if (prediction.fit is None or prediction.fit.reads_features) and (
            count := test_rows_in(prediction.rows)
        ):
            states[prediction.cell, prediction.task].add(state_of(prediction))
            moment.models_on_test = len(states[prediction.cell, prediction.task])
            moment.test_rows_predicted = max(moment.test_rows_predicted, count)
    figures = [event for event in flow.evidence.log.events if isinstance(event, FigureEvent) and event.panels]
    for cell, task, _ in {(f.cell, f.task, f.panels[0].id or id(f)) for f in figures}:
        at(cell, task).figures += 1
    return sorted(moments.values(), key=lambda moment: (moment.cell, moment.task or ""))
