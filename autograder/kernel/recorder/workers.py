"""Follows joblib's tasks into its threads and processes, where the recorder leaves them parallel."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from os import getpid
from typing import Any

import numpy as np

from autograder.kernel import recorder
from autograder.kernel.recorder import wire
from autograder.kernel.recorder.calls import Call, current, inside
from autograder.kernel.recorder.core import RECORDER
from autograder.kernel.recorder.patching import when_imported, wrap
from autograder.kernel.recorder.states import STATES, Saved

Delayed = tuple[Callable[..., Any], tuple[Any, ...], dict[str, Any]]


def install(prepare: Callable[[], None]) -> None:
    """`prepare` patches a worker process."""
    when_imported("joblib", lambda joblib: wrap(joblib.Parallel, "__call__", partial(_dispatch, prepare)))


@dataclass
class _Recorded:
    """A task's result, with what the worker process saw."""

    result: Any
    frames: bytes
    states: Saved


@dataclass
class _OnArrival:
    """Calls a function as it is unpickled."""

    function: Callable[[], None]

    def __reduce__(self) -> tuple[Any, ...]:
        return self.function, ()


class _Context:
    """Where the dispatching thread stood. joblib runs tasks, and draws them, in other threads."""

    def __init__(self, prepare: Callable[[], None]) -> None:
        self.call, self.prepare, self._held = current(), prepare, RECORDER.held.events

    @contextmanager
    def entered(self) -> Iterator[None]:
        outer, RECORDER.held.events = RECORDER.held.events, self._held
        try:
            with inside(self.call):
                yield
        finally:
            RECORDER.held.events = outer


@dataclass
class _Task:
    context: _Context
    function: Callable[..., Any]

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        with self.context.entered():
            return self.function(*args, **kwargs)

    def __reduce__(self) -> tuple[Any, ...]:
        """Only a task that goes to another process is pickled."""
        if self.context.call.opaque:
            return partial, (self.function,)
        # The patches come first, or the function and its arguments would be unpickled without them.
        call = replace(self.context.call, members=None)
        return partial, (_run_recorded, _OnArrival(self.context.prepare), call, self.function)


def _dispatch(
    prepare: Callable[[], None], original: Any, parallel: Any, /, iterable: Iterable[Delayed]
) -> Any:
    # Another backend, such as Dask's, may run where the recorder is not installed.
    is_local = type(parallel._backend).__module__.startswith("joblib._parallel_backends")
    if not (RECORDER.active and is_local) or parallel.n_jobs == 1:
        return original(parallel, iterable)
    tasks = _tasks(iter(iterable), _Context(prepare))
    results = original(parallel, list(tasks) if hasattr(iterable, "__len__") else tasks)
    unpacked = (_unpacked(result) for result in results)
    return list(unpacked) if isinstance(results, list) else unpacked


def _tasks(delayed: Iterator[Delayed], context: _Context) -> Iterator[Delayed]:
    while True:
        with context.entered():
            task = next(delayed, None)
        if task is None:
            return
        yield _Task(context, task[0]), *task[1:]


def _run_recorded(_prepared: None, call: Call, function: Any, /, *args: Any, **kwargs: Any) -> _Recorded:
    frames: list[bytes] = []
    RECORDER.start(frames.append, getpid(), parallel=True)
    try:
        with inside(call):
            result = function(*args, **kwargs)
        recorder.settle()
        return _Recorded(result, b"".join(frames), STATES.exported())
    finally:
        RECORDER.start(None, 0)
        STATES.clear()


def _unpacked(result: Any) -> Any:
    if not isinstance(result, _Recorded):
        return result
    if RECORDER.active:
        with RECORDER.guarded():
            STATES.add_saved(result.states)
            _record_again(result.frames)
    return result.result


def _record_again(frames: bytes) -> None:
    """Keys depend on content alone, so the worker's events name the same tables here."""
    arrays, pools = {}, dict[str, Any]()
    for message, payload in wire.messages(frames):
        match message:
            case {"type": "array", "key": key, "dtype": dtype, "shape": shape}:
                arrays[key] = np.frombuffer(payload, dtype).reshape(shape)
            case {"type": "block", "pool": pool, "key": key}:
                pools[pool] = np.vstack([pools[pool], arrays[key]]) if pool in pools else arrays[key]
            case {"type": "table", "pool": pool, "index": index}:
                RECORDER.table(arrays[pool] if index is None else pools[pool][arrays[index]])
            case {"type": "config", "value": value}:
                _store_named(value, arrays)
                RECORDER.config(value)
            case {"type": "event", "event": event} if event["kind"] != "figure":
                _store_named(event, arrays)
                RECORDER.emit(event.pop("kind"), **event)


def _store_named(value: Any, arrays: dict[str, Any]) -> None:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            _store_named(item, arrays)
    elif isinstance(value, str) and value in arrays:
        RECORDER.array(arrays[value])
