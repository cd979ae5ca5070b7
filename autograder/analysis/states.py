"""Which predictions come from one fitted state, and which from different ones."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cached_property

import numpy as np

from autograder.analysis.steps import Fit, Prediction
from autograder.kernel.recorder.matrix import row_hashes

NOISE = 1e-3
"""Of the predictions' range: threads, batch sizes and a solver's tolerance move them by less."""
MAX_COMPARED = 10
MIN_MEMBERS = 3
MAX_OUTPUT_FORMS = 2
"""One method of one model may give its result in this many forms, such as a probability and a margin."""


def fitted_states(predictions: Sequence[Prediction]) -> dict[Prediction, Hashable]:
    """Fits of the same settings on the same rows are one state unless they predict differently."""
    by_fit: dict[Fit, list[Prediction]] = defaultdict(list)
    for prediction in predictions:
        if prediction.fit:
            by_fit[prediction.fit].append(prediction)
    states: dict[Prediction, Hashable] = {prediction: prediction.name for prediction in predictions}
    known: dict[int, list[_Outputs]] = defaultdict(list)
    by_author: dict[bool, list[_Outputs]] = defaultdict(list)
    for fit, made in by_fit.items():
        # A model written from scratch is rightly checked against the library's.
        outputs, rivals = _Outputs(fit, made), known[fit.training][:MAX_COMPARED] + by_author[not fit.own][:1]
        if (same := next((other for other in rivals if other.same_as(outputs)), outputs)) is outputs:
            known[fit.training].append(outputs)
            by_author[fit.own].append(outputs)
        changed = _changed_between_calls(fit, made)
        states.update({p: (same.fit, p.result if changed else None) for p in made})
    return states


def may_be_an_ensemble(predictions: Sequence[Prediction]) -> bool:
    """Whether these are like the members of bagging or boosting by hand, of which none is scored singly."""
    fits = {p.fit for p in predictions if p.fit}
    places = {(p.cell, p.name) for p in predictions}
    apart = len({(fit.table, fit.target) for fit in fits}) > 1 and len({f.configuration for f in fits}) == 1
    return apart and len(fits) >= MIN_MEMBERS and len(places) == 1 and not any(p.scored for p in predictions)


class _Outputs:
    def __init__(self, fit: Fit, predictions: list[Prediction]) -> None:
        self.fit, self._predictions = fit, predictions

    @cached_property
    def by_row(self) -> dict[Hashable, set[tuple[float, ...]]]:
        """A row has several outputs where the model is random, as with dropout left on."""
        found: dict[Hashable, set[tuple[float, ...]]] = defaultdict(set)
        for p in {(p.method, p.table, p.result): p for p in self._predictions}.values():
            if (table := p.X) is not None and (output := p.output) is not None and len(output) == len(table):
                values = np.nan_to_num(output).reshape(len(table), -1).tolist()
                for row, value in zip(row_hashes(table).tolist(), values, strict=True):
                    found[p.method, len(value), row].add(tuple(value))
        return found

    def same_as(self, other: "_Outputs") -> bool:
        """Where no row was put to both in the same way, their seeds and what they learnt decide."""
        if not (common := self.by_row.keys() & other.by_row.keys()):
            return self.fit.state == other.fit.state
        values = [value for key in common for output in self.by_row[key] for value in output]
        slack = NOISE * (max(values) - min(values)) + 1e-5 * max(map(abs, values))
        return all(
            not self.by_row[key].isdisjoint(other.by_row[key])
            or any(np.allclose(a, b, 0, slack) for a in self.by_row[key] for b in other.by_row[key])
            for key in common
        )


def _changed_between_calls(fit: Fit, predictions: list[Prediction]) -> bool:
    """As by a loop over `set_params`, or over the number of trees to use. A network may just be random."""
    results: dict[Hashable, list[np.ndarray]] = defaultdict(list)
    for p in predictions if len(predictions) > MAX_OUTPUT_FORMS and not fit.own else ():
        # A forest's trees answer under the forest's fit, each in its own way.
        if p.method != "forward" and p.name == fit.name and (output := p.output) is not None:
            seen, output = results[p.method, p.table, output.shape], np.nan_to_num(output)
            slack = NOISE * float(np.ptp(output))
            seen += [] if any(np.allclose(output, other, 1e-5, slack) for other in seen) else [output]
            if len(seen) > MAX_OUTPUT_FORMS:
                return True
    return False
