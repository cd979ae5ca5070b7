"""Makes the events for splits, fits, transforms and predictions, whichever library they come from."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from autograder.kernel.recorder.calls import Call, current, inside, recording
from autograder.kernel.recorder.core import RECORDER, digest
from autograder.kernel.recorder.patching import arguments
from autograder.kernel.recorder.states import STATES
from autograder.kernel.recorder.words import words_of

FITS = ("fit", "partial_fit", "fit_transform", "fit_resample", "fit_predict")
TRANSFORMS = ("transform", "inverse_transform", "fit_transform", "fit_resample")
PREDICTIONS = (
    *("predict", "predict_proba", "predict_log_proba", "decision_function"),
    *("staged_predict", "staged_predict_proba", "staged_decision_function"),
)


Report = Callable[[Any, dict[str, Any]], None]
"""Takes a call's result, and its arguments by name."""


def run_and_report(report: Report, original: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Goes around a library call that is reported as a whole, once it has returned."""
    if not recording():
        return original(*args, **kwargs)
    with inside(Call(opaque=True)):
        result = original(*args, **kwargs)
    with RECORDER.guarded():
        report(result, arguments(original, args, kwargs))
    return result


def call_on(data: Any, target: Any = None) -> Call:
    """The rows, target and steps of a call, as seen from outside any pipeline around it."""
    outer = current()
    call = replace(outer, via=[] if outer.via is None else outer.via)
    if outer.via is None and not outer.inspection:
        with RECORDER.guarded():
            call.rows = RECORDER.table(data)
            call.target = outer.target if target is None else RECORDER.table(target)
    return call


def report_split(splitter: str, rows: str | None, target: str | None, parts: Iterable[Any]) -> None:
    if rows:
        keys = [RECORDER.positions(part) for part in parts]
        RECORDER.emit(
            "split", splitter=splitter, rows=rows, target=target, parts=keys, within=current().within
        )


def describe_fit(call: Call, config: str, continues: str | None, learned: str | None) -> dict[str, Any]:
    """All that decides a fitted state."""
    fit = {"config": config, "rows": call.rows, "target": call.target, "via": list(call.via or [])}
    return fit | {"continues": continues, "learned": learned}


def report_fit(
    models: Iterable[Any],
    call: Call,
    config: str,
    role: str = "model",
    continues: str | None = None,
    learned: str | None = None,
    **more: Any,
) -> str:
    """Returns the new state, which `models` now have: the one fitted, and its parts."""
    state = digest(fit := describe_fit(call, config, continues, learned))
    for model in models:
        STATES.set(model, state)
    RECORDER.emit("fit", id=state, role=role, within=call.within, **fit, **more)
    return state


def report_transform(call: Call, state: str | None, via: list[str], result: Any) -> None:
    """Inside a pipeline, the step only joins those that the rows have passed."""
    with RECORDER.guarded():
        if (steps := current().via) is not None:
            steps += [*via, state] if state else via
        else:
            _emit_transform(call, state, via, result)


def report_pipeline_output(call: Call, data: Any) -> None:
    """Says what the steps so far have made of a pipeline's rows."""
    with RECORDER.guarded():
        if call.via:
            _emit_transform(call, call.via[-1], call.via[:-1], data)


def _emit_transform(call: Call, state: str | None, via: list[str], result: Any) -> None:
    if call.rows and not call.inspection and (output := RECORDER.table(result)):
        RECORDER.emit("transform", fit=state, rows=call.rows, output=output, via=via)


def report_prediction(
    call: Call, model: Any, state: str | None, method: str, result: Any = None, **more: Any
) -> None:
    output = None
    if call.inspection:
        if state in call.reported:
            return
        call.reported.add(state)
    elif not call.own:  # an ensemble's members could use up the room for outputs
        output = RECORDER.output(result[0] if isinstance(result, tuple) else result)
    if call.outputs is not None:
        call.outputs.append(output)
    RECORDER.emit(
        "predict",
        fit=state,
        model=type(model).__name__,
        method=call.inspection or method,
        rows=call.rows,
        target=call.target,
        output=output,
        via=call.via or [],
        within=call.within,
        **more,
    )


def report_evaluation(
    model: Any, state: str | None, method: str, data: Any, target: Any, **more: Any
) -> None:
    """Rows that a library scored by itself. They pass through no pipeline's steps."""
    call = Call(rows=RECORDER.table(data), target=RECORDER.table(target), within=current().within)
    report_prediction(call, model, state, method, **more)


def report_words(rows: str | None, data: Any) -> None:
    """`rows` is the key under which `data` was stored."""
    with RECORDER.guarded():
        if not rows or rows in RECORDER.without_text:
            return
        if (words := words_of(data)) is None:
            RECORDER.without_text.add(rows)
        elif key := RECORDER.table(words):
            RECORDER.emit("words", rows=rows, words=key)
