"""Converts an nbgrader source folder to the sections of a native assignment."""

from collections.abc import Iterator
from itertools import groupby

from autograder.course.config import Limits
from autograder.integrations.external.source import whole_rubric
from autograder.integrations.importing.cells import (
    NO_MODEL_ANSWER,
    answer_cell,
    code_cell,
    plain_code,
    text_cell,
)
from autograder.integrations.importing.conversion import Conversion, ImportedSection, NativeCell, SourceTest
from autograder.integrations.nbgrader.folder import NbgraderCell, SourceFolder
from autograder.integrations.nbgrader.source import guide, owners


def nbgrader_conversion(folder: SourceFolder) -> Conversion:
    seconds = max(folder.settings.timeout or 0, Limits().cell_seconds)
    conversion = Conversion(folder.id, folder.path.name, [], dict(folder.files), seconds)
    for notebook in folder.notebooks:
        # The course's header stands once, above the first notebook, and its footer below the last.
        start = 0 if notebook is folder.notebooks[0] else notebook.own.start
        cells = notebook.cells[start : None if notebook is folder.notebooks[-1] else notebook.own.stop]
        for _, run in groupby(zip(cells, owners(cells), strict=True), lambda pair: pair[1][0]):
            conversion.sections.append(_section([cell for cell, _ in run], folder.settings.python_stub))
    if len(folder.notebooks) > 1:
        files = ", ".join(notebook.file for notebook in folder.notebooks)
        conversion.notes.append(f"{files} became one notebook. Check what the text says of them.")
    conversion.notes += [
        f"Students hand in {name} only if it has solution markers. Check that it has."
        for name in folder.settings.students_files.get(folder.path.name, ())
    ]
    return conversion


def _section(cells: list[NbgraderCell], stub: str) -> ImportedSection:
    section = ImportedSection(
        "", "", [made for cell in cells if cell.role != "test" for made in _native(cell, stub)]
    )
    for cell in (cell for cell in cells if cell.task):
        section.name, section.title = cell.task or "", cell.heading
        if cell.role == "test":
            code = cell.text("", "hidden", "solution")
            section.tests.append(
                SourceTest(section.name, cell.points, code, cell.text(""), gives_credit=True)
            )
        elif cell.points:
            section.rubric, section.guide = whole_rubric(cell.points), guide(cell)
    return section


def _native(cell: NbgraderCell, stub: str) -> Iterator[NativeCell]:
    if cell.kind == "markdown":
        for is_answer, run in groupby(
            (line for line in cell.lines if line.region in ("", "solution")), lambda line: bool(line.region)
        ):
            text = "\n".join(line.text for line in run if not line.opens)
            yield answer_cell(text) if is_answer else text_cell(text)
        return
    lines = []
    for region, run in groupby(cell.lines, lambda line: line.region):
        first, *rest = run
        texts = [plain_code(line.text) for line in (first, *rest) if not line.opens]
        if region == "solution":
            indent = first.indent * first.opens
            if " ".join(texts).split() in ([], stub.split()):
                texts = [f"{indent}{NO_MODEL_ANSWER!r}"]
            lines += [f"{indent}# BEGIN SOLUTION", *texts, f"{indent}# END SOLUTION"]
        elif not region:
            lines += texts
    yield code_cell(lines, cell.released)
