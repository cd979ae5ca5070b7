"""Reads `public_checks.py` without running it."""

import ast
import tokenize
from pathlib import Path

from autograder.course.config import Assignment
from autograder.course.yaml_file import choices
from autograder.model.errors import CourseError

IMPORTABLE = ("public", "close")


def read_public_checks(path: Path, assignment: Assignment) -> str:
    if not path.exists():
        return ""
    try:
        with tokenize.open(path) as file:
            source = file.read()
        module = ast.parse(source, path.name)
    except (SyntaxError, ValueError, OSError) as error:
        raise CourseError(f"{path} cannot be loaded: {error}") from error
    for node in ast.walk(module):
        if fault := _fault(node, module, assignment):
            raise CourseError(f"{path}, line {getattr(node, 'lineno', 1)}: {fault}")
    return source


def public_task(node: ast.AST) -> str | None:
    """The task of a function marked `@public(task)`."""
    match node:
        case ast.FunctionDef(
            decorator_list=[ast.Call(func=ast.Name(id="public"), args=[ast.Constant(task)])]
        ):
            return str(task)
    return None


def _fault(node: ast.AST, module: ast.Module, assignment: Assignment) -> str | None:
    if isinstance(node, ast.Import | ast.ImportFrom):
        source = node.module if isinstance(node, ast.ImportFrom) else None
        ours = any((source or alias.name).split(".")[0] == "autograder" for alias in node.names)
        plain = all(alias.name in IMPORTABLE and not alias.asname for alias in node.names)
        if ours and not (source == "autograder.checks" and plain and node in module.body):
            return (
                "public checks are released and run without the grader. "
                "From it they may use only `from autograder.checks import close, public`."
            )
    if isinstance(node, ast.FunctionDef) and node in module.body:
        task = public_task(node)
        if task is None:
            if any("public" in ast.unparse(decorator) for decorator in node.decorator_list):
                return f"mark {node.name} with one decorator that names its task, such as `@public(1)`."
        elif task not in assignment.task_ids:
            return f"{node.name} is for task {task}. {choices(task, assignment.task_ids)}"
        elif not ast.get_docstring(node):
            return f"{node.name} needs a docstring, which is the title that students see."
        elif sum(isinstance(other, ast.FunctionDef) and other.name == node.name for other in module.body) > 1:
            return f"two functions are called {node.name}, so only the last would run."
    return None
