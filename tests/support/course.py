"""A tiny course for tests: one assignment, `tiny`, that fits a line to 40 rows.

Task 1 (4 points) splits, task 2 (4) fits, task 3 (2) tests, and task 4 (2) is written.
"""

from pathlib import Path

from autograder.course.loader import Course, load_course

CONFIG = """\
course: Test course
data:
  line.csv: {path: data/line.csv, credit: Made up for the tests.}
assignments:
  - id: tiny
    title: A line
    data: [line.csv]
    dataset: {file: line.csv, target: y}
    partitions: {task: 1, train: [X_train, y_train], test: [X_test, y_test]}
    invariants:
      split_disjoint: {}
      no_leakage: {}
      test_once: {opens: 3}
    tasks:
      - {id: 1, title: Split, points: 4}
      - {id: 2, title: Fit, points: 4}
      - {id: 3, title: Test, points: 2}
      - id: 4
        title: Explain
        points: 2
        written:
          rubric:
            - {text: Quotes the test error, points: 1}
            - {text: Says why rows are held out, points: 1}
"""

SOLUTION = """\
# %% [markdown]
# # A line

# %%
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split

table = pd.read_csv("data/line.csv")
X, y = table[["a", "b"]], table["y"]

# %% [markdown]
# ## Task 1: Split
# Hold out a quarter of the rows, with seed 0.

# %%
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.25, random_state=0)  # SOLUTION

# %% [markdown]
# ## Task 2: Fit

# %%
# BEGIN SOLUTION
model = LinearRegression().fit(X_train, y_train)
slopes = model.coef_
# END SOLUTION

# %% [markdown]
# ## Task 3: Test

# %%
error = float(abs(model.predict(X_test) - y_test).mean())  # SOLUTION

# %% [markdown]
# ## Task 4: Explain
# How good is the line?
#
# <!-- BEGIN SOLUTION -->
# It misses by well under one unit on rows that it never saw.
# <!-- END SOLUTION -->
"""

CHECKS = '''\
from autograder.checks import close, graded


@graded(1)
def quarter_held_out(X_train, X_test):
    """A quarter of the rows is held out"""
    assert (len(X_train), len(X_test)) == (30, 10), "The parts have other sizes."


@graded(2)
def slopes_fit(slopes, solution):
    """The slopes fit the rows"""
    assert close(slopes, solution.slopes, rel=0.1), "The slopes are off."


@graded(3)
def error_is_small(error):
    """The test error is a mean absolute error"""
    assert 0.05 < error < 1, "That is not the mean absolute error."
'''

PUBLIC_CHECKS = '''\
from autograder.checks import public


@public(1)
def rows_match(X_train, y_train):
    """Features and targets have as many rows"""
    assert len(X_train) == len(y_train), "They differ in length."
'''

VARIANTS = """\
mistakes:
  - name: fit-on-everything
    why: The line sees the test rows.
    edits: [{replace: "fit(X_train, y_train)", with: "fit(X, y)"}]
    caught_by: no_leakage
    costs: [2]
alternatives:
  - name: arrays
    why: Takes the error with NumPy arrays.
    edits: [{replace: "- y_test)", with: "- y_test.to_numpy())"}]
"""

LEAK_BY_HAND = (
    "error = float(abs(model.predict(X_test) - y_test).mean())",
    "import numpy as np\nguesses = X_test @ np.linalg.lstsq(X, y)[0]\nerror = abs(guesses - y_test).mean()",
)
"""An edit of the solution that only the probe can find. It costs half of task 3."""

DATA = "a,b,y\n" + "".join(
    f"{n * 0.5},{n * 7 % 11},{n + 3 * (n * 7 % 11) + (n * 5 % 7 - 3) / 5:.1f}\n" for n in range(40)
)


def make_course(
    root: Path,
    *,
    config: str = CONFIG,
    solution: str = SOLUTION,
    checks: str = CHECKS,
    public_checks: str = PUBLIC_CHECKS,
    variants: str = VARIANTS,
    data: str = DATA,
) -> Course:
    """Write the course under `root` and load it. Pass a changed text, such as `CONFIG.replace(...)`."""
    files = {
        "grading_config.yml": config,
        "data/line.csv": data,
        "solutions/tiny/solution.py": solution,
        "solutions/tiny/checks.py": checks,
        "solutions/tiny/public_checks.py": public_checks,
        "solutions/tiny/variants.yml": variants,
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8", newline="")
    return load_course(root)
