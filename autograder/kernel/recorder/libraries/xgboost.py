"""Reports XGBoost's own interface. Its estimators are scikit-learn's kind."""

import sys
from collections.abc import Mapping
from functools import partial
from typing import Any

from autograder.kernel.recorder.calls import recording
from autograder.kernel.recorder.encoding import DESCRIBERS, Encoder
from autograder.kernel.recorder.evaluation_sets import STEERING
from autograder.kernel.recorder.fingerprints import CONTENTS
from autograder.kernel.recorder.libraries import boosters
from autograder.kernel.recorder.patching import when_imported, wrap
from autograder.kernel.recorder.reports import report_evaluation, run_and_report
from autograder.kernel.recorder.states import STATES, loading, saving


def install() -> None:
    when_imported("xgboost", _patch)
    CONTENTS["xgboost.Booster"] = lambda booster: {"trees": "".join(booster.get_dump())}
    STEERING["xgboost"] = lambda model, count: _steering(
        [f"validation_{n}" for n in range(count)], vars(model)
    )


def _patch(xgboost: Any) -> None:
    DESCRIBERS.append(partial(_describe, xgboost))
    wrap(xgboost.DMatrix, "__init__", boosters.filled)
    wrap(xgboost.QuantileDMatrix, "__init__", boosters.filled)
    wrap(xgboost.DMatrix, "slice", boosters.sliced)
    wrap(xgboost, "train", partial(boosters.train, _trained), aliases=[xgboost.sklearn])
    wrap(xgboost, "cv", partial(boosters.cv, "xgboost.cv"))
    wrap(xgboost.training, "mknfold", _made_folds)
    for method in ("predict", "inplace_predict"):
        wrap(xgboost.Booster, method, partial(run_and_report, partial(boosters.predicted, method)))
    wrap(xgboost.Booster, "eval_set", partial(run_and_report, _evaluated))
    wrap(xgboost.Booster, "__getitem__", _first_trees)
    for method in ("save_model", "save_raw", "__getstate__"):
        wrap(xgboost.Booster, method, saving)
    wrap(xgboost.Booster, "load_model", loading)
    wrap(xgboost.XGBModel, "load_model", _load_estimator)


def _trained(booster: Any, given: dict[str, Any]) -> None:
    state = boosters.report_training(booster, given, given["dtrain"])
    watched = list(given["evals"] or [])
    steering = _steering([name for _, name in watched], given)
    for place, (dmatrix, _) in enumerate(watched):
        report_evaluation(booster, state, "evals", *boosters.tables_of(dmatrix), steers=place in steering)


def _made_folds(original: Any, /, *args: Any, **kwargs: Any) -> Any:
    folds = original(*args, **kwargs)
    boosters.folds[:] = [(fold.bst, fold.dtrain, fold.dtest) for fold in folds]
    return folds


def _evaluated(_: Any, given: dict[str, Any]) -> None:
    for dmatrix, _name in given["evals"]:
        report_evaluation(given["self"], STATES.get(given["self"]), "eval", *boosters.tables_of(dmatrix))


def _first_trees(original: Any, booster: Any, trees: Any, /) -> Any:
    part = original(booster, trees)
    _share_state(booster, part)
    return part


def _load_estimator(original: Any, estimator: Any, /, *args: Any, **kwargs: Any) -> None:
    original(estimator, *args, **kwargs)
    _share_state(estimator.get_booster(), estimator)


def _share_state(source: Any, model: Any) -> None:
    STATES.forget(model)
    if recording() and (state := STATES.get(source)):
        STATES.set(model, state)


def _steering(names: list[str], settings: Mapping[str, Any]) -> set[int]:
    """The evaluation sets that decide when training stops: the last, unless a callback names another."""
    stopping = sys.modules["xgboost"].callback.EarlyStopping
    chosen = [callback.data for callback in settings.get("callbacks") or [] if isinstance(callback, stopping)]
    if settings.get("early_stopping_rounds"):
        chosen.append(None)
    return {names.index(name) if name in names else len(names) - 1 for name in chosen}


def _describe(xgboost: Any, value: Any, encode: Encoder) -> Any:
    if isinstance(value, xgboost.DMatrix):
        return encode.object(
            value, attributes={"features": boosters.matrix_of(value), "target": value.get_label()}
        )
    if isinstance(value, xgboost.Booster) and encode.fitted:
        attributes = {"rounds": value.num_boosted_rounds(), **value.attributes()}
        return encode.object(value, attributes=attributes, fit=STATES.get(value))
    return None
