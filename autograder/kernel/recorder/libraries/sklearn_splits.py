"""Reports `train_test_split` and each fold of a splitter."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.kernel.recorder.calls import Call, inside, recording
from autograder.kernel.recorder.core import RECORDER
from autograder.kernel.recorder.patching import argument, when_imported, wrap
from autograder.kernel.recorder.reports import report_split, report_words


def install() -> None:
    when_imported("sklearn.model_selection", _patch)


def _patch(model_selection: Any) -> None:
    module = model_selection._split
    wrap(module, "train_test_split", _train_test_split, aliases=[model_selection])
    for kind in list(vars(module).values()):
        if isinstance(kind, type) and kind.__module__ == module.__name__ and "split" in vars(kind):
            wrap(kind, "split", _split)


def _train_test_split(original: Any, /, *arrays: Any, **options: Any) -> Any:
    if not recording() or not arrays:
        return original(*arrays, **options)
    with inside(Call(opaque=True)):
        first = arrays[0]
        try:
            positions = np.arange(first.shape[0] if hasattr(first, "shape") else len(first))
            *result, train, test = original(*arrays, positions, **options)
        except (TypeError, ValueError, IndexError):
            result = None
        if result is None:  # again without the positions, so that the error is the student's own
            return original(*arrays, **options)
    with RECORDER.guarded():
        target = RECORDER.table(arrays[1]) if len(arrays) > 1 else None
        report_words(rows := RECORDER.table(first), first)
        report_split("train_test_split", rows, target, (train, test))
    return result


def _split(original: Any, splitter: Any, /, *args: Any, **kwargs: Any) -> Any:
    if not recording():
        return original(splitter, *args, **kwargs)
    rows = target = None
    with inside(Call(opaque=True)):
        folds = iter(original(splitter, *args, **kwargs))
    data = argument(args, kwargs, 0, "X")
    with RECORDER.guarded():
        rows, target = RECORDER.table(data), RECORDER.table(argument(args, kwargs, 1, "y"))
    report_words(rows, data)
    name = type(splitter).__name__
    return _folds("listed folds" if name.startswith("_") else name, folds, rows, target)


def _folds(name: str, folds: Iterator[Any], rows: str | None, target: str | None) -> Iterator[Any]:
    while True:
        with inside(Call(opaque=True)):  # splitters call their parents' `split`
            fold = next(folds, None)
        if fold is None:
            return
        if recording():
            with RECORDER.guarded():
                report_split(name, rows, target, fold)
        yield fold
