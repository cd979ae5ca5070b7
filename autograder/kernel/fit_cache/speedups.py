"""Spares scikit-learn work that it repeats for each tree and fold. No result changes.

These patch its internals, so each is tied to the versions on which `test_speedups.py` has passed,
and acts only while fits are reused.
"""

import functools
import warnings
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import numpy as np

from autograder.kernel.fit_cache.client import CLIENT
from autograder.kernel.recorder.patching import when_imported

TESTED_VERSIONS = {"scikit-learn": {"1.9.1"}, "numpy": {"2.4.6"}, "narwhals": {"2.31.0"}}

_WHOLE = (int, np.int32, np.int64)


def install() -> None:
    _patch("sklearn.base", _remember_parameter_names)
    _patch("sklearn.utils.validation", _seed_directly, "numpy")
    _patch("sklearn.utils.parallel", _copy_warning_filters)
    _patch("narwhals.stable.v2.dependencies", _remember_what_is_a_table, "narwhals")


def _patch(name: str, patch: Callable[[Any], None], *packages: str) -> None:
    def if_tested(module: Any) -> None:
        if all(version(package) in TESTED_VERSIONS[package] for package in ("scikit-learn", *packages)):
            patch(module)

    when_imported(name, if_tested)


def _remember_parameter_names(base: Any) -> None:
    """Each clone reads its constructor's signature several times."""
    read = base.BaseEstimator._get_param_names.__func__

    @functools.lru_cache(maxsize=1024)
    def remembered(estimator: type, constructor: Any) -> list[str]:
        return list(read(estimator))

    @functools.wraps(read)
    def _get_param_names(estimator: Any) -> Any:
        return remembered(estimator, estimator.__init__).copy() if CLIENT.channel else read(estimator)

    base.BaseEstimator._get_param_names = classmethod(_get_param_names)


class _NoEntropy(np.random.bit_generator.ISeedSequence):
    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Any:
        return [1] * n_words


def _seed_directly(validation: Any) -> None:
    """`RandomState(seed)` spends most of its time on a random state that the seed then replaces."""
    original = validation.check_random_state

    @functools.wraps(original)
    def check_random_state(seed: Any) -> Any:
        if not CLIENT.channel or type(seed) not in _WHOLE or not 0 <= seed < 1 << 32:
            return original(seed)
        generator = np.random.RandomState(np.random.MT19937(_NoEntropy()))  # type: ignore[arg-type]
        generator.seed(seed)
        return generator

    validation.check_random_state = check_random_state


def _copy_warning_filters(parallel: Any) -> None:
    """Each joblib task rebuilds the warning filters one by one, for the sake of other processes."""
    original = parallel._FuncWrapper.__call__

    @functools.wraps(original)
    def __call__(task: Any, /, *args: Any, **kwargs: Any) -> Any:
        config, filters = vars(task).get("config"), vars(task).get("warning_filters")
        if not (CLIENT.channel and config and filters and filters is warnings.filters):
            return original(task, *args, **kwargs)
        with parallel.config_context(**config), warnings.catch_warnings():
            return task.function(*args, **kwargs)

    parallel._FuncWrapper.__call__ = __call__


def _remember_what_is_a_table(dependencies: Any) -> None:
    """Each input check asks every data frame library whether the input is one of its own."""

    def remembered(asks: Callable[[Any], bool]) -> Callable[[Any], bool]:
        answers: dict[type, bool] = {}

        @functools.wraps(asks)
        def answer(value: Any) -> bool:
            if not CLIENT.channel:
                return asks(value)
            if (known := answers.get(kind := type(value))) is None:
                known = asks(value)
                if kind.__module__.partition(".")[0] in ("numpy", "pandas"):
                    answers[kind] = known
            return known

        return answer

    for name in ("is_into_dataframe", "is_into_series"):
        setattr(dependencies, name, remembered(getattr(dependencies, name)))
