"""Joins and splits a conversion's sections until each can be a native task, with work and points."""

from autograder.integrations.importing.conversion import Conversion, ImportedSection, NativeCell
from autograder.model.errors import CourseError


def make_tasks(conversion: Conversion) -> None:
    sections: list[ImportedSection] = []
    for section in conversion.sections:
        if section.tests and not section.has_code_work:
            _move_tests(section, sections, conversion)
        sections.append(section)
    tasks: list[ImportedSection] = []
    waiting = ImportedSection("", "", [])
    for section in sections:
        section.cells[:0], section.tests[:0] = waiting.cells, waiting.tests
        waiting = ImportedSection("", "", []) if section.points else section
        tasks += [section] * bool(section.points)
    if not tasks:
        raise CourseError(
            f"{conversion.title} has no work for students that carries points, so it makes no task."
        )
    tasks[-1].cells += waiting.cells
    tasks[-1].tests += waiting.tests
    start = _prompt_of(tasks[0].cells)
    conversion.setup, tasks[0].cells = tasks[0].cells[:start], tasks[0].cells[start:]
    conversion.sections = tasks


def _move_tests(section: ImportedSection, earlier: list[ImportedSection], conversion: Conversion) -> None:
    """Tests with no work of their own are of the last code that students wrote."""
    tests, section.tests = section.tests, []
    owner = next((other for other in reversed(earlier) if other.has_code_work), None)
    if owner is None:
        conversion.notes += [
            f"{test.name} ({test.points:g} points) was left out, as no student's code stands above it."
            for test in tests
            if test.points
        ]
        return
    work = [position for position, cell in enumerate(owner.cells) if cell.is_work]
    code_ends = 1 + max(position for position in work if owner.cells[position].kind == "code")
    if owner.rubric and work[-1] >= code_ends:  # The marker reads the text below the code.
        earlier.insert(
            earlier.index(owner), ImportedSection(section.name, owner.title, owner.cells[:code_ends])
        )
        del owner.cells[:code_ends]
        owner = earlier[earlier.index(owner) - 1]
    if owner is earlier[-1] and not section.rubric:  # The tests may need the cells between.
        owner.cells += section.cells
        section.cells = []
    owner.tests += tests


def _prompt_of(cells: list[NativeCell]) -> int:
    """The place of the last text above the first work."""
    first = next((position for position, cell in enumerate(cells) if cell.is_work), 0)
    return max((at for at, cell in enumerate(cells[:first]) if cell.kind == "markdown"), default=first)
