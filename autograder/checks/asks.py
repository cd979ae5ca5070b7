"""Questions for the student's kernel."""

import ast
import inspect
from collections.abc import Callable
from pathlib import PureWindowsPath
from typing import Any

import pandas as pd

from autograder.checks.function_source import standalone_source
from autograder.checks.inputs import encode_input
from autograder.model.errors import CheckMisuse
from autograder.model.questions import Ask


def ask(code: str | Callable[..., Any], /, **inputs: Any) -> Ask:
    """An expression, as in `ask("fit_line(x, y)", x=xs, y=ys)`, or a function, as in `ask(fitted, x=xs)`.

    A function's other parameters are the notebook's variables. `np` is always NumPy.
    """
    encoded = {name: encode_input(value) for name, value in inputs.items()}
    columns = {name: list(map(str, v.columns)) for name, v in inputs.items() if isinstance(v, pd.DataFrame)}
    if isinstance(code, str):
        try:
            ast.parse(code.strip(), mode="eval")
        except SyntaxError as error:
            raise CheckMisuse(
                f"The ask is not one expression ({error.msg}). For statements, give it a function."
            ) from error
        return Ask(expression=code, inputs=encoded, columns=columns)

    function = inspect.unwrap(code)
    if not inspect.isfunction(function) or inspect.isgeneratorfunction(function):
        raise CheckMisuse("An ask takes an expression as text, or a function that returns its answer.")
    signature = inspect.signature(function)
    variables = [
        name
        for name, p in signature.parameters.items()
        if p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    ]
    names = dict.fromkeys([*variables, *inputs])
    try:
        signature.bind(**names)
    except TypeError as error:
        raise CheckMisuse(f"The ask's inputs do not fit `{function.__name__}`: {error}.") from error
    call = f"__ask__({', '.join(f'{name}={name}' for name in names)})"
    return Ask(expression=call, definition=standalone_source(function), inputs=encoded, columns=columns)


def saved_file(name: str) -> Ask:
    """An ask for the bytes of a file that the notebook writes in its folder."""
    path = PureWindowsPath(name)  # Its rules are the wider ones.
    if path.anchor or ".." in path.parts or not path.name:
        raise CheckMisuse("saved_file() takes a path inside the notebook's folder.")
    return Ask(file=path.as_posix())


def raised(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Exception | None:
    """For use in an ask's function: the exception that the call raises, or None if it raises none."""
    try:
        function(*arguments, **options)
    except Exception as error:
        return error
    return None
