"""What a cell's text says about its place in the notebook. It is never evidence of the method."""

import ast
import re
import symtable
from functools import lru_cache

from autograder.model.python_source import UNPARSABLE, statements_in

_MAGIC = re.compile(r"^[ \t]*[%!].*", re.M)
_COACH_MAGIC = re.compile(r"^%(?:(?:re|un)?load_ext +)?autograder\b.*", re.M)


def does_something(source: str) -> bool:
    """Whether a cell holds more than comments, placeholders and calls to the public checks or the coach."""
    statements = statements_in(source := _COACH_MAGIC.sub("", source))
    return statements is None or any(
        not isinstance(getattr(statement, "value", None), ast.Constant)
        and not isinstance(statement, ast.Pass)
        and not (ast.get_source_segment(source, statement) or "").startswith("grader.")
        for statement in statements
    )


def reads_as_code(text: str) -> bool:
    """Whether all of a text cell is Python, and more than prose such as `k = 5` or `Results (final)`."""
    return any(
        isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef | ast.For)
        or (isinstance(node, ast.Assign) and not isinstance(node.value, ast.Constant | ast.Name))
        or (isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute))
        for statement in statements_in(_MAGIC.sub("", text).strip()) or ()
        for node in ast.walk(statement)
    )


@lru_cache(maxsize=256)
def assigned_names(source: str) -> set[str]:
    """The notebook's variables that a cell binds."""
    try:
        symbols = symtable.symtable(_MAGIC.sub("", source), "cell", "exec").get_symbols()
    except UNPARSABLE:
        return set()
    return {symbol.get_name() for symbol in symbols if symbol.is_assigned()}
