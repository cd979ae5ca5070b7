"""Spares scikit-learn work that it repeats for each tree and fold. No result changes.

These are its internals, so each is left alone in a version that lacks it.
"""

import functools
import sys
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.kernel.recorder.patching import when_imported

_WHOLE = (int, np.int32, np.int64)


def install() -> None:
    when_imported("sklearn.base", _remember_parameter_names)
    when_imported("sklearn.utils._param_validation", _remember_signatures)
    when_imported("sklearn.utils.validation", _seed_directly)
    when_imported("sklearn.utils.validation", _read_column_names_directly)
    when_imported("sklearn.utils.parallel", _copy_warning_filters)
    when_imported("narwhals.stable.v2.dependencies", _remember_what_is_a_table)


def _remember_parameter_names(base: Any) -> None:
    """Each clone reads its constructor's signature several times."""
    read = base.BaseEstimator._get_param_names.__func__

    @functools.lru_cache(maxsize=1024)
    def remembered(estimator: type, constructor: Any) -> list[str]:
        return list(read(estimator))

    def _get_param_names(estimator: Any) -> list[str]:
        return remembered(estimator, estimator.__init__).copy()

    base.BaseEstimator._get_param_names = classmethod(_get_param_names)


def _remember_signatures(validation: Any) -> None:
    if hasattr(validation, "signature"):
        validation.signature = functools.lru_cache(maxsize=1024)(validation.signature)


class _NoEntropy(np.random.bit_generator.ISeedSequence):
    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Any:
        return [1] * n_words


def _seed_directly(validation: Any) -> None:
    """`RandomState(seed)` spends most of its time on a random state that the seed then replaces."""
    original = validation.check_random_state

    @functools.wraps(original)
    def check_random_state(seed: Any) -> Any:
        if type(seed) not in _WHOLE or not 0 <= seed < 1 << 32:
            return original(seed)
        generator = np.random.RandomState(np.random.MT19937(_NoEntropy()))  # type: ignore[arg-type]
        generator.seed(seed)
        return generator

    validation.check_random_state = check_random_state


def _copy_warning_filters(parallel: Any) -> None:
    """Each joblib task rebuilds the warning filters one by one, for the sake of other processes."""
    if not hasattr(getattr(parallel, "_FuncWrapper", None), "with_config_and_warning_filters"):
        return
    original = parallel._FuncWrapper.__call__

    def __call__(task: Any, /, *args: Any, **kwargs: Any) -> Any:
        config, filters = vars(task).get("config"), vars(task).get("warning_filters")
        if not config or not filters or filters is not warnings.filters:
            return original(task, *args, **kwargs)
        with parallel.config_context(**config), warnings.catch_warnings():
            return task.function(*args, **kwargs)

    parallel._FuncWrapper.__call__ = __call__


def _read_column_names_directly(validation: Any) -> None:
    """Each input check wraps a pandas table in a general data frame, only to list its columns."""
    if not (original := getattr(validation, "_get_feature_names", None)):
        return

    @functools.wraps(original)
    def _get_feature_names(table: Any) -> Any:
        if (pandas := sys.modules.get("pandas")) and type(table) is pandas.DataFrame:
            names = table.columns.tolist()
            if {*map(type, names)} == {str} and len({*names}) == len(names):
                return np.asarray(names, dtype=object)
        return original(table)

    validation._get_feature_names = _get_feature_names


def _remember_what_is_a_table(dependencies: Any) -> None:
    """Each input check asks every data frame library whether the input is one of its own."""

    def remembered(asks: Callable[[Any], bool]) -> Callable[[Any], bool]:
        answers: dict[type, bool] = {}

        @functools.wraps(asks)
        def answer(value: Any) -> bool:
            if (known := answers.get(kind := type(value))) is None:
                known = asks(value)
                if kind.__module__.partition(".")[0] in ("numpy", "pandas"):
                    answers[kind] = known
            return known

        return answer

    for name in {"is_into_dataframe", "is_into_series"} & vars(dependencies).keys():
        setattr(dependencies, name, remembered(getattr(dependencies, name)))
