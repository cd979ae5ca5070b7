"""Spares scikit-learn work that it repeats for each tree and fold. No result changes."""

from functools import lru_cache
from typing import Any

from autograder.recorder.patching import when_imported


def install() -> None:
    when_imported("sklearn.base", _remember_parameter_names)


def _remember_parameter_names(base: Any) -> None:
    """Reading a constructor's signature again for each clone is a quarter of a small forest's fit."""
    read = base.BaseEstimator._get_param_names.__func__

    @lru_cache(maxsize=1024)
    def remembered(estimator: type, constructor: Any) -> list[str]:
        return list(read(estimator))

    def _get_param_names(estimator: Any) -> list[str]:
        return remembered(estimator, estimator.__init__).copy()

    base.BaseEstimator._get_param_names = classmethod(_get_param_names)
