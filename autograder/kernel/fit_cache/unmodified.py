"""Tells whether the libraries behind a fit are still as they were imported."""

import builtins
import inspect
import sys
from collections.abc import Mapping
from functools import partial
from operator import attrgetter
from types import FrameType, FunctionType
from typing import Any

from autograder.kernel.recorder.core import CELL_END_HOOKS
from autograder.kernel.recorder.patching import when_imported, wraps

_SKLEARN = (
    "_loss compose decomposition._base decomposition._pca dummy ensemble impute inspection linear_model "
    "metrics model_selection neighbors neural_network pipeline preprocessing svm tree"
)
_PACKAGES = ("sklearn", *(f"sklearn.{name}" for name in _SKLEARN.split()), "xgboost")
_FACADES = ("numpy", "numpy.random", "scipy.optimize", "scipy.special")
"""Only the names that these export are watched."""
_LIBRARY_FRAMES = (
    "sklearn.",
    "joblib.",
    "xgboost.",
    "autograder.kernel.recorder.",
    "autograder.kernel.fit_cache.",
)
_CACHES = ("__slotnames__", "__annotations__", "__warningregistry__")
"""Python adds these to a class or a module by itself."""
_ABSENT = object()
_behaviour = attrgetter("__code__", "__defaults__", "__kwdefaults__")


class _Libraries:
    def __init__(self) -> None:
        self.classes: set[type] = set()
        self._modules: set[str] = set()
        self._namespaces: list[tuple[Mapping[str, Any], dict[str, Any]]] = []
        self._functions: list[FunctionType] = []
        self._behaviours: list[Any] = []
        self._checked_for: FrameType | None = None
        self._verdict = False

    def note_package(self, package: str, _: Any) -> None:
        for name, module in list(sys.modules.items()):
            if f"{name}.".startswith(f"{package}.") and name not in self._modules and module:
                self._modules.add(name)
                self.note_names(module)
                for key, value in list(vars(module).items()):
                    # A table that starts empty is a cache.
                    if key.isupper() and type(value) is dict and value and "CACHE" not in key:
                        self._namespaces.append((value, dict(value)))
                    elif inspect.isclass(value) and value.__module__ == name and value not in self.classes:
                        self.classes.add(value)
                        self.note_names(value)

    def note_names(self, owner: Any) -> None:
        self._namespaces.append((vars(owner), dict(vars(owner))))
        functions = [value for value in vars(owner).values() if type(value) is FunctionType]
        self._functions += functions
        self._behaviours += map(_behaviour, functions)

    def are_unmodified(self) -> bool:
        """Checked once for each call that the notebook makes, as a search makes thousands of fits in one."""
        if (call := _outermost_library_frame()) is not self._checked_for:
            self._checked_for, self._verdict = call, False
            self._verdict = list(map(_behaviour, self._functions)) == self._behaviours and all(
                now == noted or _changed_harmlessly(now, noted) for now, noted in self._namespaces
            )
        return self._verdict

    def forget_call(self) -> None:
        """A frame keeps its variables alive."""
        self._checked_for = None


LIBRARIES = _Libraries()


def install() -> None:
    for package in _PACKAGES:
        when_imported(package, partial(LIBRARIES.note_package, package))
    for facade in _FACADES:
        when_imported(facade, LIBRARIES.note_names)
    CELL_END_HOOKS.append(LIBRARIES.forget_call)


def _changed_harmlessly(now: Mapping[str, Any], noted: dict[str, Any]) -> bool:
    """If so, the change is noted, so that the next comparison is quick again."""
    is_module = "__spec__" in noted
    for name in {*now, *noted}:
        old, new = noted.get(name, _ABSENT), now.get(name, _ABSENT)
        # A module gains names as its submodules load, and fills variables that start as None.
        is_filled_in = is_module and (old is None or (old is _ABSENT and not hasattr(builtins, name)))
        if not (new is old or name in _CACHES or is_filled_in or wraps(new, old)):
            return False
    noted.update(now)
    return True


def _outermost_library_frame() -> FrameType:
    frame = sys._getframe(1)
    while frame.f_back and str(frame.f_back.f_globals.get("__name__")).startswith(_LIBRARY_FRAMES):
        frame = frame.f_back
    return frame
