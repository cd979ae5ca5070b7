"""Makes an estimator of each class of the student's that has `fit`, and `predict` or `transform`.

Those derived from scikit-learn's base class, or from another library's model, are left to that library.
"""

import builtins
import inspect
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from typing import Any
from weakref import WeakSet

from autograder.kernel.recorder.calls import Call, current, inside, note_member, recording
from autograder.kernel.recorder.core import CELL_END_HOOKS, RECORDER
from autograder.kernel.recorder.libraries import own_calls, own_settings
from autograder.kernel.recorder.patching import arguments, is_wrapper, wrapper_of
from autograder.kernel.recorder.reports import FITS, PREDICTIONS, TRANSFORMS
from autograder.kernel.recorder.states import STATES
from autograder.kernel.recorder.student_code import is_own, is_own_namespace

MAX_CALLS_A_CELL = 2000
"""Of one method of one class. A loop over single rows would otherwise be slowed, and flood the record."""
MAX_ADDED_FRAMES = 6000
LIBRARY_BASES = ("BaseEstimator", "Module", "Model", "Booster")

_APPLIED = {*PREDICTIONS, *TRANSFORMS}
_build_class = builtins.__build_class__
_classes: WeakSet[type] = WeakSet()
_calls: Counter[tuple[type, str]] = Counter()


class _ClassStatement:
    """A library's `class` statements get the built-in itself, as some metaclasses count stack frames."""

    @property
    def __call__(self) -> Any:
        is_students = RECORDER.send is not None and is_own_namespace(sys._getframe(1).f_globals)
        return _build_and_patch if is_students else _build_class


def install() -> None:
    builtins.__build_class__ = _ClassStatement()
    CELL_END_HOOKS.append(_end_cell)


def _build_and_patch(*args: Any, **kwargs: Any) -> Any:
    kind = _build_class(*args, **kwargs)
    with suppress(Exception):  # a metaclass may return, or refuse, anything
        _classes.add(kind)
        _patch(kind)
    return kind


def _end_cell() -> None:
    """A notebook often gives a class its methods one cell at a time."""
    _calls.clear()
    for kind in list(_classes):
        with suppress(Exception):
            _patch(kind)


def _patch(kind: type) -> None:
    if not _is_estimator(kind):
        return
    for owner in filter(is_own, kind.__mro__):
        for method in {*FITS, *_APPLIED, "__init__"} & vars(owner).keys():
            member = vars(owner)[method]
            if inspect.isfunction(member) and not (is_wrapper(member) or inspect.isgeneratorfunction(member)):
                setattr(owner, method, wrapper_of(member, partial(_call, method)))


def _is_estimator(kind: type) -> bool:
    """One with `predict` alone has no fit to report, but may be a blend of other models."""
    names = {name for owner in kind.__mro__ for name in vars(owner)}
    return (
        "predict" in names or ("fit" in names and not names.isdisjoint(_APPLIED))
    ) and not _has_library_base(kind)


@cache
def _has_library_base(kind: type) -> bool:
    return any(base.__name__ in LIBRARY_BASES and not is_own(base) for base in kind.__mro__)


def _call(method: str, original: Any, /, *args: Any, **kwargs: Any) -> Any:
    if not args or not recording() or _is_inner_work(method, args[0]):
        if args and method in FITS:
            note_member(args[0])
        return original(*args, **kwargs)
    model, run, kind = args[0], partial(original, *args, **kwargs), type(args[0])
    if not _is_estimator(kind):
        return run()
    _calls[kind, method] += 1
    if _calls[kind, method] > MAX_CALLS_A_CELL:
        if method in FITS:
            STATES.forget(model)
        with inside(Call(opaque=True)), _room_for_wrappers():
            return run()
    with _room_for_wrappers():
        if method == "__init__":
            return own_settings.construct(original, *args, **kwargs)
        given = dict(list(arguments(original, args, kwargs).items())[1:])
        if method in FITS:
            return own_calls.fit(model, method, given, run)
        return own_calls.apply(model, method, given, run)


def _is_inner_work(method: str, model: Any) -> bool:
    """Whether the call is a detail of another, such as a tree's node. It may come millions of times."""
    if (outer := current().own) is None:
        return False
    if method in PREDICTIONS or outer.is_nested or type(model) is outer.kind:
        if method in PREDICTIONS and (state := STATES.known(model)):
            outer.predicted[state] = None
        return True
    return False


@contextmanager
def _room_for_wrappers() -> Iterator[None]:
    """A method that calls itself takes three frames a level with our wrapper around it."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(raised := limit + (0 if current().own else min(2 * limit, MAX_ADDED_FRAMES)))
    try:
        yield
    finally:
        if sys.getrecursionlimit() == raised:
            sys.setrecursionlimit(limit)
