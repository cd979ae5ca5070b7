"""Reads the settings that bear on grading from `nbgrader_config.py`, which is never run."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_config_path
from pydantic import BaseModel, Field, ValidationError, field_validator

from autograder.model.errors import CourseError

FILE_NAME = "nbgrader_config.py"
_MAX_BYTES = 1 << 20


def _setting(default: Any, key: str, **limits: Any) -> Any:
    return Field(default=default, validation_alias=key, **limits)


class NbgraderSettings(BaseModel):
    """The defaults are nbgrader's, and so is the spelling of `delimeter`."""

    begin_solution: str = _setting("BEGIN SOLUTION", "ClearSolutions.begin_solution_delimeter", min_length=1)
    end_solution: str = _setting("END SOLUTION", "ClearSolutions.end_solution_delimeter", min_length=1)
    begin_hidden: str = _setting("BEGIN HIDDEN TESTS", "ClearHiddenTests.begin_test_delimeter", min_length=1)
    end_hidden: str = _setting("END HIDDEN TESTS", "ClearHiddenTests.end_test_delimeter", min_length=1)
    begin_scheme: str = _setting(
        "BEGIN MARK SCHEME", "ClearMarkScheme.begin_mark_scheme_delimeter", min_length=1
    )
    end_scheme: str = _setting("END MARK SCHEME", "ClearMarkScheme.end_mark_scheme_delimeter", min_length=1)
    autotest: str = _setting("AUTOTEST", "InstantiateTests.autotest_delimiter", min_length=1)
    code_stub: dict[str, str] | str = _setting(
        {"python": "# YOUR CODE HERE\nraise NotImplementedError()"}, "ClearSolutions.code_stub"
    )
    text_stub: str = _setting("YOUR ANSWER HERE", "ClearSolutions.text_stub")
    header: str = _setting("", "IncludeHeaderFooter.header")
    footer: str = _setting("", "IncludeHeaderFooter.footer")
    timeout: float | None = _setting(30, "Execute.timeout", allow_inf_nan=False)
    ignore: list[str] = _setting(
        [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"], "CourseDirectory.ignore"
    )
    students_files: dict[str, list[str]] = _setting({}, "Autograde.exclude_overwriting")
    stderr_pattern: str = _setting("", "IgnorePattern.pattern")
    ignores_stderr: bool = _setting(False, "IgnorePattern.enabled")

    @field_validator("stderr_pattern")
    @classmethod
    def _is_a_pattern(cls, pattern: str) -> str:
        try:
            return re.compile(pattern).pattern
        except re.error as error:
            raise ValueError(str(error)) from error

    @property
    def python_stub(self) -> str:
        return self.code_stub if isinstance(self.code_stub, str) else self.code_stub.get("python", "")


_DEFAULTS = {str(field.validation_alias): field.default for field in NbgraderSettings.model_fields.values()}
_INHERITED = {"ExecutePreprocessor.timeout": "Execute.timeout"}
_KEYS = {*_DEFAULTS, *_INHERITED}


def course_root(folder: Path) -> Path:
    """Of a source folder: where the config lies, or else where it would."""
    above = folder.parents[:3]
    return next((root for root in above if (root / FILE_NAME).is_file()), above[:2][-1])


def config_files(root: Path) -> list[Path]:
    """Where nbgrader looks. A later one overrules an earlier."""
    folders = [*map(Path, reversed(jupyter_config_path())), root]
    return [path for folder in folders if (path := folder / FILE_NAME).is_file()]


def read_settings(root: Path) -> NbgraderSettings:
    values: dict[str, Any] = {}
    settings = NbgraderSettings()
    for path in config_files(root):
        _Reader(path, values).read()
        inherited = {key: values[parent] for parent, key in _INHERITED.items() if parent in values}
        try:
            settings = NbgraderSettings.model_validate(inherited | values)
        except ValidationError as error:
            fault = error.errors()[0]
            raise CourseError(f"{path}: c.{fault['loc'][0]}: {fault['msg']}.") from error
    return settings


class _Reader:
    """A setting that matters and cannot be read is refused: a missed delimiter would show hidden tests."""

    def __init__(self, path: Path, values: dict[str, Any]) -> None:
        self._path, self._values = path, values
        self._names: dict[str, Any] = {}

    def read(self) -> None:
        try:
            if self._path.stat().st_size > _MAX_BYTES:
                raise CourseError(f"{self._path} is larger than 1 MB.")
            module = ast.parse(self._path.read_bytes(), FILE_NAME)
        except (OSError, SyntaxError, ValueError, RecursionError, MemoryError) as error:
            raise CourseError(f"{self._path} cannot be read as Python: {error}") from error
        for statement in module.body:
            try:
                self._apply(statement)
            except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
                for node in ast.walk(statement):
                    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                        self._names.pop(node.id, None)
                if key := next(_keys_in(statement), None):
                    raise CourseError(
                        f"{self._path}, line {statement.lineno}: this file is read and never run, so write "
                        f"the setting as a plain value, outside any block: c.{key} = ..."
                    ) from error

    def _apply(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Assign(targets, value) if all(isinstance(t, ast.Name) or _key(t) for t in targets):
                for target in targets:
                    if isinstance(target, ast.Name):
                        self._names[target.id] = self._value(value)
                    elif _key(target) in _KEYS:
                        self._values[_key(target)] = self._value(value)
            case ast.Assign([ast.Subscript(target, index)], value):
                self._change(target, lambda old: old | {self._value(index): self._value(value)})
            case ast.AugAssign(target, ast.Add(), value):
                self._change(target, lambda old: old + self._value(value))
            case ast.Expr(ast.Call(ast.Attribute(target, "append"), [value])):
                self._change(target, lambda old: [*old, self._value(value)])
            case ast.Expr(ast.Call(ast.Attribute(target, "extend"), [value])):
                self._change(target, lambda old: [*old, *self._value(value)])
            case ast.Expr(ast.Call(ast.Attribute(target, "update"), [value])):
                self._change(target, lambda old: old | self._value(value))
            case _:
                raise ValueError("not a plain setting")

    def _change(self, target: ast.expr, change: Any) -> None:
        if isinstance(target, ast.Name):
            self._names[target.id] = change(self._names.pop(target.id))
        else:
            key = _key(target)
            self._values[key] = change(self._values.get(key, _DEFAULTS[key]))

    def _value(self, node: ast.expr) -> Any:
        match node:
            case ast.Name(name):
                return self._names[name]
            case ast.Call(ast.Name("dict"), [], keywords):
                return {keyword.arg: self._value(keyword.value) for keyword in keywords}
            case ast.Dict(keys, values):
                return {k and self._value(k): self._value(v) for k, v in zip(keys, values, strict=True)}
            case ast.Call(ast.Attribute(ast.Attribute(attr="path"), "join"), parts, []):
                return "/".join(map(self._value, parts))
            case ast.BinOp(left, ast.Add(), right):
                return self._value(left) + self._value(right)
            case ast.BinOp(left, ast.Mult(), right):
                return float(self._value(left)) * float(self._value(right))
        return ast.literal_eval(node)


def _key(node: ast.AST) -> str:
    match node:
        case ast.Attribute(ast.Attribute(_, section), name):
            return f"{section}.{name}"
    return ""


def _keys_in(statement: ast.stmt) -> Iterator[str]:
    return (key for node in ast.walk(statement) if (key := _key(node)) in _KEYS)
