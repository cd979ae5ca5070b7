"""The same scores as the real `nbgrader autograde`, on assignments that the real nbgrader released."""

import shutil

import nbformat
import pytest

from autograder.integrations.nbgrader.folder import read_folder
from tests.support import nbgrader as nb
from tests.support.classroom import cli, write_files
from tests.support.otter import scores_of

pytestmark = pytest.mark.slow
HEADER = "Before you hand this in, restart the kernel and run all of the cells from the top, one by one."


def release(root, files, config=""):
    source = nb.make_source(root, files, config=config)
    nb.nbgrader(root, "generate_assignment", "ps1")
    return {
        n.file: nbformat.read(root / "release/ps1" / n.file, 4).cells for n in read_folder(source).notebooks
    }


def both(root, students, refused=()):
    """nbgrader's scores and ours, which are equal wherever it gives one. It would stop at those `refused`."""
    for student, files in students.items():
        contents = {name: nb.written(one) if isinstance(one, list) else one for name, one in files.items()}
        write_files(root / "submitted" / student / "ps1", contents)
    cli("grade", root / "source/ps1", root / "submitted", "--out", root / "out")
    for student in refused:
        shutil.rmtree(root / "submitted" / student)
    nb.nbgrader(root, "autograde", "ps1")
    theirs = nb.automatic_scores(root)
    ours = {student: scores_of(root / "out", student) for student in students}
    for student in students.keys() - set(refused):
        assert ours[student].keys() == theirs[student].keys()
        given = {name: score for name, score in theirs[student].items() if score is not None}
        assert {name: ours[student][name] for name in given} == given, student
    return theirs, ours


def test_right_partial_blank_and_damaged_notebooks(tmp_path):
    released = release(tmp_path, nb.COURSE)
    for notebook in read_folder(tmp_path / "source/ps1").notebooks:
        assert [c.released for c in notebook.cells] == [c.source for c in released[notebook.file]]
    basics, more = released["basics.ipynb"], nb.filled(released["more.ipynb"], **nb.RIGHT_MORE)
    right = nb.filled(basics, **nb.RIGHT)
    partial = nb.filled(basics, squares="def squares(n):\n    return [1, 4]", total="total = 6")
    tampered = nb.filled(partial, small="pass", shares="3", setup="LIMIT = 1")
    nb.named(tampered, "refuses").metadata.nbgrader.points = 50
    retyped = nb.filled(right)
    retyped[3] = nb.cell(nb.SQUARES, "squares", "markdown", solution=True)
    copied = [*right[:3], *nb.filled([basics[3]]), *right[3:5], *nb.filled([basics[4]]), *right[5:]]
    for position, cell in enumerate(copied):
        cell.id = f"cell-{position}"
    theirs, ours = both(
        tmp_path,
        {
            "right": {"basics.ipynb": right, "more.ipynb": more},
            "partial": {"basics.ipynb": partial},
            "blank": released | {"basics.ipynb": [nb.text(HEADER), *basics]},
            "tampered": {"basics.ipynb": tampered, "helpers.py": "scale = None", "data/n.txt": "9"},
            "retyped": {"basics.ipynb": retyped},
            "copied": {"basics.ipynb": copied},
            "deleted": {"basics.ipynb": [c for c in right if c is not nb.named(right, "small")]},
            "stripped": {"basics.ipynb": nb.stripped(right), "more.ipynb": nb.stripped(more)},
        },
        refused=["copied"],
    )
    automatic = {student: [ours[student][name] for name in nb.FULL_MARKS] for student in ours}
    assert automatic == {
        **dict.fromkeys(["right", "stripped"], [2, 1, 3, 1.5]),
        **dict.fromkeys(["partial", "tampered"], [0, 0, 1, 0]),
        **dict.fromkeys(["retyped", "copied", "deleted"], [2, 1, 3, 0]),
        "blank": [0, 0, 0, 0],
    }
    assert theirs["deleted"]["small"] is None and set(theirs["stripped"].values()) == {None}
    assert (ours["right"]["why"], ours["stripped"]["why"], ours["blank"]["why"]) == (None, None, 0)


ENDINGS = {
    "number": ("0.5", 0.5),
    "zero": ("0", 0),
    "negative": ("-1", 2),
    "numpy": ("import numpy\nnumpy.float64(0.5)", 2),
    "silenced": ("0.5;", 2),
    "false": ("False", 2),
    "printed": ("print(0.5)", 2),
    "displayed": ("display(0.5)", 2),
    "stderr": ("import sys\nprint('note', file=sys.stderr)", 0),
    "ignored": ("import sys\nprint('harmless', file=sys.stderr)", 2),
    "warning": ("import warnings\nwarnings.warn('careful')", 0),
    "logged": ("import logging\nlogging.warning('careful')", 0),
    "magic": ("%%time\n# hide\nassert x == 1\n# show", 2),
    "captured": ("%%capture\nassert x == 2", 0),
    "loop": ("for n in range(2):\n    # hide\n    assert n != x\n    # show", 0),
    "around": ("y = 1\n# hide\ny += 0.5\n# show\ny", 1.5),
    "variable": ("import os\nassert os.environ['NBGRADER_EXECUTION'] == 'autograde'", 2),
    "endless": ("while x == 1: pass", 0),
    "later": ("assert x == 1 and LIMIT == 3", 2),
    "module": ("import own\nassert own.VALUE == 1", 2),
}
SETTINGS = """
c.ClearSolutions.begin_solution_delimeter = "MY ANSWER"
c.ClearSolutions.end_solution_delimeter = "ANSWER ENDS"
c.ClearSolutions.code_stub = {"python": "x = None"}
c.ClearHiddenTests.begin_test_delimeter = "# hide"
c.ClearHiddenTests.end_test_delimeter = "# show"
c.IncludeHeaderFooter.header = "source/header.ipynb"
c.Execute.timeout = 8
c.IgnorePattern.enabled = True
c.IgnorePattern.pattern = "harm.ess"
c.Autograde.exclude_overwriting = {"ps1": ["own.py"]}
"""


def test_how_a_test_cell_may_end_under_a_courses_own_settings(tmp_path):
    write_files(tmp_path, {"source/header.ipynb": nb.written([nb.locked("header", "LIMIT = 3")])})
    cells = [nb.solution("x", "# MY ANSWER\nx = 0\n# ANSWER ENDS")]
    cells += [nb.graded(name, 2, source) for name, (source, _) in ENDINGS.items()]
    released = release(tmp_path, {"one.ipynb": cells, "own.py": "VALUE = 0"}, SETTINGS)["one.ipynb"]
    assert nb.named(released, "x").source == "x = None"
    work = {"one.ipynb": nb.filled(released, x="x = 1", header=""), "own.py": "VALUE = 1"}
    theirs, _ = both(tmp_path, {"student": work})
    assert theirs["student"] == {name: score for name, (_, score) in ENDINGS.items()}
