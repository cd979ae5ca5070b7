"""The classes whose fits are reused. Others, such as Ridge or a scaler, cost less than asking would."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

Settings = Mapping[str, Any]

_PREDICTIONS = ("predict", "predict_proba", "decision_function")


def _is_seeded(settings: Settings) -> bool:
    return isinstance(settings.get("random_state"), int | np.integer)


@dataclass(frozen=True)
class ReusePolicy:
    is_deterministic: Callable[[Settings], bool] = _is_seeded
    draws_unused_seed: bool = False
    """Unseeded, it takes one number from NumPy's global generator, on which the fit does not depend."""
    ignores_earlier_fits: bool = True
    """A fit does not depend on an earlier fit of the same object."""
    is_forest: bool = False
    reads_values_alone: bool = False
    """A fit is the same for a table or an array of the same numbers, however they lie in memory."""
    slow_predictions: tuple[str, ...] = ()
    """The methods that take longer than it takes to hash the fitted model."""

    def unused_seeds(self, settings: Settings) -> int:
        return int(
            self.draws_unused_seed and settings["random_state"] is None and self.is_deterministic(settings)
        )


def draw_unused_seeds(count: int) -> None:
    for _ in range(count):
        np.random.randint(np.iinfo("i").max)


def _libsvm_is_deterministic(settings: Settings) -> bool:
    shuffles = settings["probability"] not in (False, "deprecated")
    return _is_seeded(settings) or (settings["random_state"] is None and not shuffles)


def _solver_is_deterministic(settings: Settings) -> bool:
    shuffles = settings["solver"] not in ("lbfgs", "newton-cg", "newton-cholesky")
    return _is_seeded(settings) or (settings["random_state"] is None and not shuffles)


def _xgboost_is_deterministic(settings: Settings) -> bool:
    """With no seed, XGBoost takes 0."""
    return (
        (_is_seeded(settings) or settings["random_state"] is None)
        and settings["booster"] in (None, "gbtree")
        and settings["device"] in (None, "cpu")
    )


def _both(*families: str, policy: ReusePolicy) -> dict[str, ReusePolicy]:
    return {family + job: policy for family in families for job in ("Regressor", "Classifier")}


_SEEDED = ReusePolicy()
_SLOW_TO_PREDICT = ReusePolicy(slow_predictions=_PREDICTIONS)
_LIBSVM = ReusePolicy(
    _libsvm_is_deterministic, draws_unused_seed=True, reads_values_alone=True, slow_predictions=_PREDICTIONS
)

POLICIES = {
    "sklearn.ensemble": {
        **_both("RandomForest", "ExtraTrees", policy=ReusePolicy(is_forest=True, reads_values_alone=True)),
        **_both("GradientBoosting", policy=_SEEDED),
        **_both("HistGradientBoosting", policy=replace(_SLOW_TO_PREDICT, reads_values_alone=True)),
        **_both("AdaBoost", "Bagging", policy=_SLOW_TO_PREDICT),
    },
    "sklearn.svm": dict.fromkeys(("SVR", "SVC", "NuSVR", "NuSVC"), _LIBSVM),
    "sklearn.neural_network": _both("MLP", policy=_SEEDED),
    "sklearn.linear_model": {"LogisticRegression": ReusePolicy(_solver_is_deterministic)},
    "xgboost": _both("XGB", policy=ReusePolicy(_xgboost_is_deterministic, ignores_earlier_fits=False)),
}
