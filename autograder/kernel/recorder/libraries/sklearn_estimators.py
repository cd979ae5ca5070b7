"""Reports the fits, transforms and predictions of every scikit-learn estimator, and of its imitators.

Pipelines and searches are seen through, so that each step and candidate is reported. The rest are opaque.
"""

import inspect
import pickle
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from autograder.kernel.recorder.calls import Call, current, inside, note_member, recording
from autograder.kernel.recorder.core import RECORDER
from autograder.kernel.recorder.encoding import DESCRIBERS, Encoder
from autograder.kernel.recorder.evaluation_sets import report_evaluation_sets
from autograder.kernel.recorder.fingerprints import CONTENTS, fingerprint, package_of
from autograder.kernel.recorder.libraries import own_settings
from autograder.kernel.recorder.libraries.own_arguments import chooses_rows
from autograder.kernel.recorder.libraries.own_learning import learned_statistics
from autograder.kernel.recorder.libraries.sklearn_scores import scoring
from autograder.kernel.recorder.matrix import shape_of
from autograder.kernel.recorder.patching import (
    Around,
    argument,
    is_wrapper,
    watch,
    when_imported,
    wrap,
    wrapper_of,
)
from autograder.kernel.recorder.reports import (
    FITS,
    PREDICTIONS,
    TRANSFORMS,
    call_on,
    report_fit,
    report_pipeline_output,
    report_prediction,
    report_transform,
    report_words,
)
from autograder.kernel.recorder.states import STATES, loading
from autograder.kernel.recorder.student_code import is_own

BOOKKEEPING = {"n_features_in_", "feature_names_in_"}
UNSUPERVISED = {"ClusterMixin", "DensityMixin", "OutlierMixin"}
ROWS, TARGET = ("X", "x", "raw_documents"), ("y", "Y")
KNOWN_RANDOMNESS = ("sklearn", "xgboost", "lightgbm", "imblearn")
"""These draw only from a seed or generator among their settings, or from NumPy's global one."""

AFTER_FIT: list[Callable[[Any, str], None]] = []
"""Called with the estimator and its new state."""

SHORTCUTS: dict[tuple[type, str], Around] = {}
"""By exact class and method, a quicker way to the same result. The call is recorded as any other."""

_ancestors: dict[type, frozenset[str]] = {}


def install() -> None:
    when_imported("sklearn.base", _patch_base)
    DESCRIBERS.append(_describe_own)
    CONTENTS["sklearn.Tree"] = lambda tree: {"thresholds": tree.threshold, "values": tree.value}


def _patch_base(base: Any) -> None:
    # A class is patched when first used, which also covers those that the student defines.
    def __new__(cls: Any, /, *args: Any, **kwargs: Any) -> Any:
        if cls not in _ancestors:
            _patch_class(cls)
        inherited = super(base.BaseEstimator, cls).__new__
        return inherited(cls) if inherited is object.__new__ else inherited(cls, *args, **kwargs)

    # `inspect` shows this for a class with no constructor.
    __new__.__signature__ = inspect.signature(lambda cls: None)  # type: ignore[attr-defined]
    base.BaseEstimator.__new__ = staticmethod(__new__)
    watch(base.BaseEstimator, "__new__", "BaseEstimator.__new__")
    wrap(base.BaseEstimator, "__setstate__", loading)


def _patch_class(kind: type) -> None:
    for owner in kind.__mro__[:-1]:
        if owner in _ancestors:
            continue
        _ancestors[owner] = frozenset(base.__name__ for base in owner.__mro__)
        constructor = vars(owner).get("__init__")
        if is_own(owner) and inspect.isfunction(constructor) and not is_wrapper(constructor):
            owner.__init__ = wrapper_of(constructor, own_settings.construct)  # type: ignore[misc]
        for method in {*FITS, *TRANSFORMS, *PREDICTIONS, "score"} & vars(owner).keys():
            member = vars(owner)[method]
            # sklearn's `available_if` keeps the function in `fn`.
            holder, name = (owner, method) if inspect.isfunction(member) else (member, "fn")
            if not inspect.isfunction(function := getattr(holder, name, None)):
                continue
            if is_own(owner):  # not watched: students may change their own classes as they like
                setattr(holder, name, wrapper_of(function, partial(_call, method)))
            elif not is_wrapper(function):
                wrap(holder, name, partial(_call, method))
                watch(owner, method, f"{owner.__name__}.{method}")


def _describe_own(value: Any, encode: Encoder) -> Any:
    """`get_params` misses `**kwargs`, and raises where a setting is kept under another name."""
    if "BaseEstimator" not in _ancestors.get(type(value), ()) or not is_own(type(value)):
        return None
    try:
        params = value.get_params(deep=False)
    except AttributeError:
        params = {}
    described = encode.estimator(value, params)
    return described | {"params": own_settings.settings_of(value) | described["params"]}


def _call(method: str, original: Any, estimator: Any, /, *args: Any, **kwargs: Any) -> Any:
    ancestors = _ancestors.get(type(estimator), frozenset())
    if shortcut := SHORTCUTS.get((type(estimator), method)):
        original = partial(shortcut, original)
    if not recording() or "BaseEstimator" not in ancestors or "FrozenEstimator" in ancestors:
        if method in FITS and "FrozenEstimator" not in ancestors:
            note_member(estimator)
        return original(estimator, *args, **kwargs)
    run = partial(original, estimator, *args, **kwargs)
    data = argument(args, kwargs, 0, *ROWS)
    target = argument(args, kwargs, 1, *TARGET) if method in FITS or method == "score" else None
    if "Pipeline" in ancestors:
        run = partial(_pipeline, method, data, target, run)
    if method == "score":
        return scoring("score", target, run)
    if "Pipeline" in ancestors:
        return run()
    if "BaseSearchCV" in ancestors:
        return _search(estimator, data, target, run) if method == "fit" else run()
    call = _call_on(data, target)
    if method in FITS:
        others = {str(place): value for place, value in enumerate(args[2:])}
        others |= {name: value for name, value in kwargs.items() if name not in (*ROWS, *TARGET)}
        result = _fit(estimator, method, call, data, target, others, run)
    else:
        with inside(Call(opaque=True)):
            result = run()
    with RECORDER.guarded():
        if method in PREDICTIONS:
            report_prediction(
                call, estimator, STATES.get(estimator), method, result, own=is_own(type(estimator))
            )
        elif method in TRANSFORMS:
            report_transform(call, STATES.get(estimator), [], _rows_of(method, result))
    return result


def _call_on(data: Any, target: Any) -> Call:
    call, outer = call_on(data, target), current()
    if outer.via is None and not outer.inspection:
        report_words(call.rows, data)
    return call


def _pipeline(method: str, data: Any, target: Any, run: Callable[[], Any]) -> Any:
    with inside(_call_on(data, target)) as call:
        result = run()
    if current().via is None and method in TRANSFORMS:
        report_pipeline_output(call, _rows_of(method, result))
    return result


def _search(search: Any, data: Any, target: Any, run: Callable[[], Any]) -> Any:
    outer, state = current(), None
    report_pipeline_output(outer, data)  # the folds are cut from rows that a pipeline may have transformed
    with RECORDER.guarded():
        call = Call(rows=RECORDER.table(data), target=RECORDER.table(target), within=outer.within)
        encode = Encoder(fitted=False)
        state = report_fit([], call, RECORDER.config(encode(search)), "search", own=encode.met_own_code)
    with inside(Call(within=state, own=outer.own)):
        result = run()
    if state:
        STATES.set(search, state)
    return result


def _fit(
    estimator: Any,
    method: str,
    call: Call,
    data: Any,
    target: Any,
    others: dict[str, Any],
    run: Callable[[], Any],
) -> Any:
    encode, config, members = Encoder(fitted=False), None, [estimator]
    with RECORDER.guarded():
        before, earlier, role = dict(vars(estimator)), STATES.get(estimator), _role(estimator, method, target)
        # Which rows such a fit used is not plain, so the probe finds out.
        if _is_from_scratch(type(estimator)) and shape_of(data) and chooses_rows(data, others, before):
            STATES.forget(estimator)
        else:
            config = RECORDER.config(encode(estimator))
    generator = _global_generator()
    with inside(Call(opaque=True, members=members)):
        result = run()
    with RECORDER.guarded():
        if config:
            may_vary = encode.met_own_code or encode.met_generator or _global_generator() != generator
            may_vary |= package_of(type(estimator)) not in KNOWN_RANDOMNESS
            state = report_fit(
                members,
                call,
                config,
                role,
                continues=earlier if method == "partial_fit" or before.get("warm_start") is True else None,
                learned=fingerprint(estimator) if may_vary else None,
                stateless=role == "transformer"
                and _learned_nothing(estimator, before, earlier, data, target),
                own=encode.met_own_code,
            )
            report_evaluation_sets(estimator, state, data, others, vars(estimator))
            _mark_members(vars(estimator).get("estimators_"), state)
            for hook in AFTER_FIT:
                hook(estimator, state)
    return result


def _mark_members(members: Any, state: str) -> None:
    """A tree taken out of its forest answers for the forest."""
    if isinstance(members, list | np.ndarray):
        for member in members.flat if isinstance(members, np.ndarray) else members:
            if hasattr(member, "predict"):
                STATES.set(member, state)


def _global_generator() -> bytes:
    return pickle.dumps(np.random.get_state(legacy=False))


def _learned_nothing(
    estimator: Any, before: dict[str, Any], earlier: str | None, data: Any, target: Any
) -> bool:
    """A student's own transformer may only add columns, or list categories. That leaks nothing."""
    after = {k: v for k, v in vars(estimator).items() if k not in BOOKKEEPING and not isinstance(v, bool)}
    changed = [value for name, value in after.items() if name not in before or before[name] is not value]
    if changed and target is None and _is_from_scratch(type(estimator)):
        return not learned_statistics(estimator, changed, data)
    return not (earlier or changed)


def _is_from_scratch(kind: type) -> bool:
    return all(is_own(owner) for owner in kind.__mro__ if "fit" in vars(owner))


def _role(estimator: Any, method: str, target: Any) -> str:
    if method in TRANSFORMS:
        return "transformer"
    if _ancestors[type(estimator)] & UNSUPERVISED:
        return "other"
    if target is not None and hasattr(estimator, "predict"):
        return "model"
    return "transformer" if hasattr(estimator, "transform") or hasattr(estimator, "fit_resample") else "other"


def _rows_of(method: str, result: Any) -> Any:
    return result[0] if method == "fit_resample" and isinstance(result, tuple) else result
