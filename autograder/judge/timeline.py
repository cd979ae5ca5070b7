"""What each cell did with the data."""

from collections import defaultdict
from collections.abc import Hashable, Iterable

from autograder.analysis.states import fitted_states
from autograder.analysis.steps import Fit
from autograder.judge.recorded_run import RecordedRun
from autograder.model.events import FigureEvent
from autograder.model.results import CellActivity


def timeline(run: RecordedRun, first_tries: Iterable[Fit] | None = None) -> list[CellActivity]:
    flow, test_rows_in = run.flow, run.test_rows_in
    cells: dict[tuple[int, str | None], CellActivity] = {}

    def at(cell: int, task: str | None) -> CellActivity:
        return cells.get((cell, task)) or cells.setdefault((cell, task), CellActivity(cell=cell, task=task))

    for split in flow.splits:
        at(split.cell, split.task).splits += 1
    for fit in flow.fits:
        activity = at(fit.cell, fit.task)
        activity.model_fits += fit.role in ("model", "other")
        activity.transformer_fits += fit.role == "transformer"
        activity.test_rows_fitted = max(
            activity.test_rows_fitted, test_rows_in(fit.rows) if fit.reads_features else 0
        )
    for fit in sum(run.tries.values(), []) if first_tries is None else first_tries:
        at(fit.cell, fit.task).new_configurations += 1
    states: dict[tuple[int, str | None], set[Hashable]] = defaultdict(set)
    for prediction in flow.predictions:
        at(prediction.cell, prediction.task).predictions += 1
    on_test = [
        p for p in flow.predictions if (p.fit is None or p.fit.reads_features) and test_rows_in(p.rows)
    ]
    for prediction, state in fitted_states(on_test).items():
        activity = at(prediction.cell, prediction.task)
        states[prediction.cell, prediction.task].add(state)
        activity.models_on_test = len(states[prediction.cell, prediction.task])
        activity.test_rows_predicted = max(activity.test_rows_predicted, test_rows_in(prediction.rows))
    figures = [event for event in flow.evidence.events(FigureEvent) if event.panels]
    for cell, task, _ in {(f.cell, f.task, f.panels[0].id or id(f)) for f in figures}:
        at(cell, task).figures += 1
    return sorted(cells.values(), key=lambda activity: (activity.cell, activity.task or ""))
