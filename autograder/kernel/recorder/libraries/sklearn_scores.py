"""Reports scikit-learn's metrics, scorers and model inspections."""

import math
import numbers
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from autograder.kernel.recorder.calls import Call, current, inside, recording
from autograder.kernel.recorder.core import RECORDER
from autograder.kernel.recorder.patching import argument, when_imported, wrap

METRIC_MODULES = ("_regression", "_classification", "_ranking")


def install() -> None:
    when_imported("sklearn.metrics", _patch_metrics)
    when_imported("sklearn.inspection", _patch_inspection)


def scoring(metric: str, target: Any, run: Callable[[], Any]) -> Any:
    """Run a call that predicts and then scores, and tell its predictions what their true values are."""
    outer = current()
    if outer.outputs is not None:
        return run()
    call = replace(outer, outputs=[])
    with RECORDER.guarded():
        call.target = RECORDER.table(target)
    with inside(call):
        result = run()
    for name, value in result.items() if isinstance(result, dict) else [(metric, result)]:
        _scored(str(name), call.target, call.outputs[-1] if call.outputs else None, value)
    return result


def _patch_metrics(metrics: Any) -> None:
    for name in metrics.__all__:
        home = getattr(getattr(metrics, name), "__module__", "")
        if home.rpartition(".")[2] in METRIC_MODULES and name != "auc":
            wrap(metrics, name, partial(report_metric, name))
    # The named scorers were made before the wrappers, and could not be pickled with the functions replaced.
    for scorer in metrics._scorer._SCORERS.values():
        function = scorer._score_func
        scorer._score_func = getattr(sys.modules[function.__module__], function.__name__)
    for scorer in (metrics._scorer._BaseScorer, metrics._scorer._MultimetricScorer):
        wrap(scorer, "__call__", _scorer)


def _patch_inspection(inspection: Any) -> None:
    loaded = [module for name, module in list(sys.modules.items()) if name.startswith(inspection.__name__)]
    for name in ("permutation_importance", "partial_dependence"):
        wrap(inspection, name, partial(_inspection, name), aliases=loaded)


def report_metric(name: str, original: Any, /, *args: Any, **kwargs: Any) -> Any:
    if not recording() or current().outputs is not None:
        return original(*args, **kwargs)
    with inside(Call(opaque=True)):
        result = original(*args, **kwargs)
    with RECORDER.guarded():
        target = RECORDER.table(argument(args, kwargs, 0, "y_true", "y1"))
        predicted = RECORDER.output(argument(args, kwargs, 1, "y_pred", "y_score", "y_proba", "y2"))
        _scored(name, target, predicted, result)
    return result


def _scorer(original: Any, scorer: Any, /, *args: Any, **kwargs: Any) -> Any:
    run = partial(original, scorer, *args, **kwargs)
    if not recording():
        return run()
    name = getattr(getattr(scorer, "_score_func", None), "__name__", "score")
    sign = "neg_" if getattr(scorer, "_sign", 1) < 0 else ""
    return scoring(sign + name, argument(args, kwargs, 2, "y_true"), run)


def _inspection(name: str, original: Any, /, *args: Any, **kwargs: Any) -> Any:
    if not recording():
        return original(*args, **kwargs)
    call = Call(inspection=name, within=current().within)
    with RECORDER.guarded():
        call.rows = RECORDER.table(argument(args, kwargs, 1, "X"))
    with inside(call):
        return original(*args, **kwargs)


def _scored(metric: str, target: str | None, predicted: str | None, value: Any) -> None:
    with RECORDER.guarded():
        number = float(value) if isinstance(value, numbers.Real) and math.isfinite(value) else None
        RECORDER.emit("score", metric=metric, target=target, predicted=predicted, value=number)
