"""Reports XGBoost's native API and its evaluation sets. Its estimators are scikit-learn's kind."""

import inspect
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.kernel.recorder.calls import FIT_ATTRIBUTE, Call, current, inside, recording
from autograder.kernel.recorder.core import RECORDER, digest
from autograder.kernel.recorder.encoding import DESCRIBERS, Encoder
from autograder.kernel.recorder.libraries.sklearn_estimators import AFTER_FIT
from autograder.kernel.recorder.matrix import Matrix, to_matrix
from autograder.kernel.recorder.patching import argument, when_imported, wrap

ROWS_ATTRIBUTE = "_autograder_rows"


@dataclass
class _Rows:
    """What went into a DMatrix, which gives back only sparse or binned values."""

    matrix: Matrix | None
    positions: Any = None
    """Where a slice's rows stood in the whole."""


_folds: list[Any] = []
"""The folds of the `cv` call under way."""


def install() -> None:
    when_imported("xgboost", _patch)
    AFTER_FIT.append(_report_eval_set)
    DESCRIBERS.append(_describe)


def _patch(xgboost: Any) -> None:
    wrap(xgboost.DMatrix, "__init__", _filled)
    wrap(xgboost.QuantileDMatrix, "__init__", _filled)
    wrap(xgboost.DMatrix, "slice", _sliced)
    wrap(xgboost.training, "train", _train, aliases=[xgboost, xgboost.sklearn])
    wrap(xgboost.training, "cv", _cv, aliases=[xgboost])
    wrap(xgboost.training, "mknfold", _made_folds)
    for method in ("predict", "inplace_predict"):
        wrap(xgboost.Booster, method, _predict)
    wrap(xgboost.Booster, "eval_set", _evaluate)
    wrap(xgboost.Booster, "__getitem__", _first_trees)


def _filled(original: Any, dmatrix: Any, /, *args: Any, **kwargs: Any) -> None:
    original(dmatrix, *args, **kwargs)
    if recording():
        with RECORDER.guarded():
            data = argument(args, kwargs, 0, "data")
            vars(dmatrix)[ROWS_ATTRIBUTE] = _Rows(to_matrix(data))
            RECORDER.table(data)  # the first table of these values keeps the column names


def _sliced(original: Any, dmatrix: Any, /, *args: Any, **kwargs: Any) -> Any:
    part = original(dmatrix, *args, **kwargs)
    with RECORDER.guarded():
        if (matrix := _matrix(dmatrix)) is not None:
            positions = np.asarray(argument(args, kwargs, 0, "rindex"), dtype=int)
            vars(part)[ROWS_ATTRIBUTE] = _Rows(matrix[positions], positions)
    return part


def _train(original: Any, /, *args: Any, **kwargs: Any) -> Any:
    if not recording():
        booster = original(*args, **kwargs)
        vars(booster)[FIT_ATTRIBUTE] = current().fit  # `get_booster()` answers for its estimator
        return booster
    with inside(Call(opaque=True)):
        booster = original(*args, **kwargs)
    with RECORDER.guarded():
        given = _arguments(original, args, kwargs)
        state = vars(booster)[FIT_ATTRIBUTE] = _report_fit(booster, given, given["dtrain"])
        watched = list(given["evals"] or [])
        steering = _steering([name for _, name in watched], given)
        for dmatrix, name in watched:
            _report_prediction(state, "Booster", "evals", *_tables(dmatrix), steers=name in steering)
    return booster


def _cv(original: Any, /, *args: Any, **kwargs: Any) -> Any:
    if not recording():
        return original(*args, **kwargs)
    try:
        with inside(Call(opaque=True)):
            result = original(*args, **kwargs)
        with RECORDER.guarded():
            given = _arguments(original, args, kwargs)
            for fold in _folds:
                _report_fold(fold, given)
    finally:
        _folds.clear()
    return result


def _made_folds(original: Any, /, *args: Any, **kwargs: Any) -> Any:
    folds = original(*args, **kwargs)
    _folds[:] = folds
    return folds


def _report_fold(fold: Any, given: dict[str, Any]) -> None:
    rows, target = _tables(given["dtrain"])
    parts = [vars(part).get(ROWS_ATTRIBUTE, _Rows(None)).positions for part in (fold.dtrain, fold.dtest)]
    if rows and all(part is not None for part in parts):
        keys = [RECORDER.positions(part) for part in parts]
        RECORDER.emit("split", splitter="xgboost.cv", rows=rows, target=target, parts=keys)
    state = _report_fit(fold.bst, given, fold.dtrain)
    _report_prediction(state, "Booster", "cv", *_tables(fold.dtest))


def _predict(original: Any, booster: Any, /, *args: Any, **kwargs: Any) -> Any:
    if not recording():
        return original(booster, *args, **kwargs)
    with inside(Call(opaque=True)):
        result = original(booster, *args, **kwargs)
    with RECORDER.guarded():
        data = argument(args, kwargs, 0, "data")
        rows = RECORDER.table(_matrix(data) if hasattr(data, "get_label") else data)
        state = vars(booster).get(FIT_ATTRIBUTE)
        _report_prediction(state, "Booster", original.__name__, rows, None, output=RECORDER.output(result))
    return result


def _evaluate(original: Any, booster: Any, /, *args: Any, **kwargs: Any) -> Any:
    if not recording():
        return original(booster, *args, **kwargs)
    with inside(Call(opaque=True)):
        result = original(booster, *args, **kwargs)
    with RECORDER.guarded():
        for dmatrix, _ in argument(args, kwargs, 0, "evals"):
            _report_prediction(vars(booster).get(FIT_ATTRIBUTE), "Booster", "eval", *_tables(dmatrix))
    return result


def _first_trees(original: Any, booster: Any, trees: Any, /) -> Any:
    part = original(booster, trees)
    vars(part)[FIT_ATTRIBUTE] = vars(booster).get(FIT_ATTRIBUTE)
    return part


def _report_eval_set(estimator: Any, state: str, kwargs: dict[str, Any]) -> None:
    if not hasattr(estimator, "get_booster"):
        return
    watched = {f"validation_{place}": pair for place, pair in enumerate(kwargs.get("eval_set") or [])}
    steering = _steering(list(watched), vars(estimator))
    for name, (rows, target) in watched.items():
        tables = RECORDER.table(rows), RECORDER.table(target)
        _report_prediction(state, type(estimator).__name__, "eval_set", *tables, steers=name in steering)


def _steering(names: list[str], settings: dict[str, Any]) -> set[str]:
    """The evaluation sets that decide when training stops: the last, unless a callback names another."""
    stopping = sys.modules["xgboost"].callback.EarlyStopping
    chosen = [callback.data for callback in settings.get("callbacks") or [] if isinstance(callback, stopping)]
    if settings.get("early_stopping_rounds"):
        chosen.append(None)
    return {name or names[-1] for name in chosen if names}


def _report_fit(booster: Any, given: dict[str, Any], dmatrix: Any) -> str:
    settings = {**dict(given["params"] or {}), "num_boost_round": given["num_boost_round"]}
    config = RECORDER.config(Encoder(fitted=False).object(booster, settings))
    rows, target = _tables(dmatrix)
    continues = getattr(given.get("xgb_model"), FIT_ATTRIBUTE, None)
    fit = {"config": config, "rows": rows, "target": target, "continues": continues}
    state = digest(fit)
    RECORDER.emit("fit", id=state, role="model", within=current().within, **fit)
    return state


def _report_prediction(
    state: str | None, model: str, method: str, rows: str | None, target: str | None, **more: Any
) -> None:
    fields = {"fit": state, "model": model, "method": method, "rows": rows, "target": target}
    RECORDER.emit("predict", within=current().within, **fields, **more)


def _describe(value: Any, encode: Encoder) -> Any:
    if not (xgboost := sys.modules.get("xgboost")):
        return None
    if isinstance(value, xgboost.DMatrix):
        return encode.object(value, attributes={"features": _matrix(value), "target": value.get_label()})
    if isinstance(value, xgboost.Booster) and encode.fitted:
        attributes = {"rounds": value.num_boosted_rounds(), **value.attributes()}
        return encode.object(value, attributes=attributes, fit=vars(value).get(FIT_ATTRIBUTE))
    return None


def _matrix(dmatrix: Any) -> Matrix | None:
    rows: _Rows = vars(dmatrix).get(ROWS_ATTRIBUTE, _Rows(None))
    return rows.matrix


def _tables(dmatrix: Any) -> tuple[str | None, str | None]:
    labels = dmatrix.get_label()
    target = labels.reshape(dmatrix.num_row(), -1) if labels.size else None
    return RECORDER.table(_matrix(dmatrix)), RECORDER.table(target)


def _arguments(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    """By name. XGBoost still takes its keyword-only arguments by position, with a warning."""
    parameters = inspect.signature(function).parameters
    defaults = {name: parameter.default for name, parameter in parameters.items()}
    return {**defaults, **dict(zip(parameters, args, strict=False)), **kwargs}
