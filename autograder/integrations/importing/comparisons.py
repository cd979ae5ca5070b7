"""Splits a test into what must run on the student's objects, and comparisons that the judge can make.

So the expected values stay out of the sandbox, as in any native assignment.
"""

import ast
import re
from copy import deepcopy
from dataclasses import dataclass
from typing import TypeGuard

from autograder.integrations.importing.names import NameOrigins, Uses, parsed

SEEN = "_seen"
_PLAIN_BUILTINS = {
    *("abs", "all", "any", "bool", "complex", "dict", "enumerate", "float", "frozenset", "int", "len"),
    *(
        "list",
        "max",
        "min",
        "pow",
        "range",
        "reversed",
        "round",
        "set",
        "sorted",
        "str",
        "sum",
        "tuple",
        "zip",
    ),
}
_COMPARES = re.compile(r"(all|is)close|array_equ\w+|equals|f?abs|round|all|any|max|mean|sum|norm|assert\w+")
_ASSERTS = re.compile(r"assert(?!_?(raises|warns|logs|not|is|no_))\w+", re.I)
_NOT_A_VALUE = re.compile(r"\btype\(|dtype|__class__|random|\.(read_|load|genfromtxt|fromfile)")
_OPERATORS = (ast.Eq, ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.In)


@dataclass
class JudgedComparison:
    source: str
    """The assertion as it was written."""
    judged: ast.expr
    """The same, with a name in place of each observed value."""
    observed: dict[str, ast.expr]
    is_call: bool
    """Whether it is a call that raises, and not a condition."""


class DividedTest:
    def __init__(self, statements: list[ast.stmt], names: NameOrigins, runs_whole: bool) -> None:
        self._names, self._runs_whole = names, runs_whole
        assigned = [node.id for s in statements for node in ast.walk(s) if _is_stored(node)]
        assigned += [statement.name for statement in statements if isinstance(statement, ast.FunctionDef)]
        self._constants = {
            name: statement
            for statement in statements
            if (name := _assigned_name(statement)) and assigned.count(name) == 1 and not runs_whole
        }
        while True:  # A constant that the student's code gets, or that is made from its results, is none.
            self.comparisons: list[JudgedComparison] = []
            self.body = self._block([deepcopy(s) for s in statements if s not in self._constants.values()])
            used = Uses(self.body).free
            kept = {n: s for n, s in self._constants.items() if n not in used and self._is_constant(s)}
            if kept == self._constants:
                break
            self._constants = kept
        self.constants = list(self._constants.values())

    def _block(self, statements: list[ast.stmt], is_caught: bool = False) -> list[ast.stmt]:
        return [self._statement(statement, is_caught) for statement in statements]

    def _statement(self, statement: ast.stmt, is_caught: bool) -> ast.stmt:
        """An assertion whose failure the test may catch has to fail where it stands."""
        stays = is_caught or self._runs_whole
        match statement:
            case ast.Assert(test) if stays:
                return ast.If(ast.UnaryOp(ast.Not(), test), parsed("raise AssertionError"), [])
            case ast.Assert(test):
                return self._recorded(test, is_call=False)
            case ast.Expr(ast.Call() as call) if not stays and _ASSERTS.fullmatch(_called(call)):
                if self._is_constant(call.func) and self._divides(call):
                    return self._recorded(call, is_call=True)
        is_caught |= isinstance(statement, ast.FunctionDef | ast.ClassDef | ast.With) or bool(
            getattr(statement, "handlers", None)
        )
        for part in (statement, *getattr(statement, "handlers", ()), *getattr(statement, "cases", ())):
            for block in ("body", "orelse", "finalbody"):
                if hasattr(part, block):
                    setattr(part, block, self._block(getattr(part, block), is_caught))
        return statement

    def _recorded(self, test: ast.expr, is_call: bool) -> ast.stmt:
        source, observed = ast.unparse(test), dict[str, ast.expr]()
        self.comparisons.append(JudgedComparison(source, self._judged(test, observed), observed, is_call))
        values = ast.unparse(ast.List(list(observed.values()), ast.Load()))
        return parsed(f"{SEEN}[{len(self.comparisons) - 1}].append(deepcopy({values}))")[0]

    def _judged(self, node: ast.expr, observed: dict[str, ast.expr]) -> ast.expr:
        if self._is_constant(node):
            return node
        if not self._divides(node):
            count = len(observed) + sum(len(comparison.observed) for comparison in self.comparisons)
            observed[name := f"got{count + 1}"] = node
            return ast.Name(name, ast.Load())
        holders = [node.func, node, *node.keywords] if isinstance(node, ast.Call) else [node]
        for holder in holders[isinstance(node, ast.Call) and self._is_constant(node.func) :]:
            for field, value in ast.iter_fields(holder):
                if isinstance(value, ast.expr) and field != "func":
                    setattr(holder, field, self._judged(value, observed))
                elif isinstance(value, list):
                    items = [self._judged(v, observed) if isinstance(v, ast.expr) else v for v in value]
                    setattr(holder, field, items)
        return node

    def _divides(self, node: ast.expr) -> bool:
        """Whether it sets values side by side, in a way that gives the same on copies of them."""
        match node:
            case ast.Compare(_, operators):
                is_of_types = re.search(r"\btype\(|dtype|__class__", ast.unparse(node))
                return all(isinstance(operator, _OPERATORS) for operator in operators) and not is_of_types
            case ast.BoolOp(ast.And()) | ast.BinOp(
                _, ast.Sub() | ast.Add() | ast.Mult() | ast.Div() | ast.Pow()
            ):
                return True
            case ast.Call(ast.Name(name), arguments) if name in self._constants:  # The test's own function.
                return not any(isinstance(argument, ast.Starred) for argument in arguments)
            case ast.Call(function, arguments) if _COMPARES.fullmatch(_called(node)):
                if any(isinstance(argument, ast.Starred) for argument in arguments):
                    return False
                if self._is_constant(function):
                    return len(arguments) > 1 or any(map(self._divides, arguments))
                if isinstance(function, ast.Attribute):
                    return function.attr == "equals" or self._divides(function.value)
        return False

    def _is_constant(self, node: ast.AST) -> bool:
        names = self._names
        return not _NOT_A_VALUE.search(re.sub(r"dtype=", "", ast.unparse(node))) and all(
            name in self._constants
            or names.is_judges(name)
            or (name in _PLAIN_BUILTINS and names.is_builtin(name))
            for name in Uses([node]).free
        )


def _is_stored(node: ast.AST) -> TypeGuard[ast.Name]:
    return isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)


def _assigned_name(statement: ast.stmt) -> str:
    match statement:
        case ast.Assign([ast.Name(name)], value) if name not in Uses([value]).free:
            return name
        case ast.FunctionDef(name):
            return name
    return ""


def _called(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))
