"""Notices the plain ways of interfering with the recorder. It shares the student's process, so not all."""

import inspect
import sys
from typing import Any

from autograder.kernel.recorder import calls, patching
from autograder.kernel.recorder.core import RECORDER

PACKAGE = __name__.rpartition(".")[0]
_code: dict[Any, Any] = {}


def seal() -> None:
    """Remember the recorder's own functions and limits, once all of its modules are loaded."""
    modules = [module for name, module in sys.modules.items() if name.startswith(PACKAGE)]
    classes = [
        item
        for module in modules
        for item in vars(module).values()
        if inspect.isclass(item) and _is_ours(item)
    ]
    for owner in (*modules, *classes):
        for name, item in vars(owner).items():
            if inspect.isfunction(item):
                _code[item] = item.__code__
            if inspect.isfunction(item) or isinstance(item, property) or name.isupper():
                patching.watch(owner, name, f"the recorder's {name}")


def inspect_recorder() -> None:
    changed = patching.replaced()
    changed += [function.__name__ for function, code in _code.items() if function.__code__ is not code]
    changed += [f"the recorder's {name}" for name in vars(RECORDER) if hasattr(type(RECORDER), name)]
    if RECORDER.pauses or RECORDER.is_buffering or calls.current().opaque:
        changed.append("the recorder's state")
    if changed:
        RECORDER.gap(
            f"The notebook replaced {', '.join(sorted(set(changed))[:3])}, which the grader watches.", True
        )


def inspect_namespace(namespace: dict[str, Any]) -> None:
    if any(_is_ours(value) for value in list(namespace.values())):
        RECORDER.gap("The notebook took hold of the grader's recorder.", tampering=True)


def _is_ours(value: Any) -> bool:
    if inspect.ismodule(value):
        home = vars(value).get("__name__")
    else:
        home = (value if inspect.isfunction(value) or inspect.isclass(value) else type(value)).__module__
    return isinstance(home, str) and home.startswith(PACKAGE)
