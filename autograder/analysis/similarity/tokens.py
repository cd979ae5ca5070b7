"""Cuts a submission into tokens that stay the same when it is renamed, reformatted or given other numbers.

Python's own tokenizer stops at the first magic or unclosed bracket, which students' cells are full of.
"""

import builtins
import keyword
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_IMPORT = r"^[ \t]*+(?:from [\w. ]+? )?import\b[ \t]*+(?:\([^()]*+\)|[^\n#;]*+)"
_CODE = re.compile(
    rf"(?P<imports>{_IMPORT})"
    r"""|(?P<prose>\#[^\n]*|[rRfFuU]{0,2}(?P<quotes>"{3}|'{3}).*?(?:(?P=quotes)|\Z))"""
    r"""|[rRfFbBuU]{0,2}(?P<string>"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?)"""
    r"|(?P<variable>self\.\w+)|(?P<name>[^\W\d]\w*)"
    r"|\.?\w+"  # an attribute or a number
    r"|[^\s,:;)\]}\\]",  # A formatter adds and removes the symbols that are left out.
    re.MULTILINE | re.DOTALL,
)
_FIELD = re.compile(r"\{[^{}]*\}")
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
"""Japanese and Chinese characters, each of which is taken as a word."""
_WORD = re.compile(rf"(?P<number>\d[\d.,]*\b)|[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_PYTHON = {*keyword.kwlist, *dir(builtins)}
_VARIABLE = "variable"


class Passage(NamedTuple):
    """A cell or a file."""

    label: str
    text: str
    is_code: bool


class Token(NamedTuple):
    value: str
    passage: int
    start: int
    end: int


class Tokens(NamedTuple):
    code: list[Token]
    prose: list[Token]
    """The words of Markdown, comments and docstrings."""


def tokens_of(passages: Sequence[Passage]) -> Tokens:
    code = "\n".join(passage.text for passage in passages if passage.is_code)
    imported = re.findall(r"\w+", " ".join(re.findall(_IMPORT, code, re.MULTILINE)))
    fixed_names, found = _PYTHON.union(imported), Tokens([], [])
    for place, passage in enumerate(passages):
        if not passage.is_code:
            found.prose.extend(_words(passage.text, place, 0, len(passage.text)))
            continue
        for match in _CODE.finditer(passage.text):
            if match.lastgroup == "prose":
                found.prose.extend(_words(passage.text, place, *match.span()))
            elif match.lastgroup != "imports":
                found.code.append(Token(_value(match, fixed_names), place, *match.span()))
    return found


def _value(match: re.Match[str], fixed_names: set[str]) -> str:
    if match.lastgroup == "string":
        return '"' + _FIELD.sub("{}", match["string"].strip("\"'"))
    renameable = match.lastgroup == "variable" or (match.lastgroup == "name" and match[0] not in fixed_names)
    return _VARIABLE if renameable else match[0]


def _words(text: str, passage: int, start: int, end: int) -> Iterator[Token]:
    for word in _WORD.finditer(text, start, end):
        yield Token("0" if word.lastgroup else word[0].casefold(), passage, *word.span())
