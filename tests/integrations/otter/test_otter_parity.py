"""The same scores as the real `otter run`, on assignments that the real `otter assign` made."""

import json
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
import yaml
from nbformat.v4 import new_code_cell, new_output, new_raw_cell

from tests.support.classroom import cli, write_files
from tests.support.otter import OPENING, notebook, ok_file, otter_zip, result_of, scores_of

pytestmark = pytest.mark.slow

# A question's settings, its solution, and its cases as (expression, whether hidden, points).
QUESTIONS = [
    ({"name": "q1", "points": 4}, "total = sum(map(int, open('data/n.txt')))",
     [("total > 0", False, 1), ("total == 6", True, None), ("total % 2 == 0", True, None)]),
    ({"name": "q1_2", "points": 2, "all_or_nothing": True}, "square = lambda n: n * n",
     [("square(2) == 4", False, None), ("square(3) == 9", True, None)]),
    ({"name": "q2"}, "draw = int(np.random.randint(10**6))",
     [("draw >= 0", False, None), ("draw < 10**6", False, None), ("draw == 585903", True, None)]),
    ({"name": "q3", "check_cell": False}, "last = 'kept'",
     [("last == 'kept'", True, 1.5), ("len(last) == 4", False, None)]),
]  # fmt: skip
RIGHT = [solution for _, solution, _ in QUESTIONS]
ANSWERS = {
    "right": RIGHT,
    "blank": ["..."] * 4,
    "partial": [
        "total = 8",
        "square = lambda n: n + n",
        "np.random.rand()\n" + RIGHT[2],
        "last = 'lost'\n1 / 0",
    ],
    "overwrites": [RIGHT[0], RIGHT[1] + "\ntotal = 0", RIGHT[2], "last = square = draw = None"],
}


def otter(*arguments, cwd):
    done = subprocess.run([sys.executable, "-m", "otter", *map(str, arguments)], cwd=cwd, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def case_cell(expression, hidden, points, ok_format, position):
    settings = yaml.dump({"hidden": hidden, "points": points}).splitlines()
    lines = ['""" # BEGIN TEST CONFIG', *settings, '""" # END TEST CONFIG']
    if ok_format:
        shown = new_output("execute_result", {"text/plain": "True"})
        return new_code_cell("\n".join([*lines, expression]), outputs=[shown])
    function = [f"def test_{position}(total, square, draw, last):", f"    assert {expression}"]
    return new_code_cell("\n".join([*lines, *function]))


def assigned(folder, tests, generate):
    """The autograder zip and the students' notebook."""
    config = {"name": "hw", "files": ["data"], "tests": tests, "generate": generate, "run_tests": False}
    cells = [new_raw_cell(f"# ASSIGNMENT CONFIG\n{yaml.dump(config)}"), new_code_cell("import numpy as np")]
    for settings, solution, cases in QUESTIONS:
        cells += [
            new_raw_cell(f"# BEGIN QUESTION\n{yaml.dump(settings)}"),
            new_raw_cell("# BEGIN SOLUTION"),
            new_code_cell(f"{solution}  # SOLUTION"),
            *map(new_raw_cell, ["# END SOLUTION", "# BEGIN TESTS"]),
            *(case_cell(*case, tests["ok_format"], position) for position, case in enumerate(cases)),
            *map(new_raw_cell, ["# END TESTS", "# END QUESTION"]),
        ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    master = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    write_files(folder, {"hw.ipynb": nbformat.writes(master), "data/n.txt": "1\n2\n3\n"})
    otter("assign", "hw.ipynb", "dist", cwd=folder)
    (archive,) = (folder / "dist" / "autograder").glob("*.zip")
    return archive, folder / "dist" / "student" / "hw.ipynb"


def filled(handout, answers):
    document = nbformat.read(handout, 4)
    blanks = [cell for cell in document.cells if "otter_answer_cell" in cell.metadata.get("tags", [])]
    for cell, answer in zip(blanks, answers, strict=True):
        cell.source = answer
    return nbformat.writes(document)


def both(folder, archive, notebooks):
    """For each student: Otter's results.json, and ours."""
    handed_in = write_files(folder / "class", {f"{name}/hw.ipynb": text for name, text in notebooks.items()})
    cli("grade", archive, handed_in, "--out", folder / "out")
    for name in notebooks:
        (own := folder / "otter" / name).mkdir(parents=True)
        otter("run", handed_in / name / "hw.ipynb", "--autograder", archive, "--output-dir", own, cwd=own)
        yield name, json.loads((own / "results.json").read_text()), result_of(folder / "out", name)


def by_question(theirs, field="score"):
    return {test["name"]: test[field] for test in theirs["tests"] if field in test}


@pytest.fixture(autouse=True)
def otters_kernel_is_this_python(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")


@pytest.mark.parametrize(
    ("ok_format", "files", "students"),
    [
        (True, False, ["right", "partial", "overwrites"]),
        (False, True, ["right", "partial"]),
        (True, True, ["blank"]),
        (False, False, ["overwrites"]),
    ],
    ids=["ok-in-metadata", "exceptions-in-files", "ok-in-files", "exceptions-in-metadata"],
)
def test_each_question_scores_as_in_otter(tmp_path, ok_format, files, students):
    archive, handout = assigned(tmp_path, {"ok_format": ok_format, "files": files}, {"seed": 7})
    totals = {"right": 8.5, "blank": 0, "partial": 3.17, "overwrites": 7}
    for name, theirs, ours in both(tmp_path, archive, {s: filled(handout, ANSWERS[s]) for s in students}):
        assert scores_of(tmp_path / "out", name) == pytest.approx(by_question(theirs), abs=1e-5)
        maxima = {task["id"]: task["max_score"] for task in ours["tasks"]}
        assert maxima == pytest.approx(by_question(theirs, "max_score"), abs=1e-5)
        assert (ours["score"], ours["final"]) == (totals[name], True)


@pytest.mark.parametrize(
    ("config", "total"),
    [
        ({"points_possible": 10}, 6.67),
        ({"score_threshold": 0.6, "points_possible": 5}, 5),
        ({"score_threshold": 0.7}, 0),
    ],
)
def test_the_total_follows_the_config(tmp_path, config, total):
    tests = {name: ok_file(name, f">>> {name}\n1") for name in "abc"}
    archive = otter_zip(tmp_path / "a.zip", tests, **config)
    ((_, theirs, ours),) = both(tmp_path, archive, {"student": notebook("a = b = 1")})
    assert ours["score"] == round(theirs["score"], 2) == total


def test_tags_metadata_and_the_order_of_checks(tmp_path):
    tests = {
        name: ok_file(name, f">>> {name}\n1") for name in ["ignored", "early", "again", "at_cell", "late"]
    }
    tests["seeded"] = ok_file("seeded", ">>> seeds\n[5, 0]", {"code": ">>> seed\n5"}, points=[2, 0.5])
    tests["emoji"] = ok_file("emoji", ">>> round(after_emoji, 6)\n0.569204")
    cells = [
        OPENING,
        "ignored = early = again = at_cell = 1\nlate = 0\nimport random\nrandom.seed(1)",
        ("ignored = 2", {"tags": ["otter_ignore"]}),
        ("ignored = 3", {"otter": {"ignore": True}}),
        'grader.check("early")',
        "after_emoji = random.random()",
        'grader.check("again")\ngrader.check("late");',
        ("seeds = [seed]\nseed = 0", {"tags": ["other"]}),
        "%%capture\nseeds.append(seed)",
        ("pass", {"otter": {"tests": ["at_cell"]}}),
        "early = again = at_cell = seed = 0\nlate = 1",
        'grader.check("again")\nseed = 0',
        "grader.check_all()\nseed = 0",
        "",
    ]
    archive = otter_zip(tmp_path / "a.zip", tests, seed=5, seed_variable="seed")
    ((name, theirs, _),) = both(tmp_path, archive, {"student": notebook(*cells)})
    expected = {"ignored": 1, "early": 1, "again": 0, "at_cell": 1, "late": 0, "seeded": 2.5, "emoji": 1}
    assert scores_of(tmp_path / "out", name) == by_question(theirs) == expected
