"""The last guard before release: looks for answers and graded checks in the files that would ship."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from autograder.authoring.marked_files import StrippedFile
from autograder.authoring.markers import Line
from autograder.authoring.parts import SolutionCell

# Anything shorter, such as `fig, ax = plt.subplots()`, is an idiom rather than an answer.
_ANSWER_LENGTH = 32
_TRIVIAL_LENGTH = 12
_ASSIGNS_OR_RETURNS = re.compile(r"\s*(return |[^(=]+ [-+*/]?= .*[^,(\[{]$)")
_NO_ANSWER = re.compile(r"\s*(#|@|def |class |import |from \S+ import )")


class _Hidden(NamedTuple):
    line: Line
    compact: bytes
    is_specific: bool


def _compact(text: str | bytes) -> bytes:
    """Without spacing, quotes or escapes, so that a copy matches when reformatted, in JSON or in UTF-16."""
    return (text.encode() if isinstance(text, str) else text).translate(None, b" \0\t\r\n\"'\\")


def solution_leaks(
    parts: Sequence[SolutionCell], stripped: Mapping[str, StrippedFile], files: Mapping[str, bytes]
) -> Iterator[str]:
    """One specific line is a leak, unless the given code has it too. Most of an answer always is."""
    given = {_compact(line) for part in parts if part.kind == "code" for line in part.student.split("\n")}
    given |= {_compact(line) for file in stripped.values() for line in file.content.splitlines()}
    answers: dict[str, list[_Hidden]] = {}
    for part in parts:
        answers.setdefault(f"task {part.task}'s answer", []).extend(_searchable(part.hidden, part.answer))
    for name, file in stripped.items():
        answers[f"the answer in {name}"] = list(
            _searchable(file.hidden, not name.endswith((".py", ".ipynb")))
        )
    named = set()
    for name, content in files.items():
        text = _compact(content)
        for answer, lines in answers.items():
            found = [hidden for hidden in lines if hidden.compact in text]
            size = sum(len(hidden.compact) for hidden in found)
            most = size >= _ANSWER_LENGTH and 2 * size > sum(len(hidden.compact) for hidden in lines)
            for line, compact, is_specific in found:
                if (most or (is_specific and compact not in given)) and line not in named:
                    named.add(line)
                    yield f"{line.where}: {answer} also stands in {name}: {line.text.strip()}"


def _searchable(lines: Sequence[Line], prose: bool) -> Iterator[_Hidden]:
    for line in lines:
        text = line.text if prose else line.text.partition("  # ")[0]
        if len(compact := _compact(text)) >= _TRIVIAL_LENGTH and not _NO_ANSWER.match(text):
            is_specific = len(compact) >= _ANSWER_LENGTH and (prose or bool(_ASSIGNS_OR_RETURNS.match(text)))
            yield _Hidden(line._replace(text=text), compact, is_specific)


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
