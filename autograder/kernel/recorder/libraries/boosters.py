"""What XGBoost's and LightGBM's own interfaces share: `train`, `cv`, and a booster that predicts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.kernel.recorder.calls import note_member, recording
from autograder.kernel.recorder.core import RECORDER
from autograder.kernel.recorder.encoding import Encoder
from autograder.kernel.recorder.matrix import Matrix, to_matrix
from autograder.kernel.recorder.patching import argument
from autograder.kernel.recorder.reports import (
    Report,
    call_on,
    report_evaluation,
    report_fit,
    report_prediction,
    report_split,
    run_and_report,
)
from autograder.kernel.recorder.states import STATES, Registry
from autograder.kernel.recorder.student_code import is_own


@dataclass
class _HeldRows:
    matrix: Matrix | None = None
    positions: Any = None
    """Where a slice's rows stood in the whole."""


_ROWS: Registry[_HeldRows] = Registry()
"""What went into a DMatrix or a Dataset, which gives back only sparse or binned values."""

folds: list[tuple[Any, Any, Any]] = []
"""The booster, training rows and validation rows of each fold of the `cv` call under way."""


def filled(original: Any, holder: Any, /, *args: Any, **kwargs: Any) -> None:
    original(holder, *args, **kwargs)
    if recording():
        with RECORDER.guarded():
            data = argument(args, kwargs, 0, "data")
            _ROWS.set(holder, _HeldRows(to_matrix(data)))
            RECORDER.table(data)  # the first table of these values keeps the column names


def sliced(original: Any, whole: Any, /, *args: Any, **kwargs: Any) -> Any:
    part = original(whole, *args, **kwargs)
    with RECORDER.guarded():
        if (matrix := matrix_of(whole)) is not None:
            positions = np.asarray(argument(args, kwargs, 0, "rindex", "used_indices"), dtype=int)
            if hasattr(part, "used_indices"):  # LightGBM sorts them
                positions = np.sort(positions)
            _ROWS.set(part, _HeldRows(matrix[positions], positions))
    return part


def matrix_of(holder: Any) -> Matrix | None:
    return _rows(holder).matrix


def tables_of(holder: Any) -> tuple[Matrix | None, Any]:
    matrix, labels = matrix_of(holder), holder.get_label()
    if labels is None or not np.size(labels):
        return matrix, None
    return matrix, labels if matrix is None else np.reshape(labels, (len(matrix), -1))


def report_training(booster: Any, given: Mapping[str, Any], holder: Any) -> str:
    """`given` are the arguments of `train` or `cv`."""
    encode = Encoder(fitted=False)
    settings = {**dict(given["params"] or {}), "num_boost_round": given["num_boost_round"]}
    config = RECORDER.config(encode.object(booster, settings))
    earlier = given.get("xgb_model", given.get("init_model"))
    if earlier is not None and not isinstance(earlier, type(booster)):
        earlier = type(booster)(model_file=earlier)
    functions = [*given.values(), *(given["callbacks"] or ())]
    own = encode.met_own_code or any(is_own(value) for value in functions if callable(value))
    return report_fit([booster], call_on(*tables_of(holder)), config, continues=STATES.get(earlier), own=own)


def train(report: Report, original: Any, /, *args: Any, **kwargs: Any) -> Any:
    booster = run_and_report(report, original, *args, **kwargs)
    if not recording():
        note_member(booster)  # an estimator's booster answers for it
    return booster


def cv(splitter: str, original: Any, /, *args: Any, **kwargs: Any) -> Any:
    def report(_: Any, given: dict[str, Any]) -> None:
        for booster, *parts in folds:
            _report_fold(splitter, booster, given, given.get("dtrain", given.get("train_set")), parts)

    try:
        return run_and_report(report, original, *args, **kwargs)
    finally:
        folds.clear()


def _report_fold(splitter: str, booster: Any, given: Mapping[str, Any], whole: Any, parts: list[Any]) -> None:
    rows, target = map(RECORDER.table, tables_of(whole))
    if all(_rows(part).positions is not None for part in parts):
        report_split(splitter, rows, target, [_rows(part).positions for part in parts])
    report_evaluation(booster, report_training(booster, given, parts[0]), "cv", *tables_of(parts[1]))


def predicted(method: str, result: Any, given: dict[str, Any]) -> None:
    booster, data = given["self"], given["data"]
    call = call_on(matrix_of(data) if hasattr(type(data), "get_label") else data)
    report_prediction(call, booster, STATES.get(booster), method, result)


def _rows(holder: Any) -> _HeldRows:
    return _ROWS.known(holder) or _HeldRows()
