"""A digest of each task's checks, so that an edit sends only the tasks it can touch to be checked again."""

import ast
import re
from collections.abc import Iterable, Sequence

from autograder.course.checks import Check
from autograder.model.digests import digest

_COMPUTES_ONLY = {
    *("autograder", "numpy", "pandas", "scipy", "sklearn", "collections", "dataclasses", "functools"),
    *("itertools", "math", "operator", "re", "statistics", "string", "typing"),
}
_REACHES_OUT = re.compile(
    r"open|globals|vars|locals|eval|exec|__(file|import|globals)__|(read|load|fetch)\w*|\w*from(txt|file)"
)


def task_keys(source: bytes, checks: Sequence[Check]) -> dict[str, str]:
    """Empty for checks that may depend on more than their own source, such as a file of expected values."""
    module = ast.parse(source)
    if any(map(_REACHES_OUT.fullmatch, _names([module]))) or not _imports(module) <= _COMPUTES_ONLY:
        return {}
    keys = {}
    for task in {check.task for check in checks}:
        own = [check for check in checks if check.task == task]
        others = {check.name for check in checks} - {check.name for check in own}
        settings = [
            (check.name, check.title, check.weight, [a.key for a in check.asks.values()]) for check in own
        ]
        keys[task] = digest(settings, [ast.dump(statement) for statement in _needed(module.body, others)])
    return keys


def _needed(body: list[ast.stmt], other_checks: set[str]) -> list[ast.stmt]:
    """All but the other tasks' checks and the plain functions that only those use."""
    spare = [
        statement
        for statement in body
        if isinstance(statement, ast.FunctionDef)
        and (statement.name in other_checks or not statement.decorator_list)
    ]
    used = _names(statement for statement in body if statement not in spare)
    while reached := [function for function in spare if function.name in used]:
        spare = [function for function in spare if function not in reached]
        used |= _names(reached)
    return [statement for statement in body if statement not in spare]


def _names(trees: Iterable[ast.AST]) -> set[str]:
    nodes = [node for tree in trees for node in ast.walk(tree)]
    return (
        {node.id for node in nodes if isinstance(node, ast.Name)}
        | {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        | {node.name for node in nodes if isinstance(node, ast.alias)}
    )


def _imports(module: ast.Module) -> set[str]:
    nodes = list(ast.walk(module))
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    return {name.partition(".")[0] for name in names}
