"""Reports the fits, transforms and predictions of every scikit-learn estimator, and of its imitators.

Pipelines and searches are seen through, so that each step and candidate is reported. The rest are opaque.
"""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from autograder.kernel.recorder.calls import FIT_ATTRIBUTE, Call, current, inside, recording
from autograder.kernel.recorder.core import RECORDER, digest
from autograder.kernel.recorder.encoding import Encoder
from autograder.kernel.recorder.libraries.sklearn_scores import scoring
from autograder.kernel.recorder.patching import Around, argument, watch, when_imported, wrap

FITS = ("fit", "partial_fit", "fit_transform", "fit_resample", "fit_predict")
TRANSFORMS = ("transform", "inverse_transform", "fit_transform", "fit_resample")
PREDICTIONS = (
    *("predict", "predict_proba", "predict_log_proba", "decision_function"),
    *("staged_predict", "staged_predict_proba", "staged_decision_function"),
)
BOOKKEEPING = {"n_features_in_", "feature_names_in_", FIT_ATTRIBUTE}
UNSUPERVISED = {"ClusterMixin", "DensityMixin", "OutlierMixin"}

AFTER_FIT: list[Callable[[Any, str, dict[str, Any]], None]] = []
"""Called with the estimator, its new state and the keyword arguments of `fit`."""

SHORTCUTS: dict[tuple[type, str], Around] = {}
"""By exact class and method, a quicker way to the same result. The call is recorded as any other."""

_lineages: dict[type, frozenset[str]] = {}


def install() -> None:
    when_imported("sklearn.base", _patch_base)


def _patch_base(base: Any) -> None:
    # A class is patched when first used, which also covers those that the student defines.
    def __new__(cls: type, /, *args: Any, **kwargs: Any) -> Any:
        if cls not in _lineages:
            _patch_class(cls)
        return object.__new__(cls)

    base.BaseEstimator.__new__ = staticmethod(__new__)
    watch(base.BaseEstimator, "__new__", "BaseEstimator.__new__")


def _patch_class(kind: type) -> None:
    for owner in kind.__mro__[:-1]:
        if owner in _lineages:
            continue
        _lineages[owner] = frozenset(base.__name__ for base in owner.__mro__)
        for method in {*FITS, *TRANSFORMS, *PREDICTIONS, "score"} & vars(owner).keys():
            member = vars(owner)[method]
            if inspect.isfunction(member):
                wrap(owner, method, partial(_call, method))
            elif inspect.isfunction(getattr(member, "fn", None)):  # sklearn's `available_if`
                wrap(member, "fn", partial(_call, method))
                watch(owner, method, f"{owner.__name__}.{method}")


def _call(method: str, original: Any, estimator: Any, /, *args: Any, **kwargs: Any) -> Any:
    lineage = _lineages.get(type(estimator))
    if shortcut := SHORTCUTS.get((type(estimator), method)):
        original = partial(shortcut, original)
    if not recording() or lineage is None or "FrozenEstimator" in lineage:
        if method in FITS and (outer := current().fit) and hasattr(estimator, "__dict__"):
            vars(estimator)[FIT_ATTRIBUTE] = outer  # a forest's tree answers for the forest
        return original(estimator, *args, **kwargs)
    run = partial(original, estimator, *args, **kwargs)
    data = argument(args, kwargs, 0, "X", "x", "raw_documents")
    target = argument(args, kwargs, 1, "y", "Y") if method in FITS or method == "score" else None
    if "Pipeline" in lineage:
        run = partial(_pipeline, method, data, target, run)
    if method == "score":
        return scoring("score", target, run)
    if "Pipeline" in lineage:
        return run()
    if "BaseSearchCV" in lineage:
        return _search(estimator, data, target, run) if method == "fit" else run()
    return _estimator(estimator, method, data, target, run, kwargs)


def _entered(data: Any, target: Any) -> Call:
    """The rows, target and steps of this call, as seen from outside any pipeline around it."""
    outer = current()
    call = replace(outer, via=[] if outer.via is None else outer.via)
    if outer.via is None and not outer.inspection:
        with RECORDER.guarded():
            call.rows = RECORDER.table(data)
            call.target = outer.target if target is None else RECORDER.table(target)
    return call


def _pipeline(method: str, data: Any, target: Any, run: Callable[[], Any]) -> Any:
    outermost = current().via is None
    with inside(_entered(data, target)) as call:
        result = run()
    if outermost and method in TRANSFORMS and call.via:
        _transformed(call, call.via[-1], call.via[:-1], result[0] if method == "fit_resample" else result)
    return result


def _search(search: Any, data: Any, target: Any, run: Callable[[], Any]) -> Any:
    outer, state = current(), None
    with RECORDER.guarded():
        if outer.via:  # the folds are cut from rows that the pipeline has already transformed
            _transformed(outer, outer.via[-1], outer.via[:-1], data)
        call = Call(rows=RECORDER.table(data), target=RECORDER.table(target), via=[], within=outer.within)
        fit = _describe_fit(search, "fit", "search", call)
        RECORDER.emit("fit", **fit)
        state = fit["id"]
    with inside(Call(within=state)):
        result = run()
    vars(search)[FIT_ATTRIBUTE] = state
    return result


def _estimator(
    estimator: Any, method: str, data: Any, target: Any, run: Callable[[], Any], kwargs: dict[str, Any]
) -> Any:
    in_pipeline = current().via is not None
    call, fit = _entered(data, target), None
    if method in FITS:
        with RECORDER.guarded():
            fit = _describe_fit(estimator, method, _role(estimator, method, target), call)
    before = dict(vars(estimator)) if fit and fit["role"] == "transformer" else None
    with inside(Call(opaque=True, fit=fit["id"] if fit else None)):
        result = run()
    with RECORDER.guarded():
        if fit:
            fit["stateless"] = (
                before is not None and FIT_ATTRIBUTE not in before and _unchanged(estimator, before)
            )
            vars(estimator)[FIT_ATTRIBUTE] = fit["id"]
            RECORDER.emit("fit", **fit)
            for hook in AFTER_FIT:
                hook(estimator, fit["id"], kwargs)
        state = vars(estimator).get(FIT_ATTRIBUTE)
        if method in PREDICTIONS:
            _predicted(call, estimator, state, method, result)
        elif method in TRANSFORMS and not in_pipeline:
            _transformed(call, state, [], result[0] if method == "fit_resample" else result)
        elif method in TRANSFORMS and state and call.via is not None:
            call.via.append(state)
    return result


def _unchanged(estimator: Any, before: dict[str, Any]) -> bool:
    """A student's own transformer may only add columns. Fit that one on all rows leaks nothing."""
    after = {k: v for k, v in vars(estimator).items() if k not in BOOKKEEPING and not isinstance(v, bool)}
    return all(name in before and before[name] is value for name, value in after.items())


def _role(estimator: Any, method: str, target: Any) -> str:
    if method in TRANSFORMS:
        return "transformer"
    if _lineages[type(estimator)] & UNSUPERVISED:
        return "other"
    if target is not None and hasattr(estimator, "predict"):
        return "model"
    return "transformer" if hasattr(estimator, "transform") or hasattr(estimator, "fit_resample") else "other"


def _describe_fit(estimator: Any, method: str, role: str, call: Call) -> dict[str, Any]:
    config = RECORDER.config(Encoder(fitted=False)(estimator))
    resumes = method == "partial_fit" or vars(estimator).get("warm_start") is True
    continues = vars(estimator).get(FIT_ATTRIBUTE) if resumes else None
    fit = {"config": config, "rows": call.rows, "target": call.target, "via": list(call.via or [])}
    return {**fit, "id": digest(fit, continues), "role": role, "within": call.within, "continues": continues}


def _transformed(call: Call, state: str | None, via: list[str], result: Any) -> None:
    with RECORDER.guarded():
        if call.rows and not call.inspection and (output := RECORDER.table(result)):
            RECORDER.emit("transform", fit=state, rows=call.rows, output=output, via=via)


def _predicted(call: Call, estimator: Any, state: str | None, method: str, result: Any) -> None:
    output = None
    if call.inspection:
        if state in call.reported:
            return
        call.reported.add(state)
    else:
        output = RECORDER.output(result[0] if isinstance(result, tuple) else result)
    if call.outputs is not None:
        call.outputs.append(output)
    RECORDER.emit(
        "predict",
        fit=state,
        model=type(estimator).__name__,
        method=call.inspection or method,
        rows=call.rows,
        target=call.target,
        output=output,
        via=call.via,
        within=call.within,
    )
