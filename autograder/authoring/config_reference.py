"""Writes docs/configuration.md from the schema: `python -m autograder.authoring.config_reference`."""

import json
from collections.abc import Iterator
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import AwareDatetime, BaseModel
from pydantic.fields import FieldInfo

from autograder.authoring.variants import Variants
from autograder.course.config import Config
from autograder.course.fields import TaskId
from autograder.course.yaml_file import sections_in

_OPENING = """\
# Configuration reference

<!-- Generated from the schema: python -m autograder.authoring.config_reference > docs/configuration.md -->

Every key of `grading_config.yml` and of `solutions/ID/variants.yml`. The
[instructor's guide](instructors.md) shows them in use, and [invariants](invariants.md) says what each
rule means. A list of names or of task ids may be written as a single value. An unknown or repeated key
is an error.
"""
_NOUNS: dict[Any, str] = {
    str: "text",
    int: "whole number",
    float: "number",
    bool: "true or false",
    AwareDatetime: "date and time",
}
_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most"}


def reference() -> str:
    lines = [_OPENING]
    for file, schema in (("grading_config.yml", Config), ("variants.yml", Variants)):
        lines += [f"## {file}\n", *_table(schema)]
        for section in dict.fromkeys(_nested(schema)):
            lines += [f"### {section.__name__}\n", f"{section.__doc__}\n", *_table(section)]
    return "\n".join(lines)


def _nested(schema: type[BaseModel]) -> Iterator[type[BaseModel]]:
    for field in schema.model_fields.values():
        for section in sections_in(field.annotation):
            yield section
            yield from _nested(section)


def _table(schema: type[BaseModel]) -> Iterator[str]:
    yield "| Key | Value | Default | Meaning |\n|---|---|---|---|"
    for name, field in schema.model_fields.items():
        bounds = [
            f"{words} {getattr(rule, bound)}"
            for rule in field.metadata
            for bound, words in _BOUNDS.items()
            if hasattr(rule, bound)
        ]
        value = ", ".join([_kind(field.annotation), *bounds])
        meaning = " ".join((field.description or "").split())
        yield f"| `{field.alias or name}` | {value} | {_default(field)} | {meaning} |"
    yield ""


def _kind(annotation: Any) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if annotation == TaskId:
        return "task id"
    if origin is Annotated:
        return _kind(arguments[0])
    if origin in (Union, UnionType):
        return " or ".join(_kind(argument) for argument in arguments if argument is not NoneType)
    if origin is Literal:
        return " or ".join(f"`{argument}`" for argument in arguments)
    if origin is list:
        return f"list of {_kind(arguments[0])}"
    if origin is tuple:
        return f"[{', '.join(map(_kind, arguments))}]"
    if origin is dict:
        return f"mapping of {_kind(arguments[0])} to {_kind(arguments[1])}"
    return _NOUNS.get(annotation) or f"[{annotation.__name__}](#{annotation.__name__.lower()})"


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if field.default in (None, "", [], {}) or isinstance(field.default, BaseModel):
        return ""
    return f"`{json.dumps(field.default)}`"


if __name__ == "__main__":
    print(reference(), end="")
