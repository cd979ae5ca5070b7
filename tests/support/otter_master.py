"""Otter master notebooks for tests."""

import yaml
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output, new_raw_cell

from tests.support.classroom import write_files
from tests.support.nbgrader import written


def block(name, cells, settings=None):
    opening = f"# BEGIN {name}" + (f"\n{yaml.dump(settings)}" if settings else "")
    return [new_raw_cell(opening), *cells, new_raw_cell(f"# END {name}")]


def case(source, shown=None):
    outputs = [] if shown is None else [new_output("execute_result", {"text/plain": shown})]
    return new_code_cell(source, outputs=outputs)


def question(name, prompt, solution, cases=(), **settings):
    """A `solution` that is text is code."""
    answer = new_code_cell(solution) if isinstance(solution, str) else solution
    cells = [new_markdown_cell(prompt), *block("SOLUTION", [answer]), *block("TESTS", cases) * bool(cases)]
    return block("QUESTION", cells, {"name": name, **settings})


def master(folder, *questions, files=None, **config):
    settings = {"name": "hw", "files": list(files or {}), "run_tests": False, **config}
    cells = [new_raw_cell(f"# ASSIGNMENT CONFIG\n{yaml.dump(settings)}"), new_code_cell("import numpy as np")]
    cells += [cell for one in questions for cell in one]
    return write_files(folder, {"hw.ipynb": written(cells), **(files or {})}) / "hw.ipynb"


def homework(folder):
    """Two tested questions, a written one and a plot."""
    return master(
        folder,
        question(
            "q1",
            "**Question 1.** Add up the numbers in `data/n.txt`.",
            "total = np.loadtxt('data/n.txt').sum() # SOLUTION",
            [case("total > 0", "np.True_"), case("# HIDDEN\ntotal", "np.float64(6.0)")],
            points=2,
        ),
        question(
            "why",
            "**Question 2.** Why is the sum even?",
            new_markdown_cell("**SOLUTION:** SECRET: two of the numbers are odd."),
            manual=True,
            points=3,
        ),
        question(
            "q3",
            "**Question 3.** Write `square(n)`.",
            "def square(n):\n    # BEGIN SOLUTION\n    return n * n\n    # END SOLUTION",
            [case("square(2)", "4"), case("# HIDDEN\nprint(square(3))", "9")],
            points=4,
        ),
        question(
            "show", "**Question 4.** Show some squares.", "print(square(9)) # SOLUTION", manual=True, points=1
        ),
        files={"data/n.txt": "1\n2\n3\n"},
        generate=True,
        show_question_points=True,
    )
