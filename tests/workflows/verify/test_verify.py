import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from autograder.model.errors import AutograderError
from tests.support.command import autograder
from tests.support.course import CHECKS, SOLUTION, VARIANTS, make_course

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The default sandbox needs Linux.")


def test_a_sound_assignment_passes(tmp_path):
    make_course(tmp_path)
    code, said = autograder("verify", "--course", tmp_path)
    assert code == 0, said
    assert "tiny is sound: all 9 runs passed" in said
    assert "fit-on-everything a loss 8/10 2 no_leakage ok" in said
    assert "No listed mistake fails these checks, only blank work: quarter_held_out, slopes_fit" in said


def test_each_weakness_is_named(tmp_path):
    checks = CHECKS + '\n\n@graded(3)\ndef always_true():\n    """Nothing at all"""\n'
    mistakes = """\
mistakes:
  - {name: inflated, edits: [{replace: ".mean())", with: ".mean()) * 1.1"}], caught_by: error_is_small}
  - {name: typo, edits: [{replace: "model.coef_", with: "modle.coef_"}], caught_by: slopes_fit}
"""
    variants = VARIANTS.replace("mistakes:\n", mistakes).replace("costs: [2]", "costs: [1]")
    make_course(tmp_path, checks=checks, variants=variants.replace(".to_numpy())", " * 9)"))
    code, said = autograder("verify", "--course", tmp_path)
    assert code == 1
    for fault in (
        "blank-3: Task 3 is blank, yet it passes always_true.",
        "inflated: error_is_small does not catch it.",
        "typo: The edit does not run",
        "fit-on-everything: Task 2 scores 2 of 4. no_leakage fails. That task is not under `costs`.",
        "arrays: Task 3 scores 1 of 2. error_is_small fails",
        "These checks never failed in any run: always_true.",
    ):
        assert fault in said


def test_a_solution_that_depends_on_chance_fails(tmp_path):
    checks = CHECKS.replace("X_train, X_test):", "y_test, solution):")
    checks = checks.replace("(len(X_train), len(X_test)) == (30, 10)", "close(y_test, solution.y_test)")
    make_course(tmp_path, solution=SOLUTION.replace(", random_state=0", ""), checks=checks)
    code, said = autograder("verify", "--only", "solution-in-handout", "--course", tmp_path)
    assert code == 1 and "quarter_held_out fails" in said


def test_an_unknown_run_is_refused(tmp_path):
    make_course(tmp_path)
    code, said = autograder("verify", "--only", "array", "--course", tmp_path)
    assert code == 1 and "Did you mean `arrays`?" in said


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "grading_config.yml").write_text("mine")
    with pytest.raises(AutograderError, match="Nothing was written"):
        autograder("init", tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.slow
def test_the_starter_course_verifies(tmp_path):
    autograder("init", tmp_path)
    code, said = autograder("verify", "--course", tmp_path)
    assert code == 0 and "Note:" not in said, said


@pytest.mark.slow
def test_the_guide_leads_to_a_verified_release(tmp_path):
    guide = (Path(__file__).parents[3] / "docs/instructors.md").read_text(encoding="utf-8")
    steps = guide.split("## Write an assignment on your own data")[1].split("\n## ")[0]
    copy, data, assignment, set_up, finish = re.findall(r"```\w+\n(.*?)```", steps, re.S)
    wines = pd.DataFrame(np.random.default_rng(0).normal([12, 3, 40], [1, 0.3, 20], (120, 3)).round(2))
    wines.columns = ["alcohol", "acidity", "sugar"]
    wines.assign(name="red", score=(wines.alcohol * 6 + wines.acidity * 9).round()).to_csv(
        tmp_path / "wines.csv"
    )
    root = tmp_path / "my-course"
    autograder("init", root)

    subprocess.run(copy.replace("~", ".."), shell=True, cwd=root, check=True)
    config, solution = root / "grading_config.yml", root / "solutions/wine-lab/solution.py"
    config.write_text(config.read_text().replace("data:\n", "data:\n" + data, 1) + assignment)
    solution.write_text(re.sub(r"table = .*\ntarget = .*\nfeatures = .*\n", set_up, solution.read_text()))
    for line in finish.splitlines():
        code, said = autograder(*line.split()[1:], "--course", root)
        assert code == 0, said
    assert (root / "dist/wine-lab.zip").exists()


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return 0.615", "The check odd returned a value of type float."),
        ("return error < 1 or error", "arrays: It was not graded: The check odd returned a value of type"),
        ("return {'rmse': error}['rsme'] < 1", "raised KeyError in line"),
    ],
)
def test_an_error_in_a_check_is_named_as_the_authors(tmp_path, body, words):
    checks = f'{CHECKS}\n\n@graded(3)\ndef odd(error):\n    """Odd"""\n    {body}\n'
    make_course(tmp_path, checks=checks, variants=VARIANTS.replace(".to_numpy())", " * 9)"))
    code, said = autograder("verify", "--only", "arrays", "--course", tmp_path)
    assert code == 1 and words in said
