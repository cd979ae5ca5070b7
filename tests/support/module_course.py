"""The tiny course, with the work of its task 2 in a module, `line.py`."""

from tests.support.classroom import write_files
from tests.support.course import CONFIG, SOLUTION, make_course

MARKED = """\
from sklearn.linear_model import LinearRegression


def fit_line(X_train, y_train, X, y):
    # BEGIN SOLUTION
    fitted = LinearRegression().fit(X_train, y_train)
    return fitted
    # END SOLUTION
"""
RIGHT = "".join(line for line in MARKED.splitlines(keepends=True) if "SOLUTION" not in line)
WRONG = RIGHT.replace("fit(X_train, y_train)", "fit(X_train, -y_train)")
RELEASED = RIGHT[: RIGHT.index("    fitted")] + "    ...  # TODO\n"
VARIANTS = """\
mistakes:
  - name: fit-on-everything
    edits: [{replace: ".fit(X_train, y_train)", with: ".fit(X, y)"}]
    caught_by: no_leakage
    costs: [2]
"""


def make_module_course(root):
    solution = SOLUTION.replace(
        SOLUTION[SOLUTION.index("# BEGIN") : SOLUTION.index("\n\n# %% [markdown]\n# ## Task 3")],
        "from line import fit_line\n\nmodel = fit_line(X_train, y_train, X, y)\nslopes = model.coef_",
    )
    write_files(root / "solutions/tiny", {"line.py": MARKED, "given.py": "SOURCE = 'course'\n"})
    config = CONFIG.replace("    dataset:", "    release: [line.py, given.py]\n    dataset:")
    return make_course(root, config=config, solution=solution, variants=VARIANTS)
