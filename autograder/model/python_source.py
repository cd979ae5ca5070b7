"""Parses a cell's source, which may be anything."""

import ast

UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


def statements_in(source: str) -> list[ast.stmt] | None:
    """None if it is not Python, as with magics."""
    try:
        return ast.parse(source).body
    except UNPARSABLE:
        return None
