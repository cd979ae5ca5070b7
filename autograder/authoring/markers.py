"""Otter's line markers, which split a code cell into the solution's version and the student's."""

import ast
import difflib
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import yaml

from autograder.model.errors import CourseError

TODO = "  # TODO"

_TRAILING = ("SOLUTION", "SOLUTION NO PROMPT", "SEED", "IGNORE")
_CLOSED_BY = {
    "BEGIN SOLUTION": "END SOLUTION",
    "BEGIN SOLUTION NO PROMPT": "END SOLUTION",
    "BEGIN PROMPT": "END PROMPT",
    "BEGIN IGNORE": "END IGNORE",
    "BEGIN PLUGIN": "END PLUGIN",
    "BEGIN PLUGIN EXPORT": "END PLUGIN",
}
MARKERS = (*_TRAILING, *_CLOSED_BY, *dict.fromkeys(_CLOSED_BY.values()))
_FIRST_WORDS = {
    "BEGIN": "BEGIN SOLUTION",
    "END": "END SOLUTION",
    "HIDDEN": "IGNORE",
    **dict.fromkeys(("SOLUTION", "SOLN", "SOL", "ANSWER"), "SOLUTION"),
}

_NBGRADER_SOLUTION = re.compile(r"\s*###+ ?((?:BEGIN|END) SOLUTION)[ #]*")
_NBGRADER_ONLY = re.compile(r"^\W*(?:(?:BEGIN|END) (?:HIDDEN TESTS|MARK SCHEME)\W*$|(?:HASHED )?AUTOTEST )")
_IMPORT = "`autograder import` turns an nbgrader assignment into a native one."

_BRACKETS = r"\[(?:[^\[\]]|\[[^\[\]]*\])*\]"
_NAME = rf"\*?\w+(?:\.\w+|{_BRACKETS})*"
_TARGET = re.compile(rf"\s*\(?{_NAME}(?:,\s*{_NAME})*,?\)?(?::[^=]+)?\s*=(?!=)")


class Line(NamedTuple):
    text: str
    where: str
    """The file and line, for messages."""

    def error(self, message: str) -> CourseError:
        return CourseError(f"{self.where}: {message}")


def numbered_lines(text: str, file: str) -> list[Line]:
    return [Line(line, f"{file}, line {n}") for n, line in enumerate(re.split(r"\r\n?|\n", text), 1)]


@dataclass
class Versions:
    solution: list[str] = field(default_factory=list)
    student: list[str] = field(default_factory=list)
    hidden: list[Line] = field(default_factory=list)
    """The lines that no student may see."""
    prompted: bool = False


def apply_markers(
    lines: Sequence[Line], read: Callable[[Line], tuple[str, str | None]] | None = None
) -> Versions:
    versions = Versions()
    remaining = ((line, *(read or read_marker)(line)) for line in lines)
    for line, code, marker in remaining:
        if marker is None:
            versions.solution.append(code)
            versions.student.append(code)
        elif marker in _TRAILING:
            _add_line(versions, marker, Line(code, line.where))
        elif marker in _CLOSED_BY:
            _add_block(versions, marker, line, _block(marker, line, remaining))
        else:
            raise line.error(f"`# {marker}` closes a block that was not opened in this cell or file.")
    return versions


def read_marker(line: Line) -> tuple[str, str | None]:
    """The line without its marker, and the marker. A near miss is refused, as it would release an answer."""
    refuse_nbgrader(line)
    if theirs := _NBGRADER_SOLUTION.fullmatch(line.text):
        return "", theirs[1]
    code, hash_sign, comment = line.text.rpartition("#")
    marker = " ".join(comment.split())
    if marker.upper() == "BEGIN IGNORE":
        marker = marker.upper()
    found = bool(hash_sign) and marker in MARKERS and not code.endswith("#")
    for comment in (code if found else line.text).split("#")[1:]:
        if meant := _resembles(comment):
            raise line.error(
                f"`#{comment.rstrip()}` is not a marker as it stands. Did you mean `# {meant}`, at the end "
                f"of the line? Markers: {', '.join(MARKERS)}. If it is a plain comment, reword it."
            )
    return (code.rstrip(), marker) if found else (line.text, None)


def refuse_nbgrader(line: Line) -> None:
    if _NBGRADER_ONLY.search(line.text):
        raise line.error(f"`{line.text.strip()}` is nbgrader's, and would be released here. {_IMPORT}")


def refuse_nbgrader_cell(cell: Mapping[str, Any], lines: Sequence[Line]) -> None:
    """nbgrader hides all of an answer cell that has no markers."""
    theirs = cell.get("metadata", {}).get("nbgrader")
    if (
        isinstance(theirs, Mapping)
        and theirs.get("solution")
        and not any("SOLUTION" in one.text for one in lines)
    ):
        raise lines[0].error(
            f"only nbgrader's metadata marks this cell as an answer, so it would be released. {_IMPORT}"
        )


def _resembles(comment: str) -> str | None:
    """The marker that a comment seems to mean. Capitals make that likelier."""
    words = re.findall(r"[^\W_]+", comment)
    spelt = " ".join(words).upper()
    if words and len(words[0]) > 1 and words[0].isupper():
        near = difflib.get_close_matches(spelt, MARKERS, n=1, cutoff=0.75)
        if near and (near[0] != "SEED" or len(spelt) <= len("SEED")):
            return near[0]
        if words[0] in _FIRST_WORDS or "SOLUTION" in words[:3]:
            return _FIRST_WORDS.get(words[0], "BEGIN SOLUTION")
    elif words:
        # In lower case, "seed" and "ignore" are everyday comments, and so is "resolution".
        alike = [marker for marker in MARKERS if marker not in ("SEED", "IGNORE") and marker[0] == spelt[0]]
        if near := difflib.get_close_matches(spelt, alike, n=1, cutoff=0.85):
            return near[0]
    if re.fullmatch(r"(START|STOP|BEGIN|END) (OF )?(SOLUTION|ANSWER)|SOLUTION (START|BEGIN|END)S?", spelt):
        return "END SOLUTION" if "END" in spelt or "STOP" in spelt else "BEGIN SOLUTION"
    return None


def _indent(text: str) -> str:
    return text[: len(text) - len(text.lstrip())]


def _add_line(versions: Versions, marker: str, line: Line) -> None:
    if marker.startswith("SOLUTION") and not line.text.strip():
        raise line.error(f"`# {marker}` hides only its own line. For a block, use `# BEGIN SOLUTION`.")
    if marker != "IGNORE":
        versions.solution.append(line.text)
    if marker.startswith("SOLUTION"):
        versions.hidden.append(line)
    if marker == "SOLUTION":
        target = _TARGET.match(line.text)
        blank = f"{target[0]} ..." if target else f"{_indent(line.text)}..."
        versions.student.append(blank + ("," if line.text.endswith(",") else "") + TODO)


def _block(opener: str, first: Line, remaining: Iterator[tuple[Line, str, str | None]]) -> list[Line]:
    body: list[Line] = []
    _check_delimiter(first, opener)
    for line, code, marker in remaining:
        if marker == _CLOSED_BY[opener]:
            _check_delimiter(line, marker)
            return body
        if marker is not None and (marker not in _TRAILING or opener == "BEGIN PROMPT"):
            raise line.error(f"`# {marker}` stands inside a `# {opener}` block. Close that one first.")
        if marker != "IGNORE":
            body.append(Line(code, line.where))
    raise first.error(f"`# {opener}` has no `# {_CLOSED_BY[opener]}` in its cell or file.")


def _check_delimiter(line: Line, marker: str) -> None:
    if _NBGRADER_SOLUTION.fullmatch(line.text):
        return
    before = line.text.rpartition("#")[0].strip().removesuffix(";")
    if marker.split()[1] in ("PROMPT", "PLUGIN"):
        if before not in ('"""', "'''"):
            raise line.error(f'`# {marker}` follows a triple quote on a line of its own: `""" # {marker}`.')
    elif before:
        raise line.error(f"`# {marker}` needs a line of its own.")


def _add_block(versions: Versions, opener: str, first: Line, body: list[Line]) -> None:
    texts = [line.text for line in body]
    if opener.startswith("BEGIN SOLUTION"):
        versions.solution += texts
        versions.hidden += body
        if opener == "BEGIN SOLUTION":
            versions.student.append(f"{_indent(first.text)}...{TODO}")
    elif opener == "BEGIN PROMPT":
        versions.student += texts
        versions.prompted = True
    elif opener.startswith("BEGIN PLUGIN"):
        method = "add_plugin_files" if opener.endswith("EXPORT") else "run_plugin"
        versions.student.append(f"{_indent(first.text)}grader.{method}({_plugin_arguments(first, texts)})")


def _plugin_arguments(first: Line, texts: list[str]) -> str:
    try:
        settings = yaml.safe_load("\n".join(texts))
        named = [f"{name}={value}" for name, value in settings.get("kwargs", {}).items()]
        arguments = ", ".join([f'"{settings["plugin"]}"', *map(str, settings.get("args", [])), *named])
        ast.parse(f"call({arguments})")
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, SyntaxError) as error:
        raise first.error(
            "a plugin block holds YAML with `plugin`, and may have `args` and `kwargs`."
        ) from error
    return arguments
