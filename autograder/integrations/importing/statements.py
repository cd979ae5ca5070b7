"""Rewrites a test cell's statements so that they work inside a function."""

import ast
import re
from collections.abc import Sequence

from autograder.integrations.importing.names import NameOrigins, Uses, parsed

_NOSE = {"ok_": "assert_true", "eq_": "assert_equal", "assert_equals": "assert_equal"}


def statements_of(code: str, earlier: Sequence[str], names: NameOrigins) -> list[ast.stmt]:
    """With what they need of earlier tests. Imports are left to `Names`."""
    own, before = _plain(code, names), [statement for text in earlier for statement in _plain(text, names)]
    return [*names.definitions(Uses(own).free, before), *own] if own else []


def _plain(code: str, names: NameOrigins) -> list[ast.stmt]:
    statements = [statement for statement in parsed(code) if _acts(statement)]
    deleted = {
        node.id
        for statement in statements
        for node in ast.walk(statement)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Del)
    }
    shared = (deleted & names.notebook.bound) | (Uses(statements).bound & names.functions)
    rewriter = _Rewriter(shared, names)
    statements = [rewriter.visit(statement) for statement in statements]
    return [*parsed("\n".join(sorted(rewriter.imports))), *statements]


def _acts(statement: ast.stmt) -> bool:
    match statement:
        case ast.Import() | ast.ImportFrom() | ast.Pass() | ast.Expr(ast.Constant(str())):
            return False
        case ast.Expr(ast.Call(ast.Name("print"), arguments)):
            return not all(isinstance(argument, ast.Constant) for argument in arguments)
    return True


class _Rewriter(ast.NodeTransformer):
    def __init__(self, shared: set[str], names: NameOrigins) -> None:
        self._shared, self._names = shared, names
        self.imports: set[str] = set()

    def visit_Name(self, node: ast.Name) -> ast.expr:
        """A test that deletes or replaces the notebook's function must do so where other functions look."""
        if node.id in self._shared:
            self.imports.add("import __main__")
            return ast.Attribute(ast.Name("__main__", ast.Load()), node.id, node.ctx)
        if any(line.startswith("from nose") for line in self._names.imports([node.id])):
            # nose does not run on current Pythons, and its assertions are unittest's under other names.
            method = re.sub(r"_(\w)", lambda letter: letter[1].upper(), _NOSE.get(node.id, node.id))
            return ast.parse(f"unittest.TestCase().{method}", mode="eval").body
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt:
        self.generic_visit(node)
        if node.name not in self._shared:
            return node
        self.imports.add("import __main__")
        return ast.If(ast.Constant(True), [node, *parsed(f"__main__.{node.name} = {node.name}")], [])
