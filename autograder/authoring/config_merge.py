"""Adds one config's data files and assignments to another's text, which keeps its comments and layout."""

import textwrap
from pathlib import Path
from typing import Any

import yaml

from autograder.model.errors import CourseError

_SECTIONS = ("data", "assignments")


def merged_config(config: Path, addition: Path) -> bytes:
    try:
        original = config.read_bytes().decode()
    except UnicodeDecodeError as error:
        raise CourseError(f"{config} is not UTF-8 text. Save it as UTF-8.") from error
    added = addition.read_text(encoding="utf-8")
    text = original.replace("\r\n", "\n").removesuffix("\n") + "\n"
    wanted = yaml.safe_load(text)
    try:
        for name, entries in yaml.safe_load(added).items():
            if name in _SECTIONS and entries:
                text = _with_entries(text, name, entries, _block(added, name))
                wanted[name] = (
                    wanted[name] + entries if name == "assignments" else wanted.get(name, {}) | entries
                )
        is_right = yaml.safe_load(text) == wanted
    except yaml.YAMLError:
        is_right = False
    if not is_right:
        raise CourseError(
            f"Nothing was written, as the layout of {config} leaves no safe place to add to it."
        )
    return text.replace("\n", "\r\n" if "\r\n" in original else "\n").encode()


def _with_entries(text: str, name: str, entries: Any, block: str) -> str:
    sections = _sections(text)
    if name not in sections:
        start = sections["assignments"][0].start_mark
        section = f"{name}:\n{textwrap.indent(block, '  ')}\n"
        at = start.index - start.column
        return text[:at] + textwrap.indent(section, " " * start.column) + text[at:]
    node: Any = sections[name][1]
    if node.flow_style:
        inline = yaml.safe_dump(entries, default_flow_style=True, sort_keys=False, width=10**6).strip()[1:-1]
        at = _end(node) if node.value else node.end_mark.index - 1
        return text[:at] + ", " * bool(node.value) + inline + text[at:]
    start, end = _lines(text, node)
    indent = text[start : len(text) - len(text[start:].lstrip(" "))]
    return text[:end] + "\n" * (name == "assignments") + textwrap.indent(block, indent) + text[end:]


def _sections(text: str) -> dict[str, tuple[yaml.Node, yaml.Node]]:
    """The nodes of each top-level key and its value."""
    root: Any = yaml.compose(text)
    return {key.value: (key, value) for key, value in root.value}


def _block(text: str, name: str) -> str:
    start, end = _lines(text, _sections(text)[name][1])
    return textwrap.dedent(text[start:end])


def _lines(text: str, node: yaml.Node) -> tuple[int, int]:
    """Where a block's first line starts, and where its last entry's line ends."""
    return text.rfind("\n", 0, node.start_mark.index) + 1, text.index("\n", _end(node) - 1) + 1


def _end(node: yaml.Node) -> int:
    """The end of the last entry. A block's own end lies past the comments that follow it."""
    last = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    is_block = isinstance(last, yaml.CollectionNode) and not last.flow_style
    return _end(last) if is_block else int(last.end_mark.index)
