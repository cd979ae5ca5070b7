"""Stand-ins for Otter and Colab. Any name can be imported from this module, and does nothing."""

import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, Self


class Inert:
    """Takes any attribute and any call, and shows nothing."""

    def __getattr__(self, name: str) -> Self:
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> Self:
        return self

    def __iter__(self) -> Iterator[Any]:
        return iter(())

    def __repr__(self) -> str:
        return ""

    def _ipython_display_(self) -> None:
        pass


def __getattr__(name: str) -> Inert:
    return getattr(Inert(), name)  # type: ignore[no-any-return]


def replace_otter() -> None:
    """The grader runs the public checks itself, so `grader.check` and `grader.export` have nothing to do."""
    otter = ModuleType("otter")
    vars(otter).update(__getattr__=__getattr__, __spec__=ModuleSpec("otter", None))
    sys.modules["otter"] = otter
