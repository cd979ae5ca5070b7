"""Writes classes of correct submissions, no two of which share a code cell's text."""

import re
from pathlib import Path

import nbformat

from autograder.authoring.solution import worked_notebook
from autograder.course.config import ANSWER_PLACEHOLDER
from autograder.course.loader import Course

_MODEL_SEED = re.compile(r"((?:Regressor|Classifier|PCA)\([^()]*random_state=)\d+")


def write_class(course: Course, lab: str, folder: Path, students: int, own_seeds: bool = False) -> list[Path]:
    """With `own_seeds`, each student seeds the models differently, and keeps the handout's splits."""
    assignment = course.assignment(lab)
    worked = worked_notebook(course, assignment, [task.id for task in assignment.tasks if not task.written])
    folder.mkdir(parents=True)
    paths = [folder / f"student-{number:04}.ipynb" for number in range(students)]
    for number, path in enumerate(paths):
        notebook = nbformat.from_dict(worked)
        for place, cell in enumerate(notebook.cells):
            if cell.cell_type != "code":
                cell.source = cell.source.replace(ANSWER_PLACEHOLDER, f"This is the answer of {path.stem}.")
                continue
            first, _, rest = (
                cell.source.partition("\n") if cell.source.startswith("#") else ("", "", cell.source)
            )
            cell.source = f"{first}\nstep_{number}_{place} = {number}\n{rest}"
            if own_seeds:
                cell.source = _MODEL_SEED.sub(rf"\g<1>{1000 + number}", cell.source)
        nbformat.write(notebook, path)
    return paths
