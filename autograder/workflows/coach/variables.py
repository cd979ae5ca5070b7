"""Which variables a cell read and wrote. That tells what an edit outdates, and is no evidence of method."""

import ast
import dis
import inspect
import numbers
import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from types import CodeType
from typing import Any

from autograder.kernel.recorder.core import digest
from autograder.kernel.recorder.fingerprints import is_code, package_of
from autograder.kernel.recorder.matrix import to_matrix
from autograder.kernel.recorder.student_code import is_own

SAMPLED_ROWS = 64
MAX_ITEMS = 50
MAX_DEPTH = 6
_WRAPPING_MAGIC = re.compile(r"\A\s*%%(?:time|capture)\b.*|(?<![^\n])([ \t]*)%time +")


def names_used(
    source: str, to_python: Callable[[str], str], namespace: Mapping[str, Any]
) -> tuple[set[str], set[str]]:
    """The names that a cell reads before it binds them, and those that it binds."""
    read: set[str] = set()
    bound: set[str] = set()
    try:
        with warnings.catch_warnings(action="ignore"):
            python = to_python(_WRAPPING_MAGIC.sub(r"\1", source))
            code = compile(python, "cell", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    except (SyntaxError, ValueError):
        return read, bound
    for name, binds in _uses(code, namespace, set()):
        if binds:
            bound.add(name)
        elif name not in bound:
            read.add(name)
    return read, bound


def _uses(code: CodeType, namespace: Mapping[str, Any], seen: set[CodeType]) -> Iterator[tuple[str, bool]]:
    """In the order of evaluation. A function of the notebook's uses its globals where it is named."""
    seen.add(code)
    for step in dis.get_instructions(code):
        inner = None
        if step.opname in ("STORE_NAME", "STORE_GLOBAL"):
            yield step.argval, True
        elif step.opname in ("LOAD_NAME", "LOAD_GLOBAL"):
            yield step.argval, False
            if inspect.isfunction(value := namespace.get(step.argval)) and is_own(value):
                inner = value.__code__
        elif isinstance(step.argval, CodeType) and step.argval.co_name.startswith("<"):
            inner = step.argval
        if inner and inner not in seen:
            yield from _uses(inner, namespace, seen)


def is_tracked(name: str, value: Any) -> bool:
    """Not IPython's own variables, nor imports."""
    if name.startswith("_") or name in ("In", "Out") or inspect.ismodule(value):
        return False
    return not is_code(value) or is_own(value)


def is_table(value: Any) -> bool:
    kind = type(value)
    return (hasattr(kind, "__array__") or hasattr(kind, "tocsr")) and bool(getattr(value, "shape", ()))


def value_digest(value: Any) -> str | None:
    """Equal for equal data or settings. None for a value that would take long to read, such as a figure."""
    try:
        return digest(_described(value, MAX_DEPTH))
    except Exception:  # a student's object may raise anything when looked at
        return None


def _described(value: Any, depth: int) -> Any:
    if value is None or isinstance(value, numbers.Number | str | range):
        return value
    if is_table(value):
        rows = to_matrix(getattr(value, "iloc", value)[:: value.shape[0] // SAMPLED_ROWS + 1])
        return value.shape, rows is not None and digest(rows.tobytes())
    if inspect.isfunction(value):
        constants = [item for item in value.__code__.co_consts if not isinstance(item, CodeType)]
        return value.__code__.co_code, value.__code__.co_names, constants
    if hasattr(type(value), "get_params") or package_of(type(value)) == "sklearn":
        settings = {name: item for name, item in vars(value).items() if "_" not in (name[0], name[-1])}
        value = [type(value).__name__, settings]
    if not (depth and isinstance(value, dict | list | tuple) and len(value) <= MAX_ITEMS):
        raise TypeError("It is no plain data.")
    return [_described(item, depth - 1) for item in (value.items() if isinstance(value, dict) else value)]
