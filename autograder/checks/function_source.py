"""The source of one function, to run in the sandbox without the rest of its file."""

import ast
import symtable
import sys
from collections.abc import Iterator
from pathlib import Path
from types import FunctionType

from autograder.model.errors import CheckMisuse


def standalone_source(function: FunctionType) -> str:
    """The imports that it uses, and its code as `__ask__`. Comments and docstrings stay behind."""
    path, name = Path(function.__code__.co_filename), function.__name__
    module = ast.parse(path.read_bytes())
    node = _node_of(function, module)
    for inner in ast.walk(node):
        if isinstance(inner, ast.Assert):
            raise CheckMisuse(
                f"`{name}` runs in the student's process, so it cannot hold the `assert` of line "
                f"{inner.lineno}. Return the value, and compare it in the check."
            )
        if isinstance(inner, ast.arg):
            inner.annotation = None
        elif isinstance(inner, ast.FunctionDef):
            inner.returns = None
        if isinstance(inner, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(inner) is not None:
            inner.body = inner.body[1:] or [ast.Pass()]
    code = ast.unparse(node)
    code = f"__ask__ = {code}" if isinstance(node, ast.Lambda) else f"{code}\n__ask__ = {name}"

    used = set(_global_names(symtable.symtable(code, path.name, "exec"))) - {name}
    imports = [(bound, line) for bound, line in _imports(module) if bound in used]
    symbols = symtable.symtable(ast.unparse(module), path.name, "exec").get_symbols()
    assigned = {symbol.get_name() for symbol in symbols if symbol.is_assigned()}
    otherwise_bound = function.__globals__.keys() - dict(imports).keys() - {"__name__"}
    if outside := sorted(used & (assigned | otherwise_bound | set(function.__code__.co_freevars))):
        raise CheckMisuse(
            f"`{name}` uses `{outside[0]}` of {path.name}, but only the function and its inputs enter the "
            "sandbox. Define it inside the function, or make it a parameter: an input if the ask gives one "
            "of that name, and otherwise the notebook's variable."
        )
    return "\n".join([*(line for _, line in imports), code])


def _node_of(function: FunctionType, module: ast.Module) -> ast.FunctionDef | ast.Lambda:
    found = [
        node
        for node in ast.walk(module)
        if isinstance(node, ast.FunctionDef | ast.Lambda)
        and getattr(node, "name", "<lambda>") == function.__code__.co_name
        and [*getattr(node, "decorator_list", []), node][0].lineno == function.__code__.co_firstlineno
    ]
    # A lambda that can be given to an ask is not one of those within another.
    inner = {id(within) for node in found for within in ast.walk(node) if within is not node}
    found = [node for node in found if id(node) not in inner]
    if len(found) != 1:
        raise CheckMisuse("Write the ask's function with a plain `def`, or as the only lambda on its line.")
    return found[0]


def _global_names(scope: symtable.SymbolTable) -> Iterator[str]:
    yield from (s.get_name() for s in scope.get_symbols() if s.is_global() and s.is_referenced())
    for child in scope.get_children():
        yield from _global_names(child)


def _imports(module: ast.Module) -> Iterator[tuple[str, str]]:
    """Each name that the file imports, with a line that imports it alone."""
    for statement in module.body:
        for alias in statement.names if isinstance(statement, ast.Import | ast.ImportFrom) else ():
            source = f"from {statement.module} " if isinstance(statement, ast.ImportFrom) else ""
            if isinstance(statement, ast.ImportFrom) and alias.name == "*":
                names = vars(sys.modules[statement.module or ""])
                public = names.get("__all__") or [name for name in names if not name.startswith("_")]
                yield from ((name, f"{source}import {name}") for name in public)
            else:
                yield alias.asname or alias.name.partition(".")[0], f"{source}import {ast.unparse(alias)}"
