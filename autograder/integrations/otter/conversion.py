"""Converts an Otter master notebook to the sections of a native assignment."""

import ast
import doctest
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from textwrap import indent

from nbformat import NotebookNode

from autograder.authoring.markers import Line, read_marker
from autograder.integrations.external.source import DEFAULT_CELL_SECONDS, assignment_id, whole_rubric
from autograder.integrations.importing.cells import answer_cell, code_cell, plain_code, text_cell
from autograder.integrations.importing.conversion import Conversion, ImportedSection, NativeCell, SourceTest
from autograder.integrations.otter.manual import ANSWER_TAG, BOUNDARY, SOLUTION_TAG, model_answers, title_of
from autograder.integrations.otter.master import Master, MasterQuestion, question_of, read_master
from autograder.model.errors import CourseError
from autograder.model.pasted_images import with_attachments

_SEED = re.compile(r"[ \t]*# SEED[ \t]*$", re.M)
_IS_A_CONDITION = re.compile(
    r"(?:isinstance|callable|hasattr|all|any|(?:np|numpy|math)\.\w+)\(|.*\.(all|any)\(\)$"
)


def otter_conversion(path: Path) -> Conversion:
    master = read_master(path)
    settings, guides = master.settings, model_answers(master)
    name = str(settings.name or path.stem)
    files = dict(_files(path.parent, [*settings.files, *settings.student_files]))
    conversion = Conversion(assignment_id(name) or "imported", name, [], files, DEFAULT_CELL_SECONDS)
    questions = {question.name: question for question in master.questions}
    own = (cell for cell in _seeded(master, conversion).cells if question_of(cell) is not None)
    for owner, run in groupby(own, question_of):
        cells = list(run)
        question = questions.pop(owner or "", None)
        section = ImportedSection(owner or "", "", list(_native(cells, question, conversion)))
        section.title = title_of(
            next((c.source for c in section.cells if c.kind == "markdown" and not c.is_work), "")
        )
        if question:
            section.tests = list(_tests(question, settings.tests.ok_format))
            if question.manual and not question.cases:
                _add_rubric(section, question, guides.get(question.name, ""), conversion)
        conversion.sections.append(section)
    for question in questions.values():  # They have tests and no cells.
        tests = list(_tests(question, settings.tests.ok_format))
        before = {other.name for other in master.questions[: master.questions.index(question)]}
        place = max(
            (at + 1 for at, section in enumerate(conversion.sections) if section.name in before), default=0
        )
        conversion.sections.insert(place, ImportedSection(question.name, "", [], tests))
    conversion.notes += _settings_left_out(master)
    return conversion


def _add_rubric(
    section: ImportedSection, question: MasterQuestion, guide: str, conversion: Conversion
) -> None:
    if question.points is None:
        conversion.notes.append(f"The master does not say what {question.name} is worth, so it got 1 point.")
    if points := 1 if question.points is None else question.points:
        section.rubric, section.guide = whole_rubric(points), guide


def _files(folder: Path, names: list[str]) -> Iterator[tuple[str, Path]]:
    for name in names:
        if not (path := (folder / name).resolve()).exists():
            raise CourseError(f"The master lists {name}, and there is no {path}.")
        base = folder.resolve() if path.is_relative_to(folder.resolve()) else path.parent
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if file.is_file() and not {"__pycache__", ".ipynb_checkpoints"} & set(file.parts):
                yield file.relative_to(base).as_posix(), file


def _seeded(master: Master, conversion: Conversion) -> NotebookNode:
    """The tests expect the grader's seeds, and a native assignment has only those that students see."""
    from otter.assign.solutions import overwrite_seed_vars

    notebook, seed = master.solved, master.settings.seed
    if seed.variable:
        notebook = overwrite_seed_vars(notebook, seed.variable, seed.autograder_value)
        conversion.notes.append(f"Students now get the grader's value of `{seed.variable}`.")
    if any(_SEED.search(cell.source) for cell in notebook.cells):
        conversion.notes.append(
            "Students now get the lines marked `# SEED`, as nothing else seeds their cells."
        )
    return notebook


def _native(
    cells: list[NotebookNode], question: MasterQuestion | None, conversion: Conversion
) -> Iterator[NativeCell]:
    made = [_cell(cell, hides_all=False) for cell in cells]
    if question and not any(cell.is_work for cell in made):
        made = [_cell(cell, hides_all=True) for cell in cells]
        if any(cell.is_work for cell in made):
            conversion.notes.append(
                f"{question.name} had no solution markers. Its solution cells are now hidden."
            )
    is_written = question and question.manual and not question.cases
    for cell, native in zip(cells, made, strict=True):
        is_prompt = native.kind == "markdown" and ANSWER_TAG in cell.metadata.get("tags", ())
        if is_prompt and re.search("(?i)your answer", native.source) and len(native.source) < 80:
            continue
        if (
            is_written or native.kind == "code" or not native.is_work
        ):  # Otter leaves out a solution's remarks.
            yield native


def _cell(cell: NotebookNode, hides_all: bool) -> NativeCell:
    from otter.assign.solutions import OTTER_INCLUDE_TAG, replace_solutions

    tags = cell.metadata.get("tags", ())
    if cell.cell_type != "code":
        text = BOUNDARY.sub("", with_attachments(cell, cell.source))
        if SOLUTION_TAG in tags and OTTER_INCLUDE_TAG not in tags:
            return answer_cell(re.sub(r"(?i)^\s*\*\*solution:?\*\*:?", "", text))
        return text_cell(text)
    lines = cell.source.split("\n")
    seeds = [_SEED.sub("", line) for line in lines if _SEED.search(line)]
    lines = [*map(str.strip, seeds), *(line for line in lines if not _SEED.search(line))]
    if hides_all and SOLUTION_TAG in tags:
        lines = [*lines[: len(seeds)], "# BEGIN SOLUTION", *lines[len(seeds) :], "# END SOLUTION"]
    released = replace_solutions(lines, "python")
    return code_cell(map(_with_native_marker, lines), "\n".join(released))


def _with_native_marker(text: str) -> str:
    with suppress(CourseError):
        if read_marker(Line(text, ""))[1]:
            return text
    # Otter takes any comment that starts so for the marker.
    if solution := re.match(r"(.*\S) *# ?SOLUTION", text):
        return f"{plain_code(solution[1])}  # SOLUTION"
    return plain_code(text)


def _tests(question: MasterQuestion, are_doctests: bool) -> Iterator[SourceTest]:
    codes = [(_from_doctest if are_doctests else _from_function)(case.code) for case in question.cases]
    shown = ["" if case.hidden else code for case, code in zip(question.cases, codes, strict=True)]
    if question.all_or_nothing and codes:
        yield SourceTest(
            question.name, question.points or 0, "\n".join(codes), "\n".join(filter(None, shown))
        )
        return
    for number, (case, code, visible) in enumerate(zip(question.cases, codes, shown, strict=True), 1):
        yield SourceTest(f"{question.name} - {number}", case.points, code, visible)


def _from_function(code: str) -> str:
    function = ast.parse(code).body[0]
    assert isinstance(function, ast.FunctionDef)
    takes_all = any(parameter.arg == "env" for parameter in function.args.args)
    return "\n".join([*["env = vars(__import__('__main__'))"] * takes_all, *map(ast.unparse, function.body)])


def _from_doctest(code: str) -> str:
    """Values are compared where Otter compares how they print, which changes with a library's version."""
    return "\n".join(
        _from_example(one.source.strip(), one.want.strip())
        for one in doctest.DocTestParser().get_examples(code)
    )


def _from_example(source: str, output: str) -> str:
    match ast.parse(source).body:
        case [ast.Expr(value)] if not source.startswith("print("):
            is_condition = isinstance(value, ast.Compare | ast.BoolOp | ast.UnaryOp) or _IS_A_CONDITION.match(
                source
            )
            if (
                is_condition
                and output in ("True", "np.True_")
                or isinstance(value, ast.Compare)
                and not output
            ):
                return f"assert {source}"
            number = re.fullmatch(r"np\.(?:float|int)\d+\((.*)\)", output)
            with suppress(SyntaxError, ValueError):
                return f"assert ({source}) == {ast.literal_eval(number[1] if number else output)!r}"
            return f"assert repr({source}).strip() == {output!r}" if output else source
        case _ if output:
            opening = "import contextlib, io\nwith contextlib.redirect_stdout(io.StringIO()) as printed:\n"
            return f"{opening}{indent(source, '    ')}\nassert printed.getvalue().strip() == {output!r}"
    return source


def _settings_left_out(master: Master) -> Iterator[str]:
    settings = master.settings
    if settings.autograder_files:
        yield f"No notebook can read {', '.join(settings.autograder_files)} here. Checks can, with `sealed`."
    if settings.plugins:
        yield "The plugins were left out."
    for key in ("points_possible", "score_threshold", "seed"):
        if getattr(settings.generate, key, None) is not None:
            yield f"`generate.{key}` was left out."
    for question in master.questions:
        if question.manual and question.cases:
            yield f"{question.name} is manual and has tests. Its points go to the tests alone."
