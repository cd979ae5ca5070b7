"""Writes a conversion as a course of one assignment."""

import ast
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
import yaml

from autograder.course.config import RubricItem
from autograder.course.loader import CONFIG_NAME
from autograder.course.sealed import SOURCES
from autograder.integrations.external.handout import fenced
from autograder.integrations.importing.cells import NO_MODEL_ANSWER, answer_cell
from autograder.integrations.importing.checks import graded_check, public_check
from autograder.integrations.importing.conversion import Conversion, ImportedSection, NativeCell, SourceTest
from autograder.integrations.importing.names import NameOrigins, Uses, parsed
from autograder.integrations.importing.statements import statements_of
from autograder.model.errors import CourseError

_GRADED = '"""Graded checks. A student sees only the docstring, and the message of a failed assert."""'
_PUBLIC = '"""Released to students. These checks guide, and carry no points."""'


@dataclass
class WrittenChecks:
    public: dict[str, list[SourceTest]] = field(default_factory=dict)
    """The tests that became public checks, by task."""
    in_sandbox: list[str] = field(default_factory=list)
    """The names of the tests that compare in the student's process."""


def write_course(conversion: Conversion, root: Path) -> WrittenChecks:
    """A test that cannot be written gets its `obstacle`."""
    if taken := [name for name in conversion.files if name.lower() in SOURCES]:
        raise CourseError(
            f"A native assignment has a {taken[0]} of its own. Rename {conversion.files[taken[0]]}."
        )
    (folder := root / "solutions" / conversion.id).mkdir(parents=True, exist_ok=True)
    for name, path in conversion.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / name)
    cells = [*conversion.setup, *(cell for section in conversion.sections for cell in section.cells)]
    names = NameOrigins(cells, (test.code for section in conversion.sections for test in section.tests))
    written = _write_checks(conversion, names, folder)
    notebook = nbformat.v4.new_notebook()
    for position, cell in enumerate(_cells(conversion, names), 1):
        notebook.cells.append(
            getattr(nbformat.v4, f"new_{cell.kind}_cell")(cell.source, id=f"cell-{position}")
        )
    notebook.metadata.kernelspec = {"display_name": "Python 3", "language": "python", "name": "python3"}
    nbformat.write(notebook, folder / "solution.ipynb")
    entry = {
        "id": conversion.id,
        "title": conversion.title,
        **({"release": list(conversion.files)} if conversion.files else {}),
        "limits": {"cell_seconds": conversion.cell_seconds},
        "tasks": [_task(number, section) for number, section in enumerate(conversion.sections, 1)],
    }
    config = {"course": "My course", "assignments": [entry]}
    (root / CONFIG_NAME).write_text(yaml.safe_dump(config, sort_keys=False, allow_unicode=True), "utf-8")
    return written


def _write_checks(conversion: Conversion, names: NameOrigins, folder: Path) -> WrittenChecks:
    written, graded, public, imports, earlier = WrittenChecks(), [], [], set[str](), list[SourceTest]()
    for number, section in enumerate(conversion.sections, 1):
        for test in section.tests:
            name = f"test_{len(earlier) + 1}_{re.sub(r'[^a-z0-9]+', '_', test.name.lower()).strip('_')}"
            if test in section.checked:
                statements = statements_of(test.code, [other.code for other in earlier], names)
                check = graded_check(name, number, test, statements, names) if statements else None
                if check and _compiles(check.text):
                    graded.append(check.text)
                    imports.update(check.imports)
                    written.in_sandbox += [test.name] * (
                        check.compares_in_sandbox and test.code != test.visible
                    )
                else:
                    test.obstacle = "it holds no statements that can run inside a function"
            if test.points and test not in section.checked:
                lines = [f"Not carried over: {test.name}, of task {number}.", *test.code.splitlines()]
                graded.append("".join(f"# {line}".rstrip() + "\n" for line in lines))
            statements = statements_of(test.visible, [other.visible for other in earlier], names)
            if _tests_something(statements) and _compiles(
                text := public_check(name, number, test, statements, names)
            ):
                public.append(text)
                written.public.setdefault(str(number), []).append(test)
            earlier.append(test)
    used = [helper for helper in ("ask", "credit") if any(f"{helper}(" in text for text in graded)]
    opening = [
        _GRADED,
        "\n".join(sorted(imports)),
        f"from autograder.checks import {', '.join([*used, 'graded'])}\n",
    ]
    (folder / "checks.py").write_text("\n\n".join(filter(None, [*opening, *graded])), "utf-8")
    public[:0] = [_PUBLIC, "from autograder.checks import public\n"]
    (folder / "public_checks.py").write_text("\n\n".join(public), "utf-8")
    return written


def _tests_something(statements: list[ast.stmt]) -> bool:
    return any(
        re.search(r"(?i)assert|\braise", ast.unparse(ast.fix_missing_locations(s))) for s in statements
    )


def _compiles(source: str) -> bool:
    try:
        compile(source, "checks.py", "exec")
    except (SyntaxError, ValueError):
        return False
    return True


def _cells(conversion: Conversion, names: NameOrigins) -> Iterator[NativeCell]:
    yield from conversion.setup
    for number, section in enumerate(conversion.sections, 1):
        yield NativeCell("markdown", f"## Task {number}")
        yield from (cell for cell in section.cells if cell.source.strip())
        if not any(cell.is_work for cell in section.cells):
            yield answer_cell(NO_MODEL_ANSWER)
        # Later cells may use what a visible test imported or assigned.
        visible = [statement for test in section.tests for statement in parsed(test.visible)]
        wanted = [name for name in names.notebook.free if name in Uses(visible).bound]
        kept = [*names.imports(wanted), *map(ast.unparse, names.definitions(wanted, visible))]
        if kept:
            yield NativeCell("code", "\n".join(kept))


def _task(number: int, section: ImportedSection) -> dict[str, Any]:
    task = {"id": number, "title": section.title or section.name, "points": section.points}
    if section.checked:
        return task
    tests = [test for test in section.tests if test.points]
    rubric = [*section.rubric, *(RubricItem(text=f"Passes {t.name}", points=t.points) for t in tests)]
    guide = "\n\n".join(filter(None, [section.guide, *(f"{t.name}:\n\n{fenced(t.code)}" for t in tests)]))
    is_text = any(cell.is_work for cell in section.cells) and not section.has_code_work
    written = {"rubric": [item.model_dump() for item in rubric], "saved_output": not is_text, "guide": guide}
    return task | {"written": {key: value for key, value in written.items() if value}}
