"""Fits a message that was written for the command line to a page."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

_OPTION = r"(?:(?<![\w-])--[a-z]|`autograder )"
_ASIDE = re.compile(rf" \([^()]*{_OPTION}[^()]*\)")
_SENTENCE_END = re.compile(r"(?<=[.?])(?= [A-Z`])|(?=\n)")
_FOLDERS = re.compile(r"(?<![\w/:.<])(?:/[^\s/]+)+/(?=[^\s/])")


def for_page(message: str, roots: Sequence[Path]) -> str:
    """Without advice on commands and their options, and with each path cut to what lies under `roots`."""
    first, *rest = _SENTENCE_END.split(_ASIDE.sub("", message))
    text = first + "".join(sentence for sentence in rest if not re.search(_OPTION, sentence))
    for root in sorted(roots, key=lambda root: -len(root.parts)):
        text = text.replace(f"{root}{os.sep}", "").replace(str(root), root.name)
    return _FOLDERS.sub("", text)
