"""Finds the predictions that open the test rows."""

from collections.abc import Hashable

from autograder.analysis.steps import Prediction, is_grid
from autograder.judge.case import Case
from autograder.judge.invariants.leaks import scorings


def openings(case: Case) -> list[Prediction]:
    if (parts := case.parts) is None:
        return []
    unseen = [p for p in case.flow.predictions if p.fit is None and (p.method != "forward" or p.scored)]
    found = [p for p in (*scorings(case.flow), *unseen) if parts.test_rows_in(p.rows) and not _is_grid(p)]
    return sorted(found, key=lambda prediction: prediction.order)


def possible_openings(case: Case) -> list[Prediction]:
    """Predictions on as many untraceable rows as the test set has, by a model of this data set."""
    size = len(case.parts.test) if case.parts else -1
    return [
        p
        for p in case.flow.predictions
        if p.rows is None
        and p.size == size
        and p.fit
        and p.fit.role == "model"
        and p.fit.rows
        and not _is_grid(p)
    ]


def searches_after_the_test(case: Case) -> set[str]:
    """Searches repeated on everything once the test is over, whose winners are never scored."""
    if (parts := case.parts) is None:
        return set()
    outside = [p for p in case.flow.predictions if not p.search and p.rows]
    late = [f for f in case.flow.fits if f.role == "search" and outside and f.order > outside[-1].order]
    if not late or not any(parts.test_rows_in(p.rows) for p in outside if not case.is_baseline(p.fit)):
        return set()
    return {search.id for search in late if parts.test_rows_in(search.rows)}


def state_of(prediction: Prediction) -> Hashable:
    return prediction.fit.state if prediction.fit else prediction.name


def _is_grid(prediction: Prediction) -> bool:
    """Some of a grid's points may happen to be test rows."""
    rows = prediction.rows
    return not (rows and rows.distinctive and not rows.foreign) and is_grid(prediction.X)
