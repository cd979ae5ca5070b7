"""Writes a test as the source of a graded check, and its visible part as a public one."""

import ast
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from textwrap import indent

from autograder.course.checks import PROVIDED
from autograder.integrations.importing.comparisons import SEEN, DividedTest, JudgedComparison
from autograder.integrations.importing.conversion import SourceTest
from autograder.integrations.importing.names import NameOrigins, Uses, parsed

_FAILS = "A hidden test fails."
_RECORD = f"{SEEN}["


@dataclass
class CheckSource:
    text: str
    imports: list[str] = field(default_factory=list)
    compares_in_sandbox: bool = False


def graded_check(
    name: str, task: int, test: SourceTest, statements: list[ast.stmt], names: NameOrigins
) -> CheckSource:
    score = _score_of(statements) if test.gives_credit else None
    if score:
        statements = [*statements[:-1], *parsed(f"{SEEN}[-1].append({ast.unparse(score)})")]
    split = DividedTest(statements, names, test.runs_whole)
    shown = {
        ast.unparse(node) for s in parsed(test.visible) for node in ast.walk(s) if isinstance(node, ast.expr)
    }
    assertions = [_assertion(comparison, comparison.source in shown) for comparison in split.comparisons]
    observed = {name: value for c in split.comparisons for name, value in c.observed.items()}
    is_straight = not score and all(ast.unparse(statement).startswith(_RECORD) for statement in split.body)

    if is_straight and (asks := _single_asks(observed, names)) is not None:
        helper, lines = "", assertions
        for label, variable in asks.variables.items():
            lines = [re.sub(rf"\b{label}\b", variable, line) for line in lines]
        parameters, options = [*dict.fromkeys(asks.variables.values()), *asks.options], asks.options
    else:
        helper, lines = _collected(f"values_for_{name}", split, assertions, bool(score), names)
        parameters, options = ["seen"], {"seen": f"ask(values_for_{name})"}
    if score:
        lines += [
            "(points,) = seen[-1]",
            "if isinstance(points, int | float) and not isinstance(points, bool) and points >= 0:",
            f'    return credit(min(points / {test.points:g}, 1), "The tests gave partial credit.")',
        ]
    lines = [*map(ast.unparse, split.constants), *lines]
    settings = ", ".join([str(task), f"weight={test.points:.10g}", *(f"{k}={v}" for k, v in options.items())])
    if len(settings) > 90:
        settings = "\n    " + re.sub(r", (?=got\d+=ask\()", ",\n    ", settings) + ",\n"
    function = _function(name, parameters, [_docstring(f"The tests of {test.name} pass"), *lines])
    is_lone_value = (isinstance(c.judged, ast.Name) and _has_number(c.observed) for c in split.comparisons)
    return CheckSource(
        f"{helper}@graded({settings})\n{function}",
        names.imports(Uses(parsed(function)).free),
        compares_in_sandbox=not split.comparisons or "AssertionError" in helper or any(is_lone_value),
    )


def public_check(
    name: str, task: int, test: SourceTest, statements: list[ast.stmt], names: NameOrigins
) -> str:
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.Assert) and not node.msg:
            node.msg = ast.Constant(f"Expected {ast.unparse(node.test)}")
    free = Uses(statements).free
    lines = [_docstring(f"The visible tests of {test.name} pass"), *names.imports(free), *_lines(statements)]
    return f"@public({task})\n{_function(name, names.variables(free), lines)}"


@dataclass
class _Asks:
    variables: dict[str, str]
    """The notebook's variables that are read as they are, by the names that stood for them."""
    options: dict[str, str]


def _single_asks(observed: dict[str, ast.expr], names: NameOrigins) -> _Asks | None:
    """None if the values need imports, or if a call is repeated: equal asks are made only once."""
    calls = [ast.unparse(v) for v in observed.values() if any(isinstance(n, ast.Call) for n in ast.walk(v))]
    needs_imports = set(names.imports(Uses(observed.values()).free)) - {"import numpy as np"}
    sources = [ast.unparse(value) for value in observed.values()]
    if needs_imports or (calls and len(set(sources)) < len(sources)):
        return None
    # Variables are read before any ask is made, so a test of what a call changed has to ask for them.
    variables = {
        label: value.id
        for label, value in observed.items()
        if isinstance(value, ast.Name) and not calls and value.id not in (*PROVIDED, "np")
    }
    asked = (label for label in observed if label not in variables)
    return _Asks(variables, {label: f"ask({ast.unparse(observed[label])!r})" for label in asked})


def _collected(
    name: str, split: DividedTest, assertions: Sequence[str], has_score: bool, names: NameOrigins
) -> tuple[str, list[str]]:
    """A function that runs the test's statements and returns what they saw, and the check's lines."""
    body = ast.Module(split.body, [])
    for node in ast.walk(body):  # An Otter test may end early.
        if isinstance(node, ast.Return) and not _is_in_a_function(node, body):
            node.value = ast.Name(SEEN, ast.Load())
    free = [one for one in Uses(split.body).free if one not in (SEEN, "deepcopy")]
    lines, checks = _lines(split.body), []
    if not split.comparisons or re.search("(?i)assert", "\n".join(lines)):  # Its message may hold an answer.
        lines = [
            "try:",
            *(indent(line, "    ") for line in lines),
            "except AssertionError:",
            "    return None",
        ]
        checks.append('assert seen is not None, "A test fails."')
    for position, (comparison, assertion) in enumerate(zip(split.comparisons, assertions, strict=True)):
        checks += [f"for [{', '.join(comparison.observed)}] in seen[{position}]:", f"    {assertion}"]
    opening = [
        *["from copy import deepcopy"] * bool(split.comparisons),
        *names.imports(free),
        f"{SEEN} = {[[]] * (len(split.comparisons) + has_score)}",
    ]
    return f"{_function(name, names.variables(free), [*opening, *lines, f'return {SEEN}'])}\n\n", checks


def _is_in_a_function(node: ast.AST, body: ast.AST) -> bool:
    return any(isinstance(outer, ast.FunctionDef) and node in ast.walk(outer) for outer in ast.walk(body))


def _assertion(comparison: JudgedComparison, is_visible: bool) -> str:
    if comparison.is_call:
        return ast.unparse(comparison.judged)
    message = f"This does not hold: {comparison.source}" if is_visible else _FAILS
    return ast.unparse(ast.Assert(comparison.judged, ast.Constant(message)))


def _score_of(statements: Sequence[ast.stmt]) -> ast.expr | None:
    match statements[-1]:
        case ast.Expr(ast.Call(function)) if re.search("(?i)assert|print", ast.unparse(function)):
            return None
        case ast.Expr(value):
            return value
    return None


def _has_number(observed: dict[str, ast.expr]) -> bool:
    nodes = (node for value in observed.values() for node in ast.walk(value))
    return any(isinstance(node, ast.Constant) and type(node.value) in (int, float) for node in nodes)


def _lines(statements: Iterable[ast.stmt]) -> list[str]:
    return [ast.unparse(ast.fix_missing_locations(statement)) for statement in statements]


def _docstring(text: str) -> str:
    return '"""' + re.sub(r'["\\\s]+', " ", text) + '"""'


def _function(name: str, parameters: Iterable[str], lines: Iterable[str]) -> str:
    return f"def {name}({', '.join(parameters)}):\n" + "".join(f"{indent(line, '    ')}\n" for line in lines)
