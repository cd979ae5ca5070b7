"""Writes public checks as Otter's exception-format test files, which need only otter-grader."""

import ast
import inspect

from autograder import checks
from autograder.course.public import public_task


def checked_tasks(public_checks: str) -> list[str]:
    tasks = (public_task(node) for node in ast.parse(public_checks).body)
    return list(dict.fromkeys(task for task in tasks if task))


def otter_tests(public_checks: str) -> dict[str, str]:
    """The source of each test file, by its path in the released folder."""
    return {f"tests/{task}.py": _test_file(public_checks, task) for task in checked_tasks(public_checks)}


def _test_file(public_checks: str, task: str) -> str:
    module = ast.parse(public_checks)
    futures, body = [], ["from otter.test_files import test_case"]
    for node in module.body[bool(ast.get_docstring(module)) :]:
        if isinstance(node, ast.ImportFrom) and node.module == "__future__":
            futures.append(ast.unparse(node))
        elif isinstance(node, ast.ImportFrom) and node.module == "autograder.checks":
            if any(alias.name == "close" for alias in node.names):
                body += [
                    "from typing import Any\nimport numpy as np",
                    inspect.getsource(checks.close).strip(),
                ]
        elif public_task(node) is None:
            body.append(ast.unparse(node))
        elif isinstance(node, ast.FunctionDef) and public_task(node) == task:
            body.append(_test_case(node))
    source = "\n\n".join([*futures, *body, f'OK_FORMAT = False\nname = "{task}"\npoints = 0\n'])
    # Otter reads the file in the platform's encoding, so ASCII is safest. Names cannot be escaped.
    if all(node.id.isascii() for node in ast.walk(module) if isinstance(node, ast.Name)):
        return source.encode("ascii", "backslashreplace").decode()
    return source


def _test_case(function: ast.FunctionDef) -> str:
    title = " ".join((ast.get_docstring(function) or "").split())
    function.decorator_list = [ast.parse(f"test_case(name={title!r})", mode="eval").body]
    # Otter passes None for a name that does not exist, and an untouched task leaves an ellipsis.
    required = function.args.args[: len(function.args.args) - len(function.args.defaults)]
    function.body[:1] = [
        ast.parse(f"assert {name} is not None and {name} is not ..., '{name} has no value yet'").body[0]
        for name in (parameter.arg for parameter in required)
    ] or [ast.Pass()]
    return ast.unparse(function)
