"""Writes classes of correct submissions, no two of which share a code cell's text."""

import re
from pathlib import Path
from typing import Literal

import nbformat

from autograder.authoring.solution import worked_notebook
from autograder.authoring.variants import Variants, apply
from autograder.course.config import ANSWER_PLACEHOLDER
from autograder.course.loader import Course
from autograder.course.yaml_file import read_yaml

Kind = Literal["alike", "own-seeds", "styles"]
"""With `own-seeds`, each student seeds the models differently, and keeps the handout's splits."""

STYLES = read_yaml(Path(__file__).with_name("styles.yml"), Variants, lambda _: ()).alternatives
_MODEL_SEED = re.compile(r"((?:Regressor|Classifier|PCA)\([^()]*random_state=)\d+")


def write_class(
    course: Course, lab: str, folder: Path, students: int, kind: Kind = "alike", more_cells: int = 0
) -> list[Path]:
    """Each of the `more_cells` cells at the end does a sum and prints it."""
    assignment = course.assignment(lab)
    worked = worked_notebook(course, assignment, [task.id for task in assignment.tasks if not task.written])
    worked.cells += [nbformat.v4.new_code_cell(f"print(sum(range({count})))") for count in range(more_cells)]
    folder.mkdir(parents=True)
    paths = [folder / f"student-{number:04}.ipynb" for number in range(students)]
    for number, path in enumerate(paths):
        styled = apply(STYLES[number % len(STYLES)], worked)[0] if kind == "styles" else worked
        notebook = nbformat.from_dict(styled)
        for place, cell in enumerate(notebook.cells):
            if cell.cell_type != "code":
                cell.source = cell.source.replace(ANSWER_PLACEHOLDER, f"This is the answer of {path.stem}.")
                continue
            first, _, rest = (
                cell.source.partition("\n") if cell.source.startswith("#") else ("", "", cell.source)
            )
            cell.source = f"{first}\nstep_{number}_{place} = {number}\n{rest}"
            if kind == "own-seeds":
                cell.source = _MODEL_SEED.sub(rf"\g<1>{1000 + number}", cell.source)
        nbformat.write(notebook, path)
    return paths
