"""The last guard before release: looks for answers and graded checks in the files that would ship."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path

from autograder.authoring.markers import Line
from autograder.authoring.parts import SolutionCell

# Anything shorter, such as `fig, ax = plt.subplots()`, is an idiom rather than an answer.
_ANSWER_LENGTH = 32
_TRIVIAL_LENGTH = 12
_ASSIGNS_OR_RETURNS = re.compile(r"\s*(return |[^(=]+ [-+*/]?= .*[^,(\[{]$)")
_NO_ANSWER = re.compile(r"\s*(#|@|def |class |import |from \S+ import )")


def _compact(text: str | bytes) -> bytes:
    """Without spacing, quotes or escapes, so that a reformatted copy or one inside JSON still matches."""
    return (text.encode() if isinstance(text, str) else text).translate(None, b" \t\r\n\"'\\")


def solution_leaks(parts: Sequence[SolutionCell], files: Mapping[str, bytes]) -> Iterator[str]:
    """One specific line is a leak, unless the given code has it too. Most of a task always is."""
    given = {_compact(line) for part in parts if part.kind == "code" for line in part.student.split("\n")}
    named = set()
    for name, content in files.items():
        text = _compact(content)
        for task, own in groupby(parts, key=lambda part: part.task):
            lines = [(line, copy, part.answer) for part in own for line, copy in _hidden_lines(part)]
            found = [(line, copy, prose) for line, copy, prose in lines if copy in text]
            size = sum(len(copy) for _, copy, _ in found)
            most = size >= _ANSWER_LENGTH and 2 * size > sum(len(copy) for _, copy, _ in lines)
            for line, copy, prose in found:
                specific = len(copy) >= _ANSWER_LENGTH and (prose or _ASSIGNS_OR_RETURNS.match(line.text))
                if (most or (specific and copy not in given)) and line not in named:
                    named.add(line)
                    yield f"{line.where}: task {task}'s answer also stands in {name}: {line.text.strip()}"


def _hidden_lines(part: SolutionCell) -> Iterator[tuple[Line, bytes]]:
    for line in part.hidden:
        text = line.text if part.answer else line.text.partition("  # ")[0]
        if len(copy := _compact(text)) >= _TRIVIAL_LENGTH and not _NO_ANSWER.match(text):
            yield line._replace(text=text), copy


def check_leaks(checks_path: Path, check_names: Sequence[str], files: Mapping[str, bytes]) -> Iterator[str]:
    source = checks_path.read_text(encoding="utf-8-sig")
    functions = [
        node
        for node in ast.parse(source).body
        if isinstance(node, ast.FunctionDef) and node.name in check_names
    ]
    for name, content in files.items():
        text = _compact(content)
        if b"@graded(" in text:
            yield f"{name} holds a `@graded` check."
            continue
        for function in functions:
            body = function.body[1:]
            spellings = (
                "".join(ast.get_source_segment(source, statement) or "" for statement in body),
                "".join(map(ast.unparse, body)),
            )
            if any(len(copy := _compact(body)) >= _ANSWER_LENGTH and copy in text for body in spellings):
                yield f"{checks_path}, line {function.lineno}: all of {function.name} also stands in {name}."
