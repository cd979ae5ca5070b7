"""Reports the ranking of columns that a notebook reads off a model, since it may go on to keep the best."""

from functools import partial
from typing import Any

import numpy as np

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
    AFTER_FIT.append(_report_scores)
    for module, name in OWNERS.items():
        when_imported(module, partial(_patch, name))


def _patch(name: str, module: Any) -> None:
    owner = getattr(module, name)
    original = owner.feature_importances_
    owner.feature_importances_ = original.getter(wrapper_of(original.fget, partial(run_and_report, _read)))


def _read(importances: Any, given: dict[str, Any]) -> None:
    _report(STATES.get(given["self"]), importances)


def _report_scores(estimator: Any, state: str) -> None:
    if hasattr(estimator, "score_func"):
        _report(state, vars(estimator).get("scores_"))


def _report(state: str | None, values: Any) -> None:
    with RECORDER.guarded():
        if state and np.ndim(values) == 1 and len(values) <= MAX_COLUMNS:
            RECORDER.emit(
                "selection", fit=state, columns=np.argsort(-np.asarray(values)).tolist(), ranked=True
            )
