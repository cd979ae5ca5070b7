"""Reads a YAML file into its schema. Every error names the line, the key and what is allowed."""

import difflib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError

from autograder.model.errors import CourseError

Model = TypeVar("Model", bound=BaseModel)
Key = tuple[str | int, ...]
Problem = tuple[Key, str]

MAX_BYTES = 2**20

_PLAIN_WORDS = {
    "missing": "is required.",
    "model_type": "should be a mapping of `key: value` lines.",
    "dict_type": "should be a mapping of `key: value` lines.",
    "string_type": "should be text. Put it in quotes.",
    "timezone_aware": "needs a time zone offset, as in 2027-03-01T23:59:00-05:00.",
}


class _Loader(yaml.SafeLoader):
    """Leaves dates as text, so that the schema reports a wrong one with its key."""

    def __init__(self, path: Path) -> None:
        super().__init__(path.read_bytes())
        self.name = str(path)

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """YAML loaders keep the last of two equal keys, which would drop a setting without a word."""
        node, lines = super().compose_mapping_node(anchor), dict[str, int]()
        for key, _ in node.value:
            name, line = str(key.value), key.start_mark.line + 1
            if name in lines:
                raise CourseError(f"{self.name}, line {line}: `{name}` is already set on line {lines[name]}.")
            lines[name] = line
        return node


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda loader, node: node.value)


def choices(given: str, allowed: Iterable[str]) -> str:
    """The end of a message about a wrong name: the nearest spelling, and all the right ones."""
    by_lower_case = {name.lower(): name for name in allowed}
    near = difflib.get_close_matches(given.lower(), by_lower_case, n=1)
    hint = f"Did you mean `{by_lower_case[near[0]]}`? " if near else ""
    return f"{hint}Allowed: {', '.join(by_lower_case.values()) or 'nothing yet'}."


def read_yaml(path: Path, schema: type[Model], audit: Callable[[Model], Iterable[Problem]]) -> Model:
    """`audit` finds what the schema cannot, such as a reference to something undeclared."""
    root, data = _parse(path)
    try:
        value = schema.model_validate(data)
    except ValidationError as error:
        problems = [_explain(schema, detail) for detail in error.errors()]
    else:
        problems = list(audit(value))
        if not problems:
            return value
    located = sorted((*_locate(root, key), message) for key, message in problems)
    raise CourseError("\n".join(f"{path}, line {line}: {key}: {message}" for line, key, message in located))


def _parse(path: Path) -> tuple[yaml.Node, Any]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise CourseError(f"{path} is larger than 1 MB.")
        loader = _Loader(path)
        root = loader.get_single_node()
        if root is None:
            raise CourseError(f"{path} is empty.")
        return root, loader.construct_document(root)
    except yaml.MarkedYAMLError as error:
        where = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise CourseError(
            f"{path}{where}: this is not valid YAML ({error.problem}). "
            "Indent with spaces, and put text that holds a colon in quotes."
        ) from error
    except yaml.YAMLError as error:
        raise CourseError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (OSError, ValueError, RecursionError) as error:
        raise CourseError(f"{path} cannot be read: {error}") from error


def _explain(schema: type[BaseModel], detail: Mapping[str, Any]) -> Problem:
    key, kind = detail["loc"], detail["type"]
    if kind == "extra_forbidden":
        for part in key[:-1]:
            if field := schema.model_fields.get(part):
                schema = next(sections_in(field.annotation), schema)
        allowed = [field.alias or name for name, field in schema.model_fields.items()]
        return key, f"is not a known key. {choices(key[-1], allowed)}"
    if kind in _PLAIN_WORDS:
        return key, _PLAIN_WORDS[kind]
    wanted = detail["msg"].removeprefix("Input ").removeprefix("String ")
    return key, f"{wanted}. Found: {detail['input']!r:.80}."


def sections_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from sections_in(argument)


def _locate(node: yaml.Node, key: Key) -> tuple[int, str]:
    """The key's line, or its nearest parent's, and its path with list items called by their id or name."""
    line, path = node.start_mark.line, ""
    for part in key:
        if isinstance(node, yaml.SequenceNode) and isinstance(part, int) and part < len(node.value):
            node = node.value[part]
            line = node.start_mark.line
            named = _entry(node, "id") or _entry(node, "name")
            path += f"[{named[1].value if named else part + 1}]"
        elif entry := _entry(node, str(part)):
            line, node = entry[0].start_mark.line, entry[1]
            path += f".{part}"
        elif not isinstance(node, yaml.ScalarNode):
            path += f".{part}"
    return line + 1, path.removeprefix(".") or "the file"


def _entry(node: yaml.Node, name: str) -> tuple[yaml.Node, yaml.Node] | None:
    entries = node.value if isinstance(node, yaml.MappingNode) else []
    return next(((key, value) for key, value in entries if key.value == name), None)
