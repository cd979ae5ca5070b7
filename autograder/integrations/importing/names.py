"""Where the names in a test come from: the notebook, an import, or an earlier test."""

import ast
import builtins
import re
from collections.abc import Iterable, Iterator, Sequence

from autograder.authoring.markers import apply_markers, numbered_lines
from autograder.authoring.parts import without_magics
from autograder.integrations.importing.conversion import NativeCell
from autograder.model.python_source import statements_in

_FOR_THE_JUDGE = re.compile(r"(?:import|from) (?:numpy|pandas|math|unittest)\b")
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Uses:
    """The names that code reads before it binds them, in order, and those that it binds."""

    def __init__(self, nodes: Iterable[ast.AST]) -> None:
        self.free: dict[str, None] = {}
        self.bound: set[str] = set()
        self._bodies: list[tuple[list[ast.AST], set[str]]] = []
        self._visit(nodes, self.bound)
        for body, inner in self._bodies:  # A function runs later, and so sees what is bound below it.
            self._visit(body, inner | self.bound)

    def _visit(self, nodes: Iterable[ast.AST | None], bound: set[str]) -> None:
        for node in nodes:
            match node:
                case ast.Name(name, ast.Store()):
                    bound.add(name)
                case ast.Name(name) if name not in bound:
                    self.free[name] = None
                case ast.AugAssign(ast.Name(name) as target, _, value):
                    self._visit([ast.Name(name, ast.Load()), value, target], bound)
                case ast.Assign(targets, value):
                    self._visit([value, *targets], bound)
                case ast.AnnAssign(target=target, value=value) | ast.NamedExpr(target, value):
                    self._visit([value, target], bound)
                case ast.For(target, source, body, otherwise):
                    self._visit([source, target, *body, *otherwise], bound)
                case ast.comprehension(target, source, conditions):
                    self._visit([source, target, *conditions], bound)
                case ast.alias(name, alias):
                    bound.add(alias or name.partition(".")[0])
                case ast.ExceptHandler(kind, str(name), body):
                    bound.add(name)
                    self._visit([kind, *body], bound)
                case ast.ClassDef(name):
                    bound.add(name)
                    self._visit(ast.iter_child_nodes(node), set(bound))
                case ast.AST() if isinstance(node, _COMPREHENSIONS):
                    results = [n for n in ast.iter_child_nodes(node) if not isinstance(n, ast.comprehension)]
                    self._visit([*node.generators, *results], set(bound))
                case ast.AST() if isinstance(node, _SCOPES):
                    self._function(node, bound)
                case ast.AST():
                    self._visit(ast.iter_child_nodes(node), bound)

    def _function(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, bound: set[str]) -> None:
        self._visit([*node.args.defaults, *node.args.kw_defaults], bound)
        if not isinstance(node, ast.Lambda):
            self._visit(node.decorator_list, bound)
            bound.add(node.name)
        parameters = {inner.arg for inner in ast.walk(node.args) if isinstance(inner, ast.arg)}
        self._bodies.append(
            ([*node.body] if isinstance(node.body, list) else [node.body], bound | parameters)
        )


def parsed(code: str) -> list[ast.stmt]:
    """Empty if it is not Python, its magics aside."""
    return statements_in(code) or statements_in(without_magics(code)) or []


class NameOrigins:
    def __init__(self, cells: Sequence[NativeCell], tests: Iterable[str]) -> None:
        versions = [apply_markers(numbered_lines(cell.source, "")) for cell in cells if cell.kind == "code"]
        solved = [statement for cell in versions for statement in parsed("\n".join(cell.solution))]
        given = [statement for cell in versions for statement in parsed("\n".join(cell.student))]
        known = [*given, *(statement for test in tests for statement in parsed(test))]
        self.notebook = Uses(solved)
        self.functions = {s.name for s in solved if isinstance(s, ast.FunctionDef | ast.ClassDef)}
        assigned = Uses(s for s in solved if not isinstance(s, ast.Import | ast.ImportFrom)).bound
        # An import that only the solution has may be the answer.
        usual = {name: line for name, line in _imports(solved) if _FOR_THE_JUDGE.match(line)}
        found = {"np": "import numpy as np", "unittest": "import unittest"} | usual | dict(_imports(known))
        self._imports = {name: line for name, line in found.items() if name not in assigned}

    def imports(self, names: Iterable[str]) -> list[str]:
        return sorted({self._imports[name] for name in names if name in self._imports})

    def is_builtin(self, name: str) -> bool:
        return name in vars(builtins) and name not in self.notebook.bound and name not in self._imports

    def is_judges(self, name: str) -> bool:
        """Whether it is imported from a library that checks may use outside the sandbox."""
        return bool(_FOR_THE_JUDGE.match(self._imports.get(name, "")))

    def variables(self, names: Iterable[str]) -> list[str]:
        """Those that the notebook must supply."""
        return [name for name in names if name not in self._imports and not self.is_builtin(name)]

    def definitions(self, wanted: Iterable[str], earlier: Sequence[ast.stmt]) -> list[ast.stmt]:
        """The statements of earlier tests that make these names, where the notebook does not."""
        missing, found = set(self.variables(wanted)) - self.notebook.bound, list[ast.stmt]()
        for statement in reversed([part for whole in earlier for part in _without_verdict(whole)]):
            uses = Uses([statement])
            if (uses.bound | _changed(statement)) & missing:
                found.insert(0, statement)
                missing = (missing - uses.bound) | set(self.variables(uses.free)) - self.notebook.bound
        return found


def _without_verdict(statement: ast.stmt) -> list[ast.stmt]:
    """An earlier test's failure must not fail a later one, but its `stack.pop()` must be repeated."""
    if not re.match(r"(?i)[\w.()]*(assert|print)\w*[ (]", ast.unparse(statement)) or Uses([statement]).bound:
        return [statement]
    calls = (node for node in ast.walk(statement) if isinstance(node, ast.Call))
    return [ast.Expr(call) for call in calls if re.fullmatch(r"\w+\.(?!assert)\w+", ast.unparse(call.func))]


def _changed(statement: ast.stmt) -> set[str]:
    """The variables that it may change in place."""
    names = set()
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        names = {argument.id for argument in statement.value.args if isinstance(argument, ast.Name)}
    for node in ast.walk(statement):
        match node:
            case (
                ast.Expr(ast.Call(ast.Attribute(ast.Name(name))))
                | ast.Subscript(ast.Name(name), _, ast.Store())
                | ast.Attribute(ast.Name(name), _, ast.Store())
            ):
                names.add(name)
    return names


def _imports(statements: Iterable[ast.stmt]) -> Iterator[tuple[str, str]]:
    for statement in statements:
        for alias in statement.names if isinstance(statement, ast.Import | ast.ImportFrom) else ():
            alone = type(statement)(**{**vars(statement), "names": [alias]})
            yield from ((name, ast.unparse(alone)) for name in Uses([alias]).bound)
