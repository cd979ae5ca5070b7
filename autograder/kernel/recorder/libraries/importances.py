"""Reports the columns that a selector keeps, and the rankings by which a notebook may choose its own."""

from functools import partial
from typing import Any

import numpy as np

from autograder.kernel.recorder.calls import Call, current, inside
from autograder.kernel.recorder.core import RECORDER
from autograder.kernel.recorder.libraries.sklearn_estimators import AFTER_FIT
from autograder.kernel.recorder.matrix import MAX_COLUMNS
from autograder.kernel.recorder.patching import when_imported, wrapper_of
from autograder.kernel.recorder.reports import run_and_report
from autograder.kernel.recorder.states import STATES

OWNERS = {
    "sklearn.tree._classes": "BaseDecisionTree",
    "sklearn.ensemble._forest": "BaseForest",
    "sklearn.ensemble._gb": "BaseGradientBoosting",
    "xgboost.sklearn": "XGBModel",
    "lightgbm.sklearn": "LGBMModel",
}


def install() -> None:
    AFTER_FIT.append(_report_selector)
    for module, name in OWNERS.items():
        when_imported(module, partial(_patch, name))


def _patch(name: str, module: Any) -> None:
    owner = getattr(module, name)
    original = owner.feature_importances_
    owner.feature_importances_ = original.getter(wrapper_of(original.fget, partial(run_and_report, _read)))


def _read(importances: Any, given: dict[str, Any]) -> None:
    _report(STATES.get(given["self"]), importances)


def _report_selector(estimator: Any, state: str) -> None:
    """Students often read the chosen columns off a selector, and never call `transform`."""
    if hasattr(estimator, "score_func"):
        _report(state, vars(estimator).get("scores_"))
    if hasattr(estimator, "get_support") and current().via is None:
        with inside(Call(opaque=True)):
            RECORDER.emit("selection", fit=state, columns=estimator.get_support(indices=True).tolist()[:1000])


def _report(state: str | None, values: Any) -> None:
    with RECORDER.guarded():
        if state and np.ndim(values) == 1 and len(values) <= MAX_COLUMNS:
            RECORDER.emit(
                "selection", fit=state, columns=np.argsort(-np.asarray(values)).tolist(), ranked=True
            )
