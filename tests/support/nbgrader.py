"""nbgrader courses for tests: sources written here, and released by the real nbgrader or as it would."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import nbformat

from autograder.integrations.nbgrader.folder import read_folder
from tests.support.classroom import write_files

KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}


def cell(source, name=None, kind="code", points=None, **flags):
    made = getattr(nbformat.v4, f"new_{kind}_cell")(source)
    if name:
        settings = dict.fromkeys(("grade", "solution", "locked", "task"), False) | flags
        worth = {} if points is None else {"points": points}
        made.metadata.nbgrader = {"schema_version": 3, "grade_id": name, **settings, **worth}
    return made


def text(source):
    return cell(source, kind="markdown")


def locked(name, source):
    return cell(source, name, locked=True)


def solution(name, source):
    return cell(source, name, solution=True)


def graded(name, points, source):
    return cell(source, name, points=points, grade=True, locked=True)


def manual(name, points, source, kind="markdown"):
    return cell(source, name, kind, points, grade=True, solution=True)


def task(name, points, source):
    return cell(source, name, "markdown", points, task=True, locked=True)


def marked(code, indent=""):
    return f"{indent}### BEGIN SOLUTION\n{indent}{code}\n{indent}### END SOLUTION"


def hidden(code):
    return f"### BEGIN HIDDEN TESTS\n{code}\n### END HIDDEN TESTS"


def written(cells):
    return nbformat.writes(nbformat.v4.new_notebook(cells=list(cells), metadata=KERNEL))


def make_source(root, files, name="ps1", config=""):
    """`files` holds a list of cells for each notebook, and the text of any other file."""
    contents = {path: written(one) if isinstance(one, list) else one for path, one in files.items()}
    write_files(root, {"nbgrader_config.py": f"c = get_config()\n{config}\n"})
    return write_files(root / "source" / name, contents)


def nbgrader(root, *arguments):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    with tempfile.TemporaryDirectory() as sockets:
        # Over TCP, two kernels that start together can pick the same port.
        ipc = ["--KernelManager.transport=ipc", f"--KernelManager.ip={sockets}/kernel"]
        command = [sys.executable, "-m", "nbgrader", *arguments, *ipc]
        done = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def automatic_scores(root, name="ps1"):
    """nbgrader's, by student and cell. None where it gives none."""
    from nbgrader.api import Gradebook

    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as book:
        return {
            one.student_id: {g.name: g.auto_score for notebook in one.notebooks for g in notebook.grades}
            for one in book.assignment_submissions(name)
        }


def handout(source, file):
    """The released cells, with no run of nbgrader."""
    (notebook,) = (notebook for notebook in read_folder(source).notebooks if notebook.file == file)
    cells = nbformat.read(source / file, 4).cells
    for released, read in zip(cells, notebook.cells, strict=True):
        released.source = read.released
    return cells


def named(cells, name):
    return next(one for one in cells if one.metadata.get("nbgrader", {}).get("grade_id") == name)


def filled(cells, **answers):
    """A copy of the cells, with these sources by id."""
    cells = nbformat.from_dict(cells)
    for name, answer in answers.items():
        named(cells, name).source = answer
    return cells


def stripped(cells):
    return [cell(one.source, kind=one.cell_type) for one in cells]


BASICS = [
    text("# Sums and squares\n\nFill in each place that asks for your code, and run all of the cells."),
    locked("setup", "import numpy as np\nfrom helpers import scale\nLIMIT = 10"),
    text("## Squares\n\nWrite `squares(n)`, which refuses a number below 1."),
    solution(
        "squares",
        "def squares(n):\n"
        + marked(
            "if n < 1:\n        raise ValueError(n)\n    return [i * i for i in range(1, n + 1)]", "    "
        ),
    ),
    graded("small", 2, "assert squares(2) == [1, 4]\n" + hidden("assert squares(7)[-1] == 49, 'SECRET 49'")),
    graded(
        "refuses", 1, "try:\n    squares(0)\nexcept ValueError:\n    pass\nelse:\n    raise AssertionError"
    ),
    text("## Total\n\nAdd up the numbers in `data/n.txt`, and scale the sum."),
    solution("total", "total = scale(np.loadtxt('data/n.txt').sum())"),
    graded(
        "shares",
        3,
        "score = 0\n"
        + hidden("print('SECRET')\nscore += total > 0\nscore += 2 * (total == 6 * LIMIT)\nfloat(score)"),
    ),
    text("## Why\n\nSay why the squares grow faster than the numbers."),
    manual("why", 2, marked("SECRET: each step adds more than the last.")),
]
MORE = [
    text("# Means\n\nWrite `mean(values)` with no help from a library."),
    solution("mean", "def mean(values):\n" + marked("return sum(values) / len(values)", "    ")),
    graded("averages", 1.5, hidden("assert mean([2, 4, 9]) == 5")),
    text("Use it on numbers of your own choice."),
    manual("uses", 1, "", "code"),
    task("tidy", 1, "Keep your code easy to read.\nBEGIN MARK SCHEME\nSECRET scheme\nEND MARK SCHEME"),
]
COURSE = {
    "basics.ipynb": BASICS,
    "more.ipynb": MORE,
    "helpers.py": "def scale(x):\n    return 10 * x\n",
    "data/n.txt": "1\n2\n3\n",
}
SQUARES = (
    "def squares(n):\n    if n < 1:\n        raise ValueError\n    return [k**2 for k in range(1, n + 1)]"
)
RIGHT = {
    "squares": SQUARES,
    "total": "total = scale(sum(map(int, open('data/n.txt'))))",
    "why": "The gaps widen.",
}
RIGHT_MORE = {"mean": "def mean(values):\n    return sum(values) / len(values)", "uses": "mean([3, 5])"}
FULL_MARKS = {"small": 2, "refuses": 1, "shares": 3, "averages": 1.5}
