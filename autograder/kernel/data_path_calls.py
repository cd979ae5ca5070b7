"""Finds the calls in a cell that read a file, by their names, and sends their paths through `DataPaths`."""

import ast
import builtins
import re

from autograder.kernel.data_paths import DataPaths

_PATHS = "__data_paths__"
_READS = re.compile(r"(im)?(read|scan|load(?!s$))|\w*from_?(csv|file|json|parquet|regex|txt)$|stat$")
_OPENS = re.compile(r"open|\w*(File|Reader|[Dd]ataset|DMatrix)$|memory_map$|input_stream$|connect$")
"""These write too, if they are given a mode."""
_PATH_KEYWORD = re.compile(r"path|file|name|source|data|uri|^io$")
_GUARDS = re.compile(r"exists|is_?file")
_WRITES = re.compile(r"to_(csv|excel|json|parquet|feather|pickle)$|save|write_|sink_|dump$")
_DOWNLOADS = re.compile(r"url|https?:|download", re.I)
_BUILDS_A_PATH = {"join", "joinpath", "Path", "str", "format"}


class DataPathCalls(ast.NodeTransformer):
    def __init__(self, paths: DataPaths) -> None:
        vars(builtins)[_PATHS] = paths
        # Python's `open` is replaced already, and so are the readers that the notebook's functions call.
        self._meanings = {"open": ""}

    def visit_Module(self, node: ast.Module) -> ast.AST:
        for child in ast.walk(node):
            match child:
                case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                    self._meanings[name] = ""
                case ast.alias(name=name, asname=str(alias)):
                    self._meanings[alias] = name
                case ast.Assign(targets=[ast.Name(id=alias)], value=ast.Attribute(attr=name)):
                    self._meanings[alias] = name
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        name = self._callee(node)
        modes = [*node.args[1:2], *(word.value for word in node.keywords if word.arg in ("mode", "flags"))]
        is_read_mode = "DMatrix" in name or all(
            ast.unparse(mode) in ("'r'", "'rb'", "'rt'") for mode in modes
        )
        has_argument = node.args and not isinstance(node.args[0], ast.Starred)
        if _READS.match(name) or (_OPENS.match(name) and is_read_mode):
            if has_argument:
                node.args[0] = _through("for_reading", node.args[0])
            for word in node.keywords:
                if word.arg and _PATH_KEYWORD.search(word.arg):
                    word.value = _through("for_reading", word.value)
        elif name in ("sql", "query", "execute") and has_argument:
            node.args[0] = _through("in_query", node.args[0])
        return node

    def visit_If(self, node: ast.If | ast.Try) -> list[ast.AST]:
        """A table that is saved unless it is there already is the student's own, whatever its name."""
        branches = (
            node.handlers
            if isinstance(node, ast.Try)
            else [node] * bool(_GUARDS.search(ast.unparse(node.test)))
        )
        calls = [child for branch in branches for child in ast.walk(branch) if isinstance(child, ast.Call)]
        saved = [path for call in calls if _WRITES.match(self._callee(call)) for path in call.args[:2]]
        own = [path for path in saved if self._is_harmless(path) and not _DOWNLOADS.search(ast.unparse(node))]
        before = [ast.parse(f"{_PATHS}.keep_own(lambda: {ast.unparse(path)})").body[0] for path in own]
        for statement in before:
            for child in ast.walk(statement):
                ast.copy_location(child, node)
        return [*before, self.generic_visit(node)]

    visit_Try = visit_If

    def _callee(self, call: ast.Call) -> str:
        if isinstance(call.func, ast.Name):
            return self._meanings.get(call.func.id, call.func.id)
        return call.func.attr if isinstance(call.func, ast.Attribute) else ""

    def _is_harmless(self, expression: ast.expr) -> bool:
        """Whether working it out ahead of its place changes nothing."""
        return not any(
            isinstance(child, ast.Starred | ast.NamedExpr | ast.Await | ast.Yield | ast.Subscript)
            or (isinstance(child, ast.Call) and self._callee(child) not in _BUILDS_A_PATH)
            for child in ast.walk(expression)
        )


def _through(method: str, argument: ast.expr) -> ast.expr:
    function = ast.Attribute(ast.Name(_PATHS, ast.Load()), method, ast.Load())
    return ast.fix_missing_locations(ast.copy_location(ast.Call(function, [argument], []), argument))
